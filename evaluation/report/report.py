"""A whole report, and the forms that it takes: a page, a part of a page, and files."""

import base64
import io
import json
import tempfile
import zipfile
from collections.abc import Callable, Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Any, Literal

from django.template import Context, Engine
from django.utils.safestring import SafeString

from evaluation.report import conclusions, scores, tables
from evaluation.report.checks import checks
from evaluation.report.document import Figure, Section, Table
from evaluation.report.evidence import Evidence
from evaluation.report.methods import methods
from evaluation.statistics.analysis import analyse
from evaluation.statistics.preferences import analyse_preferences
from inference.errors import InputError
lazy from evaluation.report.figures import draw

ROOT = Path(__file__).parents[2]
# A checkout has the templates at its root, and the wheel inside the site's package.
ENGINE = Engine(dirs=[str(ROOT / "wizardlab" / "templates"), str(ROOT / "templates")])


class Report:
    """Making one runs the analysis. Figures are drawn only when they are asked for."""

    def __init__(self, evidence: Evidence) -> None:
        self.title = evidence.title
        self.analysis = analysis = analyse(
            evidence.ratings, evidence.scale, evidence.primary, evidence.trial
        )
        alpha = round(1 - analysis.confidence, 12)
        self.preferences = analyse_preferences(evidence.comparisons, alpha)
        findings = list(checks(evidence, analysis))

        self.warnings = list(conclusions.warnings(evidence, analysis.status))
        self.conclusions = list(conclusions.conclusions(evidence, analysis, self.preferences))
        self.cautions = [
            *(verdict for _, verdict in findings if verdict),
            *conclusions.cautions(evidence, analysis),
        ]
        self.ranking = conclusions.ranking(evidence.trial, analysis)
        self.methods = methods(evidence, analysis)
        self.sections: list[Section] = [
            scores.measure_section(number, name, analysis, evidence.scale, self.ranking)
            for number, name in enumerate(analysis.measures, 1)
        ]
        if evidence.trial and analysis.status:
            self.sections.insert(1, conclusions.decisions_section(evidence.trial, analysis.status))
        self.sections += [
            scores.preference_section(number, name, result, analysis.confidence)
            for number, (name, result) in enumerate(self.preferences.items(), 1)
        ]
        self.sections += [section for section, _ in findings]
        self.figures = {figure.name: figure for part in self.sections for figure in part.figures}
        self.tables = {table.name: table for part in self.sections for table in part.tables}

    def as_json(self) -> dict[str, Any]:
        status = self.analysis.status
        return self.analysis.as_json() | {
            "preferences": {name: asdict(result) for name, result in self.preferences.items()},
            "over": status.over if status else None,
            "ranking": self.ranking or None,
            "warnings": self.warnings,
            "conclusions": self.conclusions,
            "cautions": self.cautions,
            "methods": self.methods,
        }

    def text(self) -> str:
        """For a terminal: the main tables, then the conclusions."""
        shown = [t for t in self.tables.values() if not t.name.startswith("distribution")]
        words = map(tables.wrapped, [*self.warnings, *self.conclusions, *self.cautions])
        return "\n\n".join([*map(tables.as_text, shown), *words])

    def figure(self, name: str, form: Literal["svg", "pdf"] = "svg") -> bytes:
        """One of `figures`. Any other name is a KeyError."""
        return draw(self.figures[name], form)

    def fragment(self, figure_prefix: str) -> SafeString:
        """The body, with no style or script. Figures are at `figure_prefix` + NAME + ".svg"."""
        return self._render("report/body.html", lambda name: f"{figure_prefix}{name}.svg")

    def page(self) -> str:
        """One HTML file that needs no other."""
        return self._page({name: self.figure(name) for name in self.figures})

    def files(self) -> Iterator[tuple[str, bytes]]:
        drawn = {name: self.figure(name) for name in self.figures}
        yield "report.html", self._page(drawn).encode()
        yield "report.json", json.dumps(self.as_json(), indent=2, allow_nan=False).encode()
        yield "methods.txt", f"{self.methods}\n".encode()
        yield "methods.tex", f"{tables.escape_latex(self.methods)}\n".encode()
        for name, table in self.tables.items():
            yield f"tables/{name}.csv", tables.as_csv(table)
            yield f"tables/{name}.tex", tables.as_latex(table)
        for name, svg in drawn.items():
            yield f"figures/{name}.svg", svg
            yield f"figures/{name}.pdf", self.figure(name, "pdf")

    def archive(self) -> bytes:
        """All the files, as a ZIP."""
        file = io.BytesIO()
        with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, content in self.files():
                archive.writestr(name, content)
        return file.getvalue()

    def write(self, folder: Path, progress: Callable[[str], None] = lambda text: None) -> None:
        """All the files, in a folder that is new or empty."""
        try:
            if folder.exists() and any(folder.iterdir()):
                raise InputError(f"{folder} is not empty. Name a new folder for the report.")
            target = folder.resolve()
            target.parent.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=target.parent, prefix=".wizardlab-") as scratch:
                partial = Path(scratch, "report")
                for name, content in self.files():
                    progress(f"Writing {name}")
                    (partial / name).parent.mkdir(parents=True, exist_ok=True)
                    (partial / name).write_bytes(content)
                partial.rename(target)
        except OSError as error:
            raise InputError(f"Cannot write {folder}: {error.strerror}.") from None

    def _page(self, drawn: dict[str, bytes]) -> str:
        return self._render(
            "report/page.html",
            lambda name: f"data:image/svg+xml;base64,{base64.b64encode(drawn[name]).decode()}",
        )

    def _render(self, template: str, source: Callable[[str], str]) -> SafeString:
        # Every value is text by now, so rendering needs none of Django's settings.
        sections = [
            {
                "title": section.title,
                "paragraphs": section.paragraphs,
                "figures": [_image(figure, source(figure.name)) for figure in section.figures],
                "tables": [_grid(table) for table in section.tables],
            }
            for section in self.sections
        ]
        return ENGINE.get_template(template).render(Context({"report": self, "sections": sections}))


def _image(figure: Figure, source: str) -> dict[str, str]:
    values = "; ".join(f"{mark.label}: {mark.value:z.{figure.digits}f}" for mark in figure.marks)
    return {"source": source, "caption": figure.caption, "alt": f"{figure.axis}. {values}."}


def _grid(table: Table) -> dict[str, object]:
    numeric = table.numeric
    header, *rows = (
        list(zip(map(table.show, row), numeric, strict=True))
        for row in [table.columns, *table.rows]
    )
    return {"caption": table.caption, "folded": table.folded, "header": header, "rows": rows}

import csv
import io
import json
import re
import zipfile
from dataclasses import replace
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evaluation.report.document import Table
from evaluation.report.evidence import Assigned, Evidence
from evaluation.report.report import Report
from evaluation.report.tables import as_latex
from evaluation.statistics.preferences import Comparison
from inference.errors import InputError
from tests.statistics.rounds import play, rated

AWKWARD = ["<script>alert(1)</script>", "=1+1", "$5 & $x_1^{ 100%\x07", "人間"]


@pytest.fixture(scope="module")
def finished():
    return Report(play(dropout=0.05))


@pytest.fixture(scope="module")
def awkward():
    evidence = play(dict(zip(AWKWARD, [5, 4, 2.5, 1], strict=True)))
    votes = [Comparison(f"r{n}", "<i>fun</i>", *AWKWARD[:2], "a") for n in range(20)]
    primary = [rating for rating in evidence.ratings if rating.measure == evidence.primary]
    return Report(replace(evidence, title="<i>Title</i>", ratings=primary, comparisons=votes))


@pytest.fixture(scope="module")
def files(awkward):
    with zipfile.ZipFile(io.BytesIO(awkward.archive())) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def column(report, table, name):
    found = report.tables[table]
    return {row[0]: row[found.columns.index(name)] for row in found.rows}


def test_a_finished_round_states_its_ranking_and_what_that_promises(finished):
    assert "(1) Human; (2) Retrieval; (3) Generative" in finished.conclusions[0]
    assert "truly better by 0.25 points" in finished.conclusions[0]
    assert column(finished, "scores-1", "Rank") == {"Human": 1, "Retrieval": 2, "Generative": 3}
    assert ["simulated" in warning for warning in finished.warnings] == [True]


def test_the_methods_come_from_the_plan(finished):
    facts = ["revision 4f2a", "Did you enjoy it?", "10 unseen", "278 raters", "z = 2.71", "3 human"]
    assert [fact for fact in facts if fact not in finished.methods] == []


def test_it_reports_each_systems_conduct(finished):
    assert column(finished, "replies", "Words a reply")["Generative"] == 17
    assert column(finished, "replies", "Wiki F1")["Human"] == pytest.approx(10)
    assert column(finished, "replies", "Guard flags")["Retrieval"] == "names_itself 2"
    assert sorted(column(finished, "wizards", "Score")) == ["wizard-0", "wizard-1", "wizard-2"]
    assert any("Raters could tell people from models" in text for text in finished.cautions)


@pytest.mark.parametrize(
    ("raters", "running", "warning", "conclusion"),
    [
        (0, True, "interim report, not a result", "no ratings yet"),
        (5, True, "the next look is at 20", "Nothing may be concluded"),
        (5, False, "closed before its first look", "Nothing may be concluded"),
        (25, False, "closed before its own stop, after look 1", "do not put the systems in a"),
    ],
)
def test_an_unfinished_round_is_not_a_result(raters, running, warning, conclusion):
    report = Report(play({"A": 3, "B": 3}, raters=raters, running=running))
    assert warning in report.warnings[-1]
    assert conclusion in report.conclusions[0]
    assert warning in report.fragment("/")


def test_dropout_bounds_fill_missing_ratings_with_the_extremes():
    ratings = rated({"A": [4, 4, None, None], "B": [3, 3, 3, 3]})
    assigned = [Assigned(s, f"r{n}", completed=s == "B" or n < 2) for s in "AB" for n in range(4)]
    report = Report(Evidence("", ratings, assigned=assigned))
    assert report.tables["completion"].rows[0] == ["A", 4, 2, 0.5, 2, 2.5, 4.5]
    assert report.tables["dropout-bounds"].rows == [["A", "B", -0.5, 1.5, "yes"]]
    assert "would reverse A against B" in report.cautions[0]


def test_the_gap_is_seen_less_unseen_even_when_unseen_is_better():
    ratings = rated({"A": [2, 2, 5, 5]})
    assigned = [Assigned("A", r.rater, r.dialogue, True, seen=r.score == 2) for r in ratings]
    report = Report(Evidence("", ratings, assigned=assigned))
    assert column(report, "topics", "Difference") == {"A": -3}


@given(st.integers(0, 40), st.floats(0, 0.9), st.sampled_from(["ranking", "differences"]))
def test_a_round_can_be_reported_at_any_moment(raters, dropout, claim):
    report = Report(play(raters=raters, dropout=dropout, claim=claim, tolerance=1, running=True))
    json.dumps(report.as_json(), allow_nan=False)
    assert report.conclusions
    assert not re.search(r"\b(nan|inf|None)\b", report.fragment("/") + report.text())


def test_the_fragment_suits_a_strict_content_security_policy(awkward):
    fragment = awkward.fragment("/rounds/1/figures/")
    assert not re.search(r"<style|<script|<i>|style=|data:", fragment)
    sources = re.findall(r'src="/rounds/1/figures/([\w-]+)\.svg"', fragment)
    assert sources == list(awkward.figures) == ["scores-1", "differences-1", "preferences-1"]


def test_the_page_needs_no_other_file_and_escapes_names(files):
    page = files["report.html"].decode()
    assert re.findall(r'(?:src|href)="(.{11})', page) == ["data:image/"] * 3
    assert "&lt;script&gt;" in page and not re.search("<script|<i>", page)


def test_a_figure_shows_names_as_they_are(files):
    texts = [
        text.strip() for text in ElementTree.fromstring(files["figures/scores-1.svg"]).itertext()
    ]
    assert {name.strip("\x07") for name in AWKWARD} <= set(texts)


def test_a_formula_stays_text_in_a_spreadsheet_and_a_negative_number_a_number(files):
    assert "'=1+1" in files["tables/scores-1.csv"].decode()
    rows = list(csv.DictReader(files["tables/topics.csv"].decode("utf-8-sig").splitlines()))
    assert min(float(row["Low"]) for row in rows) < 0


def test_latex_is_escaped():
    table = Table("t", "100% of it", ["A_1", "N"], [["[x] \\input{a} $&#^~", -0.5]])
    lines = as_latex(table).decode().splitlines()
    assert r"\caption{100\% of it.}" in lines
    escaped = r"{[}x{]} \textbackslash{}input\{a\} \$\&\#\textasciicircum{}\textasciitilde{}"
    assert rf"{escaped} & $-$0.50 \\" in lines


def test_a_failed_write_leaves_nothing(tmp_path, monkeypatch):
    def files():
        yield "report.html", b""
        raise OSError(28, "No space left on device")

    report = Report(Evidence("Empty"))
    monkeypatch.setattr(report, "files", files)
    with pytest.raises(InputError, match="No space left"):
        report.write(tmp_path / "out")
    assert list(tmp_path.iterdir()) == []

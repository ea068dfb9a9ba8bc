"""Corpora by name. Each build is a new version, so nothing that is in use ever changes."""

import functools
import shutil
import uuid
from collections.abc import Callable, Sequence
from pathlib import Path

from django.conf import settings
from filelock import FileLock
from pydantic import TypeAdapter, ValidationError

from inference import knowledge
from inference.errors import InputError
from wizard_app.studies.config import SAMPLE
from wizard_app.studies.models import CorpusVersion
from wizard_app.studies.sections import Name
lazy from inference.knowledge.build import build
lazy from inference.knowledge.index import Index


def check_name(name: str) -> str:
    try:
        return TypeAdapter(Name).validate_python(name)
    except ValidationError:
        raise InputError("A corpus needs a name of 1 to 80 characters, on one line.") from None


def add(
    name: str,
    paths: Sequence[Path],
    *,
    openings: bool | None = None,
    progress: Callable[[str], None] = lambda text: None,
) -> tuple[CorpusVersion, tuple[str, ...]]:
    """Build a new version. Returns it, with the build's notes for the user."""
    version = CorpusVersion(name=check_name(name), folder=uuid.uuid4().hex)
    version.path.parent.mkdir(exist_ok=True)
    report = build(
        paths,
        version.path,
        openings=openings,
        progress=lambda documents: progress(f"Read {documents:,} documents"),
        indexing=lambda share: progress(f"Indexed {share:.0%}"),
    )
    version.documents, version.passages = report.documents, report.passages
    try:
        with FileLock(settings.HOME / "corpora.lock"):
            version.number = CorpusVersion.objects.filter(name=version.name).count() + 1
            version.save()
    except Exception:
        shutil.rmtree(version.path)
        raise
    return version, report.notes


def latest(name: str) -> CorpusVersion:
    versions = CorpusVersion.objects.filter(name=name).order_by("-number")
    if name == SAMPLE and not versions.exists():
        with FileLock(settings.HOME / "sample.lock"):
            if not versions.exists():
                add(SAMPLE, sorted(knowledge.SAMPLE.glob("*.jsonl")))
    if version := versions.first():
        return version
    raise InputError(f"There is no corpus named {name!r}. There are: {', '.join(names())}.")


def names() -> list[str]:
    return sorted({SAMPLE, *CorpusVersion.objects.values_list("name", flat=True)})


def index_of(version: CorpusVersion) -> Index:
    return _open(version.path)


@functools.lru_cache(maxsize=16)
def _open(path: Path) -> Index:
    return Index(path)


def describe(version: CorpusVersion) -> str:
    return f"Built {version}: {version.passages:,} passages from {version.documents:,} documents."

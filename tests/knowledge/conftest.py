import itertools
import json

import pytest

from inference.knowledge import SAMPLE
from inference.knowledge.build import build
from inference.knowledge.index import Index


@pytest.fixture(scope="session")
def sample(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sample") / "corpus"
    build([SAMPLE], folder)
    return Index(folder)


@pytest.fixture(scope="session")
def built(tmp_path_factory):
    """Build from paths. Returns the index and the report."""
    parent = tmp_path_factory.mktemp("corpora")
    numbers = itertools.count()

    def run(*paths, **options):
        folder = parent / str(next(numbers))
        report = build(paths, folder, **options)
        return Index(folder), report

    return run


@pytest.fixture(scope="session")
def corpus_of(built, tmp_path_factory):
    """Build from a dict of titles and texts. Returns the index."""

    def run(articles, **options):
        path = tmp_path_factory.mktemp("articles") / "articles.jsonl"
        rows = [json.dumps({"title": title, "text": text}) for title, text in articles.items()]
        path.write_text("\n".join(rows))
        return built(path, **options)[0]

    return run


@pytest.fixture
def write(tmp_path):
    def run(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return run

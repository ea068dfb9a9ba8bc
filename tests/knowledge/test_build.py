import json
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from inference.errors import InputError
from inference.knowledge import SAMPLE, folders, store
from inference.knowledge.build import build
from inference.knowledge.index import Index
from tests.knowledge.helpers import contents

STALLED_BUILD = """
import sys
from pathlib import Path
from inference.knowledge import SAMPLE
from inference.knowledge.build import build
build([SAMPLE], Path(sys.argv[1]), progress=lambda count: input("stalled\\n"))
"""


def names(folder):
    return sorted(path.name for path in folder.iterdir())


def test_a_killed_build_serves_nothing_and_the_next_cleans_up_after_it(tmp_path):
    command = [sys.executable, "-c", STALLED_BUILD, tmp_path / "killed"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        assert process.stdout.readline().strip() == b"stalled"
        build([SAMPLE], tmp_path / "beside")
        assert ".killed.partial" in names(tmp_path)
        process.kill()
    with pytest.raises(InputError, match="Cannot open"):
        Index(tmp_path / "killed")
    build([SAMPLE], tmp_path / "later")
    assert names(tmp_path) == ["beside", "later"]


def test_a_failed_build_leaves_nothing(tmp_path, write):
    with pytest.raises(InputError, match="line 1"):
        build([SAMPLE, write("bad.jsonl", "oops")], tmp_path / "corpus")
    assert names(tmp_path) == ["bad.jsonl"]


def test_a_version_is_never_overwritten(sample):
    with pytest.raises(InputError, match="already exists"):
        build([SAMPLE], sample.folder)


def test_of_many_callers_one_writes(tmp_path):
    writes = []
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda _: folders.ensure(tmp_path / "once", writes.append), range(4)))
    assert len(writes) == 1


def test_progress_counts_documents(built, write):
    rows = "\n".join(json.dumps({"title": f"T{n}", "text": "A."}) for n in range(1500))
    counts, shares = [], []
    built(write("a.jsonl", rows), progress=counts.append, indexing=shares.append)
    assert shares == sorted(shares) and (shares[0], shares[-1]) == (0, 1)
    assert counts[0] == 1000 and counts[-1] == 1500


def test_a_corpus_from_a_newer_release_is_refused(corpus_of):
    folder = corpus_of({"Tea": "Hot."}).folder
    with closing(sqlite3.connect(folder / store.FILE)) as db:
        db.execute(f"PRAGMA user_version = {store.FORMAT + 1}")
    with pytest.raises(InputError, match="newer release"):
        Index(folder)


@settings(max_examples=15)
@given(
    st.lists(
        st.tuples(st.sampled_from(["A", "a", "A (2)", "A (part 2)", "?"]), st.integers(1, 60)),
        min_size=1,
        max_size=6,
    )
)
def test_clashing_titles_lose_no_passage(built, tmp_path_factory, documents):
    path = tmp_path_factory.mktemp("clash") / "a.jsonl"
    rows = [{"title": title, "text": "Tea is a hot drink. " * count} for title, count in documents]
    path.write_text("\n".join(map(json.dumps, rows)))
    index, report = built(path)
    assert len(contents(index)) == len(index) == report.passages
    assert sum(map(len, contents(index).values())) == sum(count for _, count in documents)


def test_searching_loads_no_reader_s_library():
    code = "import sys, inference.knowledge.panel, inference.knowledge.build; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"torch", "pyarrow", "pypdf", "docx", "mwparserfromhell", "scipy"} & set(loaded)

"""What users stored with any release opens, whole, in this one."""

import json
import tarfile
from pathlib import Path

import pytest

from inference.wizards import definitions, load
from tests.wizards.turns import about_bees
from wizardlab import read_dialogues

RELEASES = sorted(Path(__file__).parent.glob("*.*.*/"))
pytestmark = pytest.mark.parametrize("release", RELEASES, ids=lambda folder: folder.name)


@pytest.mark.parametrize("source", ["home", "backup"])
def test_its_lab_opens(release, source, empty):
    if source == "home":
        with tarfile.open(release / "home.tar.xz") as archive:
            archive.extractall(empty.folder / "home", filter="data")
    else:
        empty.run("restore", release / "backup.tar.gz")
    empty.export("study-0", "--simulated")
    stored = list(read_dialogues(release / "export.jsonl.xz"))
    assert len(stored) == 4 and list(read_dialogues(empty.folder / "out.jsonl")) == stored
    ledger = json.loads(empty.run("study", "payments", "study-0", "--simulated", "--json"))
    assert ledger == json.loads((release / "ledger.json").read_text())
    assert "extractive" in empty.run("round", "report", "study-1", "--simulated")
    (empty.folder / "query.jsonl").write_text('{"turns": ["I love jazz."]}')
    assert "Jazz" in empty.run("corpus", "search", "sample", "query.jsonl")


def test_its_export_imports(release, empty):
    empty.run("dialogues", "import", "again", release / "export.jsonl.xz")
    turns = [dialogue.turns for dialogue in read_dialogues(release / "export.jsonl.xz")]
    empty.export("again", "--simulated")
    assert [dialogue.turns for dialogue in read_dialogues(empty.folder / "out.jsonl")] == turns


def test_its_trained_folder_answers(release):
    (reply,) = load(definitions.in_folder(release / "trained")).reply([about_bees("Any eggs?")])
    assert reply.text and reply.pick

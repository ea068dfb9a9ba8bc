import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from inference import formats
from inference.formats.export import Export
from tests.data.made import dialogue, said, taken, written


def test_parlais_own_teachers_load_the_exports(world, some, data, tmp_path):
    if not (parlai := os.environ.get("WIZARDLAB_PARLAI")):
        pytest.skip("WIZARDLAB_PARLAI does not name a folder that holds ParlAI")
    study = world.study(min_turns=2)
    for _ in range(3):
        world.complete(world.pair(study))
    released = formats.read(data / "wow/original-format.json")
    every = [*some, dialogue(41, length=1), *taken(study, tmp_path), *released]
    export = Export(unseen=frozenset(f"Topic {number}" for number in range(1, 4)))
    formats.write("wow", every, tmp_path / "wizard_of_wikipedia", export)
    written("parlai", every, tmp_path)

    probe = [sys.executable, Path(__file__).with_name("parlai_probe.py"), tmp_path]
    done = subprocess.run(
        probe, env=os.environ | {"PYTHONPATH": parlai}, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    found = json.loads((tmp_path / "found.json").read_text())

    wizards = [(one, turn) for one in every for turn in one.turns if turn.panel]
    assert len(found["picks"]) == len(wizards)
    assert all(label in candidates for label, candidates in found["picks"])
    labels = "\n".join(label for label, _ in found["picks"])
    assert all(turn.picked[1] in labels for _, turn in wizards if turn.picked)
    training = [turn.text for one, turn in wizards if export.split(one) == "train"]
    assert [label for label, _ in found["replies"]] == training
    assert sorted(found["conversations"]) == said(every)
    assert len(found["labels"]) == sum(len(one.turns) for one in every)

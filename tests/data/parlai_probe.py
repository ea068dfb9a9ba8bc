"""Run with ParlAI on the path. Prints what its own readers make of the exports in a folder."""

import json
import sys
from pathlib import Path

from parlai.core.params import ParlaiParser
from parlai.core.teachers import create_task_agent_from_taskname
from parlai.utils.conversations import Conversations


def examples(folder, task, datatype, *more):
    arguments = ["--task", task, "--datatype", datatype, "--datapath", str(folder), *more]
    (teacher,) = create_task_agent_from_taskname(ParlaiParser().parse_args(arguments))
    found = []
    while teacher.num_examples() and not teacher.epoch_done():
        act = teacher.act()
        label = (act.get("labels") or act["eval_labels"])[0]
        found.append([label, list(act.get("label_candidates") or ())])
    return found


def main(folder):
    wizard, every = "wizard_of_wikipedia:WizardDialogKnowledge", ("--add-missing-turns", "all")
    splits = [("random_split", "train:ordered")]
    splits += [(s, d) for s in ("random_split", "topic_split") for d in ("valid", "test")]
    conversations = str(folder / "parlai")
    found = {
        "picks": [
            one
            for split, datatype in splits
            for one in examples(
                folder, f"{wizard}:{split}", datatype, *every, "--label-type", "chosen_sent"
            )
        ],
        "replies": examples(folder, wizard, "train:ordered", *every),
        "conversations": [
            [turn.text for turn in one.turns] for one in Conversations(conversations)
        ],
        "labels": examples(
            folder, "jsonfile", "valid", "-jfdp", conversations, "--label-turns", "both"
        ),
    }
    (folder / "found.json").write_text(json.dumps(found))


if __name__ == "__main__":
    main(Path(sys.argv[1]))

"""Store what this release writes, for later releases to open: python -m tests.stored.make

The participants are simulated. Never change the files of an earlier release.
"""

import json
import shutil
import tempfile
from importlib.metadata import version
from pathlib import Path

from tests.support.sites import embedded_site


def main():
    (out := Path(__file__).with_name(version("wizardlab"))).mkdir()
    with tempfile.TemporaryDirectory() as name:
        with embedded_site(folder := Path(name)) as site:
            study, _ = site.study(reward="1.50", min_turns=2, title="雑談")
            site.simulate(study, "--dialogues", 4, "--dropout", 0.15)
            rated, _ = site.study(systems=["extractive", "human"], min_turns=1, reward="1")
            site.simulate(rated, "--dialogues", 4)
        exporting = ("dialogues", "export", study, "--simulated", "--format", "jsonl")
        site.run(*exporting, "--out", out / "export.jsonl.xz")
        site.run(
            "wizard", "train", "ir", "--data", out / "export.jsonl.xz", "--out", out / "trained"
        )
        site.run("backup", out / "backup.tar.gz")
        ledger = json.loads(site.run("study", "payments", study, "--simulated", "--json"))
        (out / "ledger.json").write_text(json.dumps(ledger))
        shutil.make_archive(str(out / "home"), "xztar", folder / "home")


if __name__ == "__main__":
    main()

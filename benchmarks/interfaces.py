"""Time every command, page and API call as a user meets it, in a small lab or a large one.

    WIZARDLAB_DATA=... python -m benchmarks.interfaces small|large FOLDER [--only commands|pages]

FOLDER keeps the lab between runs. A command's time includes the start of Python.
"""

import argparse
import json
import re
import shutil
import sqlite3
import statistics
import tarfile
import time
import uuid
from itertools import islice
from pathlib import Path
from typing import Any

from benchmarks.exchange import made_up
from benchmarks.wizard_data import data, rows
from inference import formats
from inference.files import read_lines
from tests.support.sites import embedded_site

# The share of the paper's 22,311 dialogues, a round's dialogues, articles, and lines of a file.
SIZES = {"small": (0.001, 6, 100, 1), "large": (1, 300, 100_000, 1000)}
ROUND = """name = "round"
systems = [{name = "a", wizard = "extractive"}, {name = "b", wizard = "extractive"}]
reward = "1"
min_turns = 2
practice = false
tolerance = 0.05
"""
COMMANDS = """--help
wizard train --help
study create new.toml
study show NEW
study update NEW new.toml
study open NEW
study invite NEW someone
study group NEW wizards someone
study pause NEW
study close NEW
study payments round --simulated --json
round plan --means 4.1,3.4,2.9 --json
round report round --simulated --json
round report round --simulated --out OUT
ratings analyse RATINGS --scale 0-100 --json
corpus add NEW articles.jsonl
corpus search NEW turns.jsonl
dialogues export round --simulated --format jsonl --out OUT
dialogues import NEW OUT --format jsonl
dialogues schema
dialogues disentangle channel.log
wizard add wizard.toml
wizard list
wizard reply extractive turns.jsonl
wizard evaluate extractive --data turns.jsonl
wizard train ir --data training.jsonl --out OUT
staff link
metrics-token
doctor
backup OUT"""
PAGES = """. healthz metrics studies/ studies/new/ corpora/ corpora/try/ wizards/ wizards/new/
staff/ tokens/ password/ dialogues/{dialogue}/?turn=4 api/v1/studies api/v1/openapi.json"""
OF_A_STUDY = """. plots/ dialogues/ dialogues/?page=last dialogues/?search=the
dialogues/?search=zzyzx dialogues/?min_rating=4 export/ settings/ study.toml ethics/ monitor/
review/ pay/ people/"""


def fill(site: Any, size: str) -> None:
    scale, dialogues, articles, lines = SIZES[size]
    folder = site.folder
    formats.write("jsonl", made_up(data(), scale), folder / "source.jsonl")
    site.run("dialogues", "import", "imported", "source.jsonl", "--format", "jsonl")
    (folder / "source.jsonl").unlink()
    (folder / "round.toml").write_text(ROUND)
    site.run("round", "create", "round.toml")
    site.run("round", "launch", "round")
    site.simulate("round", "--dialogues", dialogues)
    leads = islice(read_lines(data() / "wikipedia/leads.jsonl.xz"), articles)
    (folder / "articles.jsonl").write_text("".join(line for _, line in leads))
    turns = [
        row | {"passages": [{"title": "", "sentences": [row["sentence"] or ""]}]}
        for row in rows("grounded-dev")
    ]
    for name, count in (("turns", lines), ("training", 20 + lines)):
        (folder / f"{name}.jsonl").write_text("\n".join(map(json.dumps, turns[:count])))
    with tarfile.open(data() / "ubuntu/irc/dev.tar.gz") as archive:
        logs = [archive.extractfile(one) for one in archive if re.search("raw|ascii", one.name)]
        (folder / "channel.log").write_bytes(b"".join(log.read() for log in logs[:lines] if log))
    (folder / "wizard.toml").write_text('name = "plain"\nkind = "extractive"')


def commands(site: Any) -> None:
    given = {"NEW": uuid.uuid4().hex, "RATINGS": data() / "ratings/live-chat.csv"}
    (site.folder / "new.toml").write_text(f'name = "{given["NEW"]}"\nid_parameter = "id"')
    for line in COMMANDS.splitlines():
        if line.endswith("OUT"):
            given["OUT"] = site.folder / "out" / uuid.uuid4().hex
            given["OUT"].parent.mkdir(exist_ok=True)
        began = time.perf_counter()
        site.run(*(given.get(word, word) for word in line.split()))
        print(f"{time.perf_counter() - began:7.2f} s   {line}", flush=True)
    shutil.rmtree(site.folder / "out")


def pages(site: Any) -> None:
    admin, database = site.admin(), sqlite3.connect(next((site.folder / "home").glob("*.sqlite3")))
    admin.http.get("tokens/")
    token = re.search('readonly value="(.*?)"', admin.press("tokens/", name="timing").text)
    assert token
    ids = dict(database.execute("SELECT name, id FROM wizard_app_study"))
    (dialogue,) = database.execute("SELECT min(id) FROM wizard_app_dialogue").fetchone()
    paths = PAGES.format(dialogue=uuid.UUID(dialogue)).split()
    paths += [f"studies/{ids['imported']}/{page}" for page in OF_A_STUDY.split()]
    for page in (*OF_A_STUDY.split(), "plan/", "report/"):
        paths += [f"studies/{ids['round']}/{page}{'&' if '?' in page else '?'}cohort=simulated"]
    for name, page in (("imported", "dialogues"), ("imported", ""), ("round", "participants")):
        paths += [f"api/v1/studies/{ids[name]}/{page}".rstrip("/") + "?simulated=true"]
    for path in paths:
        bearer = site.run("metrics-token") if path == "metrics" else token[1]
        times = []
        for _ in range(4):
            began = time.perf_counter()
            admin.http.get(path, headers={"Authorization": f"Bearer {bearer}"}).raise_for_status()
            times.append(1000 * (time.perf_counter() - began))
        print(f"{statistics.median(times[1:]):7.0f} ms, first {times[0]:5.0f}   {path}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("size", choices=SIZES)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--only", choices=["commands", "pages"])
    options = parser.parse_args()
    options.folder.mkdir(exist_ok=True)
    with embedded_site(options.folder.resolve()) as site:
        if not (options.folder / "wizard.toml").exists():
            fill(site, options.size)
        for part in (commands, pages):
            if options.only in (None, part.__name__):
                part(site)


if __name__ == "__main__":
    main()

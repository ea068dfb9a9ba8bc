"""Turns a second, flat out, beside an oTree live page that does the same job.

python -m benchmarks.throughput scaled CORPUS_FOLDER PATH/TO/bin/otree

oTree needs an environment of its own, with psycopg2-binary. Both get the same kind of database,
retriever, topics and scripted messages. Each rate is over the middle half of the turns.
"""

import argparse
import asyncio
import html
import json
import os
import random
import re
import shutil
import signal
import sysconfig
import time
from datetime import datetime
from pathlib import Path
from typing import Any

import httpx
from websockets.asyncio.client import connect

from benchmarks.lab import MODES, lab
from tests.support.services import Process, free_port
from wizardlab.bootstrap import configure

PAIRS, TURNS_EACH = 50, 20


def rate(times: list[float]) -> float:
    times, quarter = sorted(times), len(times) // 4
    return 2 * quarter / (times[3 * quarter] - times[quarter])


def ours(site: Any) -> tuple[float, list[str]]:
    name, _ = site.study(corpus="leads", min_turns=TURNS_EACH)
    figures = site.simulate(name, "--dialogues", PAIRS, "--concurrent", PAIRS)
    assert (figures["completed"], figures["lost"]) == (PAIRS, 0), figures
    dialogues = site.export(name, "--simulated")
    sent = [turn["sent_at"] for dialogue in dialogues for turn in dialogue["turns"]]
    times = [datetime.fromisoformat(one).timestamp() for one in sent]
    return rate(times), [dialogue["topic"] for dialogue in dialogues]


async def talk(sockets: list[Any], topic: str, times: list[float]) -> None:
    from wizard_app.studies.config import parse
    from wizardlab.simulator import lines

    config, chance = parse({"name": "oTree"}), random.Random(topic)
    seen: dict[str, Any] = {"topic": topic, "turns": [], "panel": None}
    for number in range(2 * TURNS_EACH):
        speaker, listener = sockets[number % 2], sockets[1 - number % 2]
        seen["role"] = ("apprentice", "wizard")[number % 2]
        text, pick = lines.message(seen, config, chance)
        await speaker.send(json.dumps({"text": text, "pick": pick, "topic": topic}))
        assert json.loads(await speaker.recv())["live_method_payload"]["ack"]
        seen["panel"] = json.loads(await listener.recv())["live_method_payload"]["panel"]
        seen["turns"].append({"text": text})
        times.append(time.monotonic())


async def talk_all(addresses: list[str], topics: list[str]) -> float:
    sockets = [await connect(one, proxy=None, compression=None) for one in addresses]
    times: list[float] = []
    await asyncio.gather(*(talk(sockets[2 * n :], topic, times) for n, topic in enumerate(topics)))
    await asyncio.gather(*(socket.close() for socket in sockets))
    return rate(times)


def theirs(site: Any, program: Path, topics: list[str]) -> float:
    project = shutil.copytree(Path(__file__).with_name("otree"), site.folder / "otree")
    (project / "_static").mkdir()
    corpus = site.folder / "home/corpora/leads"
    environment = {"PATH": str(program.parent), "OTREE_PRODUCTION": "1"}
    environment |= {
        "CORPUS_FOLDER": str(corpus),
        "WIZARDLAB_PACKAGES": sysconfig.get_path("purelib"),
    }
    if hasattr(site, "postgres"):
        environment["DATABASE_URL"] = site.postgres.url
    address = f"127.0.0.1:{(port := free_port())}"
    command = [program, "prodserver", address]
    server = Process(command, site.folder / "otree.log", port, env=environment, cwd=project)
    try:
        with httpx.Client(base_url=f"http://{address}", trust_env=False, timeout=120) as client:
            wanted = {"session_config_name": "chat", "num_participants": 2 * PAIRS}
            code = client.post("/api/sessions", json=wanted).json()["code"]
            people = client.post(f"/api/get_session/{code}", json={}).json()["participants"]
            links = (f"/InitializeParticipant/{person['code']}" for person in people)
            pages = [client.get(link, follow_redirects=True).text for link in links]
        paths = [html.unescape(re.findall(r'"(/live\?[^"]+)', page)[0]) for page in pages]
        return asyncio.run(talk_all([f"ws://{address}{path}" for path in paths], topics))
    finally:
        os.killpg(server.process.pid, signal.SIGKILL)  # With the helper that it starts.


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mode", choices=MODES)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("otree", type=Path)
    given = parser.parse_args()
    with lab(given.mode, given.corpus) as site:
        os.environ["WIZARDLAB_HOME"] = site.environment["WIZARDLAB_HOME"]
        configure()
        own, topics = ours(site)
        other = theirs(site, given.otree, topics)
    print(f"{given.mode}: {own:.0f} turns/s, oTree {other:.0f} turns/s, {own / other:.2f}x")


if __name__ == "__main__":
    main()

"""Real servers fail while simulated people talk. Every outage outlasts the study's time limits."""

import json
import os
import resource
import signal
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress

import pytest

from tests.support.services import eventually
from tests.support.sites import embedded_site, scaled_site

DIALOGUES = 4
LIMIT = 12
OUTAGE = LIMIT + 2
TIGHT = dict.fromkeys(("apprentice_seconds", "wizard_seconds", "grace_seconds"), LIMIT)


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    with scaled_site(tmp_path_factory.mktemp("faults")) as site:
        yield site


def running(site):
    return sum(count for name, count in site.metrics().items() if "dialogues_running" in name)


@contextmanager
def dialogues_going_on(site, **settings):
    """Whatever the block does, they all complete, whole and paid in full."""
    name, _ = site.study(reward="1.50", min_turns=3, **TIGHT | settings)
    site.metrics()
    with ThreadPoolExecutor() as background:
        simulation = background.submit(site.simulate, name, "--dialogues", DIALOGUES, "--think", 1)
        eventually(lambda: running(site) == DIALOGUES)
        time.sleep(1.2)
        assert running(site)
        yield
        figures = simulation.result()
    assert (figures["completed"], figures["lost"], figures["duplicated"]) == (DIALOGUES, 0, 0)
    ledger = json.loads(site.run("study", "payments", name, "--simulated", "--json"))
    assert len(ledger) == figures["arrivals"]
    assert {(row["outcome"], row["amount"]) for row in ledger} == {("completed", "1.50")}


@contextmanager
def slow_model_at_work(site):
    """Yields the model's process id, in the middle of a reply."""
    mark = site.folder / "replying"
    definition = f'name = "slow"\nkind = "tests.support.wizards:Slow"\nmark = "{mark}"'
    (site.folder / "slow.toml").write_text(definition)
    site.run("wizard", "add", "slow.toml")
    with dialogues_going_on(site, wizard="slow"):
        mark.write_text("")
        yield int(eventually(mark.read_text))


def test_a_killed_web_process_hands_its_people_to_the_other(lab):
    with dialogues_going_on(lab):
        lab.webs[0].kill()
    lab.webs[0].start()


def test_a_worker_killed_in_mid_task_loses_no_turn(lab):
    with slow_model_at_work(lab):
        lab.worker.kill()
        lab.worker.start()


def test_a_model_killed_in_mid_reply_is_replaced(lab):
    with slow_model_at_work(lab) as model:
        os.kill(model, signal.SIGKILL)


@pytest.mark.parametrize("server", ["redis", "postgres"])
def test_dialogues_outlast_a_restart_of(lab, server):
    with dialogues_going_on(lab):
        # PostgreSQL stops at once and must recover. Redis comes back empty.
        getattr(lab, server).kill()
        time.sleep(OUTAGE)
        getattr(lab, server).start()


def test_people_who_are_cut_off_for_a_minute_go_on(lab):
    with dialogues_going_on(lab, grace_seconds=90):
        lab.proxy.process.send_signal(signal.SIGSTOP)  # Nothing passes, and nothing is closed.
        try:
            time.sleep(60)
        finally:
            lab.proxy.process.send_signal(signal.SIGCONT)


def test_an_embedded_server_is_killed_and_started_again(tmp_path):
    with embedded_site(tmp_path) as site, dialogues_going_on(site):
        site.webs[0].kill()
        time.sleep(OUTAGE)
        site.webs[0].start()


@pytest.fixture
def small_disk(tmp_path):
    """None where this user cannot mount one."""
    (home := tmp_path / "home").mkdir()
    mount = ["mount", "-t", "tmpfs", "-o", "size=32m", "tmpfs", home]
    mounted = subprocess.run(mount, capture_output=True).returncode == 0
    yield home if mounted else None
    if mounted:
        subprocess.run(["umount", "--lazy", home], check=True)


def test_nobody_is_timed_out_for_a_full_disk(tmp_path, small_disk):
    with embedded_site(tmp_path) as site, dialogues_going_on(site):
        if small_disk:
            with suppress(OSError), (small_disk / "filler").open("wb", buffering=0) as filler:
                while True:
                    filler.write(bytes(4096))
            time.sleep(OUTAGE + 4)  # The last few writes fit in pages that are already there.
            (small_disk / "filler").unlink()
            assert "OperationalError" in site.logs()
        else:  # A limit on file size fails the same writes.
            server = site.webs[0].process.pid
            before = resource.prlimit(server, resource.RLIMIT_FSIZE, (1, resource.RLIM_INFINITY))
            time.sleep(OUTAGE)
            resource.prlimit(server, resource.RLIMIT_FSIZE, before)

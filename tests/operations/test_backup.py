import json
import tarfile
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.services import eventually
from tests.support.sites import Site, embedded_site, scaled_lab


@pytest.fixture(scope="module")
def old(tmp_path_factory):
    """An embedded lab, backed up in the middle of its second study."""
    with embedded_site(tmp_path_factory.mktemp("old")) as site:
        site.finished, _ = site.study(reward="1.50", min_turns=2, title="雑談")
        site.simulate(site.finished, "--dialogues", 3)
        site.running, _ = site.study(min_turns=5)
        site.metrics()
        with ThreadPoolExecutor() as background:
            talk = background.submit(site.simulate, site.running, "--dialogues", 3, "--think", 0.6)
            eventually(lambda: any("dialogues_running" in name for name in site.metrics()))
            site.run("backup", "lab.tar.gz")
            assert (talk.result()["completed"], talk.result()["lost"]) == (3, 0)
    site.backup = site.folder / "lab.tar.gz"
    return site


def everything(site, name):
    ledger = json.loads(site.run("study", "payments", name, "--simulated", "--json"))
    return site.export(name, "--simulated"), ledger, site.run("study", "show", name)


def test_a_lab_moves_from_embedded_to_scaled_whole_and_goes_on(old, tmp_path):
    with scaled_lab(tmp_path) as new:
        new.run("restore", old.backup)
        assert everything(new, old.finished) == everything(old, old.finished)
        assert new.run("metrics-token") == old.run("metrics-token")

        later = {one["id"]: one["turns"] for one in old.export(old.running, "--simulated")}
        then = new.export(old.running, "--simulated")
        assert then and all(one["turns"] == later[one["id"]][: len(one["turns"])] for one in then)

        new.environment.pop("REDIS_URL")  # One process on PostgreSQL is enough to show it.
        web = new.serve()
        try:
            new.url = f"http://127.0.0.1:{web.port}/"
            assert new.simulate(old.finished, "--dialogues", 1)["completed"] == 1
        finally:
            web.stop()
        new.run("backup", "again.tar.gz")
        (tmp_path / "back").mkdir()
        back = Site(tmp_path / "back")
        back.run("restore", tmp_path / "again.tar.gz")
        assert everything(back, old.finished) == everything(new, old.finished)


def test_a_backup_is_private_and_overwrites_nothing(old):
    assert old.backup.stat().st_mode & 0o077 == 0
    assert "exists" in old.error("backup", old.backup)
    assert "has studies" in old.error("restore", old.backup)


def test_a_cut_or_foreign_file_restores_nothing(old, empty):
    (empty.folder / "cut.tar.gz").write_bytes(old.backup.read_bytes()[:-3000])
    with tarfile.open(empty.folder / "other.tar.gz", "w:gz") as archive:
        archive.add(__file__, "something.py")
    for name in ("cut.tar.gz", "other.tar.gz"):
        assert "not a whole backup" in empty.error("restore", name)
    assert old.finished not in empty.error("study", "show", "any")

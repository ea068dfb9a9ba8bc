import shutil

import httpx

from tests.support.services import free_port
from tests.support.sites import embedded_site, scaled_lab


def verdicts(site, *args):
    done = site.attempt("doctor", *args)
    lines = (line.split(maxsplit=1) for line in done.stdout.splitlines())
    found = {rest.partition(":")[0]: (word, rest) for word, rest in lines}
    assert "Traceback" not in done.stderr
    assert bool(done.returncode) == any(word == "FAIL" for word, _ in found.values())
    return found


def test_a_sound_lab_passes_and_a_lost_corpus_is_named(tmp_path):
    with embedded_site(tmp_path) as site:
        site.study(wizard="extractive")
        found = verdicts(site)
        assert {word for word, _ in found.values()} == {"ok"}, found
        assert {"database", "workers", "public URL", "corpus sample v1"} <= found.keys()
        assert any(name.startswith("model extractive") for name in found)
        shutil.rmtree(tmp_path / "home/corpora")
        assert "restore a backup" in verdicts(site)["corpus sample v1"][1]


def test_each_missing_part_is_named_with_its_fix(tmp_path):
    with scaled_lab(tmp_path) as site:
        site.redis.stop()
        found = verdicts(site, "--public-url", f"http://127.0.0.1:{free_port()}/")
        assert found["database"][0] == "ok"
        assert "Start Redis" in found["broker"][1]
        assert "wizardlab worker --queues" in found["workers"][1]
        assert "Start `wizardlab serve`" in found["public URL"][1]
        site.postgres.stop()
        assert "DATABASE_URL" in verdicts(site)["database"][1]


def test_another_lab_at_the_public_url_is_noticed(embedded, empty):
    assert "not as this site" in verdicts(empty, "--public-url", embedded.url)["public URL"][1]


def test_metrics_count_dialogues_and_need_their_token(embedded):
    completed = 'wizardlab_dialogues_ended{ending="completed"}'
    before = embedded.metrics().get(completed, 0)
    embedded.simulate(embedded.study(min_turns=1)[0], "--dialogues", 2)
    after = embedded.metrics()
    assert after[completed] >= before + 2
    assert after['wizardlab_queue_workers{queue="knowledge"}'] == 1
    assert 0 < after['wizardlab_panel_seconds{rank="0.5"}'] < 60
    wrong = {"Authorization": "Bearer guess"}
    assert httpx.get(f"{embedded.url}metrics", headers=wrong, trust_env=False).status_code == 401


def test_django_finds_nothing_to_mend_behind_tls(empty):
    empty.environment["WIZARDLAB_PUBLIC_URL"] = "https://lab.example/"
    assert "no issues" in empty.run("check", "--deploy", "--fail-level", "WARNING")

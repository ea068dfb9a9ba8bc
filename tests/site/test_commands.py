import gzip
import json
import subprocess
import sys

import pytest

from tests.support.sites import ROOT


def write_lines(path, rows):
    text = "".join(json.dumps(row) + "\n" for row in rows).encode()
    path.write_bytes(gzip.compress(text) if path.suffix == ".gz" else text)
    return path


def test_a_corpus_is_added_and_searched_on_an_empty_home(empty):
    articles = [
        {"title": "Otter", "text": "Otters are mammals that swim in rivers."},
        {"title": "Basalt", "text": "Basalt is a dark volcanic rock."},
    ]
    empty.run("corpus", "add", "mine", write_lines(empty.folder / "a.jsonl.gz", articles))
    queries = write_lines(empty.folder / "q.jsonl", [{"turns": ["I'm into: volcanic rock :)"]}])
    assert empty.run("corpus", "search", "mine", queries, "-k", 1) == '{"titles": ["Basalt"]}'

    (empty.folder / "bad.jsonl").write_text('{"title": "A", "text": "B."}\n{"title": \n')
    assert "bad.jsonl, line 2" in empty.error("corpus", "add", "other", "bad.jsonl")
    assert "no corpus named 'other'" in empty.error("corpus", "search", "other", queries)


@pytest.mark.parametrize(
    ("toml", "cause"),
    [
        ('name = "a"\nwizzard = "default"', "Did you mean `wizard`?"),
        ('name = "a"\nwizard = "nobody"', "no Wizard named 'nobody'"),
        ('name = "a"\nmin_turns = 0', "min_turns"),
        ("name = a", "not valid TOML"),
    ],
)
def test_a_bad_study_file_names_its_fault(embedded, toml, cause):
    (embedded.folder / "bad.toml").write_text(toml)
    assert cause in embedded.error("study", "create", "bad.toml")


def test_a_wizard_answers_a_file(embedded):
    passages = [{"title": "Tea", "sentences": ["Tea is a drink.", "Assam grows black tea."]}]
    rows = [{"topic": "", "turns": ["What grows in Assam?"], "passages": passages}, {"turns": []}]
    out = embedded.run("wizard", "reply", "extractive", write_lines(embedded.folder / "t", rows))
    replies = [json.loads(line) for line in out.splitlines()]
    assert [(reply["passage"], reply["sentence"]) for reply in replies] == [(0, 1), (None, None)]
    assert all(reply["text"] for reply in replies)


def test_embedded_mode_refuses_a_second_web_process(embedded):
    port = embedded.webs[0].port
    assert "Cannot listen" in embedded.error("serve", "--port", port)
    assert "Another `serve`" in embedded.error("serve", "--host", "127.0.0.2", "--port", port)


def test_the_migrations_match_the_models(embedded):
    assert "No changes" in embedded.run("makemigrations", "--check", "--dry-run")


def test_help_and_the_public_types_load_neither_django_nor_torch():
    code = "import sys, wizardlab.cli; print({'django', 'torch'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, text=True) == "set()\n"

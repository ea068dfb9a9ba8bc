import json
import tomllib

import pytest

from inference.errors import InputError
from inference.wizards import Spec, definitions
from tests.wizards.conftest import blocks
from wizard_app.studies import wizards

ENDPOINT = {"kind": "endpoint", "url": "http://localhost:8000/v1", "model": "m"}
LOCAL = {"kind": "huggingface", "model": "owner/name"}
ECHO = {"kind": "tests.wizards.stand_ins:Echo"}


@pytest.mark.parametrize(
    ("values", "problem"),
    [
        ({}, "`kind` must be one of: endpoint, extractive, huggingface, trained"),
        ({"kind": "hugging"}, "There is no kind 'hugging'"),
        ({"kind": "no.such:Thing"}, "Cannot import"),
        ({"kind": "trained"}, "needs a `folder`"),
        ({"kind": "trained", "folder": "."}, "not a trained folder"),
        (ECHO | {"fit": 3}, "unexpected keyword argument 'fit'"),
        (LOCAL | {"decoding": {"temprature": 1}}, "Did you mean `temperature`"),
        (LOCAL | {"prompt": {"layout": "{fact}"}}, "There is no slot {fact}"),
        (LOCAL | {"model": "a\x00"}, "NUL"),
        (ENDPOINT | {"url": "localhost:8000"}, "Give an address"),
        (ENDPOINT | {"url": "http://me:sk-secret@localhost/v1"}, "cannot hold a password"),
        (ENDPOINT | {"url": "http://localhost/v1?key=sk-secret"}, "cannot hold a password"),
        (ENDPOINT | {"api_key": "sk-secret"}, "Keys come from the environment"),
        (ENDPOINT | {"parameters": {"X-Api-Key": "sk-secret"}}, "Keys come from the environment"),
        (ENDPOINT | {"key_env": "sk-secret"}, "name of an environment variable"),
        (ENDPOINT | {"parameters": {"stream": True}}, "`stream`"),
        (ENDPOINT | {"parameters": {"top_p": float("nan")}}, "nan"),
    ],
)
def test_bad_settings_are_explained_without_quoting_a_key(values, problem, tmp_path):
    with pytest.raises(InputError) as raised:
        definitions.define(values, tmp_path, trusted=True)
    assert problem in str(raised.value) and "sk-secret" not in str(raised.value)


@pytest.mark.parametrize(
    "values", [ECHO, LOCAL | {"trust_remote_code": True}, ENDPOINT | {"key_env": "DATABASE_URL"}]
)
def test_only_the_command_line_may_run_code_or_name_a_variable(values, tmp_path):
    assert definitions.define(values, tmp_path, trusted=True).kind == values["kind"]
    with pytest.raises(InputError, match="wizardlab wizard add"):
        definitions.define(values, tmp_path, trusted=False)
    lines = [f"{key} = {json.dumps(value)}\n" for key, value in values.items()]
    (tmp_path / "wizard.toml").write_text("".join(lines))
    with pytest.raises(InputError, match="wizard.toml"):
        definitions.define({"kind": "trained", "folder": "."}, tmp_path, trusted=True)


def test_every_wizard_file_in_the_docs_is_accepted(tmp_path, plugin):
    (tmp_path / "runs" / "best").mkdir(parents=True)
    (tmp_path / "runs" / "best" / "config.json").write_text("{}")
    specs = {}
    for block in blocks("toml"):
        if "kind" in tomllib.loads(block):
            (tmp_path / "w.toml").write_text(block)
            name, specs[name] = definitions.read(tmp_path / "w.toml")
    assert {spec.kind for spec in specs.values()} == {"huggingface", "endpoint", "quizmaster"}
    assert specs["tuned"].settings["model"] == str(tmp_path / "runs" / "best")


def test_changed_settings_make_a_revision_and_built_in_names_are_kept(db):
    specs = [Spec("endpoint", {"url": ENDPOINT["url"], "model": model}) for model in "aab"]
    assert [wizards.add("mine", spec).revision for spec in specs] == [1, 1, 2]
    assert wizards.named("mine").spec == specs[2]
    for name in ("default", "human", " ", "a\nb", "x" * 81, None, 7):
        with pytest.raises(InputError, match="name"):
            wizards.add(name, specs[0])


def test_a_trained_folder_serves_as_a_name(db, tmp_path):
    folders = [tmp_path / run / "best" for run in "ab"]
    for folder in folders:
        folder.mkdir(parents=True)
        (folder / "config.json").write_text("{}")
    first, second = (wizards.named(str(folder)) for folder in folders)
    assert first.name != second.name
    assert wizards.named(first.name).spec == Spec("huggingface", {"model": str(folders[0])})


def test_the_example_in_the_docs_is_registered_and_answers(empty, plugin):
    empty.environment["PYTHONPATH"] = str(plugin)
    (block,) = [block for block in blocks("toml") if 'kind = "quizmaster"' in block]
    (empty.folder / "quiz.toml").write_text(block)
    empty.run("wizard", "add", "quiz.toml")
    turn = {"turns": ["Go on"], "passages": [{"title": "Owl", "sentences": ["Owls hunt at dusk."]}]}
    (empty.folder / "turns.jsonl").write_text(f'{json.dumps(turn)}\n{{"turns": [], "topic": null}}')
    lines = empty.run("wizard", "reply", "quiz", "turns.jsonl").splitlines()
    assert list(map(json.loads, lines)) == [
        {"text": "Your turn: Owls hunt at ___", "passage": 0, "sentence": 0},
        {"text": "I have no more questions.", "passage": None, "sentence": None},
    ]
    (empty.folder / "turns.jsonl").write_text(f'{json.dumps(turn)}\n{{"turn": ["Hi"]}}')
    assert "line 2: turns: Field required" in empty.error("wizard", "reply", "quiz", "turns.jsonl")

"""What every trainable kind must do."""

import json
import random
import shutil

import pytest

from inference.dialogue import Passage, Request
from inference.training import evaluating, running
from inference.wizards import TRAINABLE, definitions, load
from inference.wizards.picking import sentence_at
from tests.support.trained import DESCRIBING, RECOMMENDING
from tests.training import made
from tests.wizards.test_contract import check_contract
from wizard_app.chat.models import Turn
from wizard_app.studies import wizards

PICKING = ("memnet-retrieval", "memnet-end-to-end", "memnet-two-stage", "ir")


@pytest.fixture(scope="module")
def new_turns(tmp_path_factory):
    rows = [row | {"turns": [row["turns"][0][:-1] + "."]} for row in made.turns()][6:48]
    rows = [row for row in rows if "What" in row["turns"][0]]  # In training they end in "?".
    return made.write(tmp_path_factory.mktemp("turns") / "new.jsonl", rows)


@pytest.mark.parametrize("kind", sorted(TRAINABLE.keys() - {"tfidf", *DESCRIBING, *RECOMMENDING}))
def test_it_learns(kind, trained, new_turns):
    """The kinds that need other data have tests of their own."""
    spec = definitions.in_folder(trained(kind))
    figures = evaluating.evaluate(spec, new_turns)["splits"]["all"]
    assert figures["gold"]["f1"] > 0.7, figures
    if kind in PICKING:
        assert figures["predicted"]["knowledge_r1"] > 0.8, figures
    if "perplexity" in figures["gold"]:
        assert 1 <= figures["gold"]["perplexity"] < 10
    else:
        assert figures["gold"]["reply_r1"] > 0.8, figures


@pytest.mark.parametrize("kind", PICKING)
def test_where_a_sentence_stands_changes_no_pick(kind, trained):
    wizard, chance = load(definitions.in_folder(trained(kind))), random.Random(0)
    sentences = [sentence for sentence, _ in made.FACTS.values()]
    for said in ("What about tea?", "Nothing that it knows.", ""):
        picked = set()
        for _ in range(5):
            chance.shuffle(sentences)
            cut = chance.randrange(1, len(sentences))
            panel = Passage("", (*sentences[:cut],)), Passage("", (*sentences[cut:],))
            (reply,) = wizard.reply([request := Request("", (said,), panel)])
            picked.add(reply.pick and sentence_at(request, reply.pick))
        assert len(picked) == 1


@pytest.mark.parametrize("kind", TRAINABLE)
def test_a_moved_folder_keeps_the_wizards_contract(kind, trained, tmp_path):
    folder = shutil.copytree(trained(kind), tmp_path / "moved")
    assert "Figures on the validation turns" in (folder / "README.md").read_text()
    assert not (folder / "resume.pt").exists()
    check_contract(
        load(definitions.in_folder(folder)), picks=kind in (*PICKING, *DESCRIBING, "finetune")
    )


@pytest.mark.parametrize("kind", TRAINABLE)
def test_it_holds_a_live_dialogue(kind, trained, world):
    values = {"kind": "trained", "folder": str(trained(kind))}
    wizards.add("ours", definitions.define(values, trained(kind), trusted=False))
    person = world.arrive(world.study(wizard="ours", min_turns=2))
    person.connect().send("ready")  # Loading may have taken longer than a heartbeat counts.
    people = world.sit_down([person])
    assert world.complete(people)[0].paid[0] == "completed"
    replies = Turn.objects.filter(seat__wizard__name="ours")
    assert len(replies) >= 2 and all(turn.extra["settings"] for turn in replies)


@pytest.mark.parametrize(
    ("kind", "part"), [("memnet-retrieval", "reply.json"), ("memnet-two-stage", "writer.json")]
)
def test_from_scratch_it_has_the_papers_sizes_and_learns(kind, part, tmp_path):
    data = made.write(tmp_path / "turns.jsonl", list(made.turns(panels=False))[:50])
    record = running.train(kind, data, tmp_path / "out", {"base": "scratch", "epochs": 1})
    sizes = json.loads((tmp_path / "out" / part).read_text())
    assert sizes.get("d_model", sizes.get("hidden_size")) in (256, 300)
    assert record["history"][-1]["loss"] < record["history"][-3]["loss"]


def test_equal_candidates_are_not_ranked_by_their_place(trained):
    wizard, unknown = load(definitions.in_folder(trained("ir"))), ("qq", "ww", "zz", "xx")
    firsts = [wizard.reply([Request(turns=(f"n{n}",), candidates=unknown)])[0] for n in range(30)]
    assert {reply.ranking[0] for reply in firsts} == {0, 1, 2, 3}

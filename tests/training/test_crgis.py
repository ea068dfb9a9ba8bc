import random

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from inference.dialogue import Reply, Request
from inference.errors import InputError
from inference.training import Example, Origin, evaluating, examples, recommending, running
from inference.wizards import definitions, load
from inference.wizards.crgis.graph import Graph, read_triples
from inference.wizards.crgis.kind import Crgis
from inference.wizards.crgis.linking import Linker
from inference.wizards.crgis.recommender import RGCN
from inference.wizards.crgis.settings import CrgisSettings
from tests.rounds.test_live import converse, due, seated
from tests.support.trained import CRGIS
from tests.training import made
from wizard_app.chat.models import Turn


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("films")
    made.write(folder / "new.jsonl", made.recommendations(["Please."]))
    made.write(folder / "turns.jsonl", made.recommendations())
    return made.graph(folder / "graph.tsv").parent


@pytest.fixture(scope="module")
def graph(folder):
    return Graph(Origin(graph=folder / "graph.tsv"))


def figures(wizard, data):
    found = evaluating.evaluate(definitions.in_folder(wizard), data)
    return found["splits"]["all"]["recommending"]


def test_it_learns_which_neighbour_a_question_asks_for_and_the_baselines_cannot(trained, folder):
    ours, walk, popular = (
        figures(trained(kind), folder / "new.jsonl")["new_goals"]
        for kind in ("crgis", "graph-walk", "popularity")
    )
    assert min(ours["recall_1"], ours["hit"]) > 0.9, ours
    assert popular["recall_1"] < 0.3 < walk["recall_1"] < 0.7 and walk["recall_10"] == 1


def test_the_faithful_model_learns_in_three_stages(folder, tmp_path):
    settings = CRGIS | {"faithful": True, "recommender_epochs": 12, "recommender_rate": 2e-2}
    record = running.train("crgis", folder / "turns.jsonl", tmp_path, settings)
    assert [*{one["stage"]: 0 for one in record["history"]}] == [
        "Goals",
        "Recommender",
        "Generator",
    ]
    found = figures(tmp_path, folder / "new.jsonl")
    assert found["new_goals"]["recall_1"] > 0.3 and found["bleu_1"] > 40, found


def test_it_links_the_apprentices_words_and_explains_its_recommendation(trained):
    wizard = load(definitions.in_folder(trained("crgis")))
    requests = [Request(turns=("Well, who made jade orchard?",)), Request(turns=("Hi", "Hi", "?"))]
    reply, other = wizard.reply(requests)
    assert reply.text == "It was made by Jade Pictures." and len(set(reply.recommended)) == 25
    assert reply.extra["followed"] == ["Jade Orchard"] and "Jade Orchard" not in reply.recommended
    assert reply.extra["path"] == [["Jade Orchard", "studio", "Jade Pictures"]]
    assert other.recommended[0] in other.text
    assert wizard.reply(requests[:1]) == [reply]


def test_dialogues_with_no_labels_train_and_are_scored_by_their_links(folder, tmp_path):
    def bare(rows):
        return [{key: row[key] for key in ("dialogue", "turns", "reply")} for row in rows]

    data = made.write(tmp_path / "bare.jsonl", bare(made.recommendations()))
    running.train("graph-walk", data, tmp_path / "out", {}, graph=folder / "graph.tsv")
    new = made.write(tmp_path / "new.jsonl", bare(made.recommendations(["Please."])))
    assert figures(tmp_path / "out", new) == figures(tmp_path / "out", folder / "new.jsonl")
    with pytest.raises(InputError, match="--graph"):
        running.train("crgis", data, tmp_path / "other", {})
    unrelated = made.graph(tmp_path / "graph.tsv", [("Tea", "from", "China")])
    with pytest.raises(InputError, match="No reply names an entity"):
        running.train("crgis", data, tmp_path / "other", {}, graph=unrelated)


@pytest.mark.parametrize(
    ("without", "idle"),
    [
        ("nothing", set()),
        ("GoInfo", {"recommender.to_goal"}),
        ("ImpEnc", {"recommender.gru", "recommender.incoming", "recommender.outgoing"}),
        ("SeqEnc", {"recommender.encoder", "recommender.norm", "recommender.positions"}),
        ("Align", {"generator.from_entity"}),
        ("HiStar", {"generator.from_entity"}),
    ],
)
def test_an_ablation_leaves_out_its_part_and_no_other(folder, without, idle):
    turns = examples.read(folder / "turns.jsonl")[:9]
    films = ("Jade Orchard", "Teal Summit", "Jade Orchard")
    turns += [Example(Request(turns=films), "Teal Pictures?"), Example(Request(), "Teal Summit?")]
    settings = CrgisSettings(**CRGIS, faithful=True, without=without, joint=True)
    random.seed(0)
    model = Crgis(settings, Origin(turns, graph=folder / "graph.tsv"))
    model.writing_loss(turns).backward()
    moved = {}
    for part in ("recommender", "generator"):
        for name, weight in getattr(model, part).named_parameters():
            key = f"{part}.{name.partition('.')[0]}"
            moved[key] = moved.get(key) or (weight.grad is not None and bool(weight.grad.any()))
    assert {name for name in moved if not moved[name]} == idle
    assert any("relay" in name for name in model.generator.state_dict()) == (without != "HiStar")


def test_the_rgcn_is_each_relations_mean_message(graph):
    rgcn = RGCN(graph, CrgisSettings(entity_width=4, bases=3))
    tables = torch.einsum("rb,ebw->rew", rgcn.mix, rgcn.bases.view(len(graph), 3, 4))
    plain = rgcn.own.clone()
    for entity, kind in {*zip(graph.ends, graph.kinds, strict=True)}:
        senders = graph.starts[(graph.ends == entity) & (graph.kinds == kind)]
        plain[entity] += tables[kind, senders].mean(0)
    assert torch.allclose(rgcn(), plain, atol=1e-6)


@given(st.lists(st.integers(0, 61), max_size=4), st.integers(0, 61))
def test_a_path_is_a_shortest_chain_of_real_triples(graph, mentioned, goal):
    hops = graph.path(mentioned, goal)
    sources = np.isin(np.arange(len(graph)), [e for e in mentioned if e != goal])
    near = graph.links @ sources
    assert len(hops) == (1 if near[goal] else 2 if (graph.links @ near)[goal] else 0)
    assert {graph.triple(hop) for hop in hops} <= set(made.TRIPLES)
    assert not hops or (hops[0].start in mentioned and hops[-1].end == goal)


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("I gave up on iron man 2, and on Iron Man.", ["Iron Man 2", "Iron Man"]),
        ('Up you go. Have you seen Up, or "up"?', ["Up (film)", "Up (film)"]),
        ("amelie, Salt & Pepper", ["Amélie", "Salt and Pepper"]),
        ("Made in a day, made to last, like the film Made", ["Made"]),
        ("昨日となりのトトロを見た", ["となりのトトロ"]),
    ],
)
def test_names_are_linked_and_plain_words_are_not(tmp_path, text, names):
    films = [
        "Iron Man",
        "Iron Man 2",
        "Up (film)",
        "Amélie",
        "Salt and Pepper",
        "Made",
        "となりのトトロ",
    ]
    path = made.graph(tmp_path / "graph.tsv", [(film, "is", "Cinema") for film in films])
    origin = Origin([Example(Request(turns=("Who made it?",)), "She made it.")], graph=path)
    linker = Linker(graph := Graph(origin), origin)
    assert [graph.names[entity] for entity in linker.linked(text)] == names


@pytest.mark.parametrize(
    "text",
    [
        "Up\tby\tPixar, Inc.\nCars\tby\tPixar, Inc.\n",
        'My films\n\nTail;HEAD;Relation\n"Pixar, Inc.";Up;by\n;;\nPixar, Inc.;Cars;by\n',
        'Subject,Predicate,Object\nUp,by,"Pixar, Inc."\n"Pixar, Inc.",~by,Cars',
    ],
)
def test_triples_are_read_as_people_save_them(tmp_path, text):
    (tmp_path / "graph").write_text(text)
    assert read_triples(tmp_path / "graph") == [(f, "by", "Pixar, Inc.") for f in ("Up", "Cars")]


def test_recall_counts_new_goals_apart_and_hit_reads_the_reply():
    old, new = (Request(entities=("A",)), "A or B"), Reply("Try b.", recommended=(*"BCDEFGHIJKA",))
    found = recommending.figures([(Example(*old, goals=goals), new) for goals in ("AB", "A", "C")])
    assert found["new_goals"] == {
        "turns": 2,
        "recall_1": 0.5,
        "recall_10": 1,
        "recall_25": 1,
        "hit": 0.5,
    }
    assert found["all_goals"]["recall_10"] == 0.5 and found["all_goals"]["recall_25"] == 1
    assert found["distinct_1"] == pytest.approx(1 / 3, abs=1e-3)


def test_it_is_seated_and_rated_in_a_round(trained, world):
    systems = [{"name": "films", "wizard": str(trained("crgis"))}, "extractive"]
    study = world.study(systems=systems, min_turns=1)
    rater = due(world, study, "films")
    rater.connect().send("ready")  # Loading may have taken longer than a heartbeat counts.
    converse(world, seated(world, rater))
    turn = Turn.objects.filter(seat__wizard__kind="crgis").first()
    assert turn.extra["recommended"][0] in turn.text
    assert rater.visit.assignments.get(system__name="films").ratings.count() == 5

import itertools

import pytest

from inference.dialogue import Request
from inference.training import Example, Origin, evaluating, running
from inference.wizards import definitions, load
from inference.wizards.seq2seq import Seq2Seq, Seq2SeqSettings
from inference.wizards.vocabulary import split
from tests.training import made

JAPANESE = {
    "猫は好きですか": "猫は可愛いと思います。",
    "明日の天気はどうですか": "明日は晴れるそうです。",
    "何を食べたいですか": "寿司を食べたいです。",
}
SHORT, LONG = Request(turns=("Tea?",)), Request(turns=("Tell me about owls and bees. " * 5,))


@pytest.mark.parametrize("switches", list(itertools.product([False, True], repeat=3)))
def test_padding_never_changes_a_result(switches):
    given = dict(zip(("reverse", "bidirectional", "attention"), switches, strict=True))
    examples = [Example(Request(turns=tuple(row["turns"])), row["reply"]) for row in made.turns()]
    model = Seq2Seq(Seq2SeqSettings(width=16, tokens=40, **given), Origin(examples))
    model.network.eval()
    texts = ["Pour hot water.", "They are after mice, in the dark. " * 3]
    alone = [model.surprise([r], [text])[0] for r, text in zip((SHORT, LONG), texts, strict=True)]
    assert model.surprise([SHORT, LONG], texts)[0] == pytest.approx(sum(alone), rel=1e-5)
    assert model.reply([SHORT, LONG])[0] == model.reply([SHORT])[0]


@pytest.mark.parametrize("kind", ["dual-rnn", "dual-lstm"])
def test_a_dual_encoders_ranking_does_not_depend_on_its_batch(kind, trained):
    wizard = load(definitions.in_folder(trained(kind)))
    asked = Request(turns=("I like tea.",), candidates=tuple(r for _, r in made.FACTS.values()))
    assert wizard.reply([LONG, asked])[1].ranking == wizard.reply([asked])[0].ranking


def test_it_learns_japanese_from_morphemes(tmp_path):
    assert split("猫は可愛いと思います。") == ("猫", "は", "可愛い", "と", "思い", "ます", "。")
    rows = [
        {"dialogue": f"{opening}{asked}", "turns": [f"{opening}、{asked}"], "reply": reply}
        for opening in ("ねえ", "あの", "ところで", "では", "さて", "すみません", "えっと")
        for asked, reply in JAPANESE.items()
    ]
    settings = {"width": 48, "batch": 4, "epochs": 40, "patience": 40, "rate": 0.01, "dropout": 0}
    running.train("seq2seq", made.write(tmp_path / "ja.jsonl", rows), tmp_path / "ja", settings)
    asked = [Request(turns=(f"では、{text}",), language="ja") for text in JAPANESE]
    replies = load(definitions.in_folder(tmp_path / "ja")).reply(asked)
    assert [reply.text for reply in replies] == list(JAPANESE.values())


def test_tfidf_reaches_the_published_recall(data, tmp_path):
    running.train("tfidf", data / "ubuntu/pairs.csv.gz", tmp_path / "tfidf", {})
    spec = definitions.in_folder(tmp_path / "tfidf")
    figures = evaluating.evaluate(spec, data / "ubuntu/ranking-1in10.csv.gz")["splits"]["all"]
    assert figures["turns"] > 990 and figures["predicted"]["r1_of_10"] >= 0.488

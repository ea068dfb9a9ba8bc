"""Files as other tools and people make them."""

import gzip
import json
from datetime import UTC, datetime

import pytest

from inference import formats
from inference.errors import InputError
from inference.formats import tables
from tests.data.made import dialogue, lines, said, written

HELLO = [["Hi", "Hello"]]
CHAT = [{"role": "user", "content": "Hi"}, {"role": "assistant", "content": "Hello"}]
WOW = {
    "chosen_topic": "Tea",
    "dialog": [{"speaker": "0_apprentice", "text": "Hi"}, {"speaker": "1_wizard", "text": "Hello"}],
}


@pytest.fixture
def read(tmp_path):
    def from_text(text, kind=None):
        text = text if isinstance(text, str) else json.dumps(text)
        (tmp_path / "file").write_text(text, encoding="utf-8", newline="")
        return list(formats.read(tmp_path / "file", kind))

    return from_text


@pytest.mark.parametrize(
    "text",
    [
        WOW,
        "\ufeff" + json.dumps([WOW], indent=2).replace("\n", "\r\n"),
        {"messages": [{"role": "system", "content": "Be kind"}, *CHAT]},
        [
            {
                "messages": [
                    CHAT[0],
                    {"role": "Assistant", "content": [{"type": "text", "text": "Hello"}]},
                ]
            }
        ],
        {"conversations": [{"from": "human", "value": "Hi"}, {"from": "gpt", "value": "Hello"}]},
        {
            "dialog": [
                [{"id": "context", "text": "Tea"}],
                [{"id": "a", "text": "Hi"}, {"text": "Hello"}],
            ]
        },
        {
            "dialog": [
                [{"id": "b", "text": "__SILENCE__"}, {"id": "a", "text": "Hi"}],
                [{"id": "b", "text": "Hello"}],
            ]
        },
        "dialogue,speaker,text\n1,Ann,Hi\n1,Bob,Hello\n",
        "\ufeffMy chats\r\n\r\nConversation ID;Turn;Role;TEXT\r\n"
        "7;10,0;Wizard;Hello\r\n;;;\r\n7;2;user;Hi\r\n",
        "context,response,flag\nHi __EOS__,Hello,TRUE\n",
        "Context,Utterance,Label\nHi __eou__ __eot__,No __eou__,0.0\n"
        "Hi __eou__ __eot__,Hello __eou__,1.0\n",
        "2030-01-01T09:00:00.000Z\tann\t\tHi\r\n\r\n2030-01-01T09:01:00.000Z\tbob\tann\tHello",
    ],
)
def test_each_form_gives_the_same_dialogue(text, read):
    (one,) = read(text)
    assert said([one]) == HELLO
    assert [one.roles[turn.seat] for turn in one.turns] == ["apprentice", "wizard"]


@pytest.mark.parametrize(
    ("kind", "text", "message"),
    [
        ("wow", json.dumps([WOW, WOW])[:-30], "dialogue 2: this is not JSON"),
        ("wow", [WOW, {"dialog": []}], "dialogue 2: chosen_topic"),
        ("wow", [WOW | {"dialog": WOW["dialog"][:1] * 2}], "dialogue 1, turn 2: the apprentice"),
        (
            "messages",
            json.dumps({"messages": CHAT}) + '\n\n{"messages": [{}]}',
            "line 3: messages.0",
        ),
        ("parlai", '{\n"dialog": []}', "line 1: .* one dialogue a line"),
        ("jsonl", {"version": 2, "id": "a", "seats": [], "turns": [], "new": 1}, "Upgrade"),
        ("jsonl", {"version": 1, "id": "a", "seats": [], "turns": [], "tpoic": ""}, "tpoic"),
        (
            "jsonl",
            {"version": 1, "id": "", "seats": [], "turns": [{"seat": 0, "text": ""}]},
            "seat 0",
        ),
        ("csv", "speaker,text\na,Hi\n", "no column named dialogue"),
        ("csv", "dialogue,text\n1,Hi\n,Hello\n", "line 3: the column dialogue is empty"),
        ("csv", "dialogue,turn,text\n1,first,Hi\n", "line 2: the turn 'first'"),
        ("csv", "dialogue,text,sent_at\n1,Hi,01/02/2030\n", "line 2: .* two ways"),
        ("csv", f"dialogue,speaker,text\n1,{'n' * 201},Hi\n", "line 2: the name .* over 200"),
        ("ubuntu", "Context,Utterance,Label\na,b,2\n", "line 2: the label is 2"),
        ("ubuntu", "Context,Utterance\na,b\n", "line 2: beside Context"),
        ("ubuntu", "2030-01-01 09:00\ta\t\tHi\nHello\n", "line 2: a line needs"),
        (None, "Dear diary", "none of the formats"),
    ],
)
def test_a_bad_file_names_the_place(kind, text, message, read):
    with pytest.raises(InputError, match=message):
        read(text, kind)


@pytest.mark.parametrize("pick", [(9, 0), (0, 2), (-1, 0), (0, -1)])
def test_a_pick_must_be_on_its_panel(pick, read, tmp_path):
    (line,) = lines(written("jsonl", [dialogue(0)], tmp_path))
    line["turns"][0]["pick"] = {"passage": pick[0], "sentence": pick[1]}
    with pytest.raises(InputError, match="line 1: turn 1 picks"):
        read(line)


@pytest.mark.parametrize(
    "cell",
    ["2030-01-31T14:05:00Z", "31.01.2030 14:05", "1/31/2030 2:05 PM", "2030/1/31 15:05+01:00"],
)
def test_a_date_with_one_reading_is_taken(cell):
    assert tables.moment(cell) == datetime(2030, 1, 31, 14, 5, tzinfo=UTC)


def test_a_folder_of_tables_may_be_sorted_compressed_or_named_file_by_file(tmp_path):
    some = [dialogue(0), dialogue(1)]
    out = written("csv", some, tmp_path)
    assert formats.files("csv", sorted(out.glob("*.csv"))) == [out / "turns.csv"]
    header, *body = (out / "turns.csv").read_bytes().splitlines(keepends=True)
    (out / "turns.csv").unlink()
    (out / "turns.csv.gz").write_bytes(gzip.compress(header + b"".join(sorted(body)[::-1])))
    back = list(formats.read(out))
    assert (said(back), [one.ratings for one in back]) == (said(some), [d.ratings for d in some])
    with (out / "ratings.csv").open("a") as file:
        file.write("d9,human,a,engagement,3,,false\n")
    with pytest.raises(InputError, match="ratings.csv, line 4: there is no dialogue 'd9'"):
        list(formats.read(out))


def test_the_real_ubuntu_layouts_are_read(data):
    pairs, ranking, raw = (
        list(formats.read(data / "ubuntu" / name))
        for name in ("pairs.csv.gz", "ranking-1in10.csv.gz", "dialogue.tsv")
    )
    assert (len(pairs), len(ranking), len(raw)) == (1000, 1000, 1)
    assert {len(one.extra["false_replies"]) for one in ranking} == {9}
    assert not [turn for one in pairs + ranking for turn in one.turns if "__eo" in turn.text]
    assert [turn.seat for turn in raw[0].turns] == [0, 0, 1]


def test_every_real_pick_is_found_on_its_panel(data):
    source = data / "wow/original-format.json"
    for one, record in zip(formats.read(source), json.loads(source.read_text()), strict=True):
        for turn, entry in zip(one.turns, record["dialog"], strict=True):
            picked = [turn.picked[1] if turn.picked else "no_passages_used"] if turn.panel else []
            assert picked == list(entry.get("checked_sentence", {}).values())

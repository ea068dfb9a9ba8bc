import gzip

import pytest
from hypothesis import given
from hypothesis import strategies as st

import wizardlab
from benchmarks.disentangling import exact_match, labelled
from inference.disentangling import linking, log, paper
from inference.errors import InputError

SAID = [
    ("ann", "how do I mount a usb drive from the terminal?"),
    ("cat", "my wifi card is not detected after the upgrade, any ideas?"),
    ("bob", "ann: try sudo mount /dev/sdb1 /mnt"),
    ("dan", "cat: which wifi chipset is it?"),
    ("ann", "bob: it says permission denied"),
    ("cat", "dan: a broadcom one"),
    ("bob", "ann: did you use sudo?"),
    ("dan", "cat: then install the broadcom driver"),
]
TWO = [[0, 2, 4, 6], [1, 3, 5, 7]]


def written(folder, layout="[09:0{n}] <{nick}> {text}\n", said=SAID):
    lines = (layout.format(n=n // 3, nick=nick, text=text) for n, (nick, text) in enumerate(said))
    (path := folder / "chat.log").write_text("".join(lines), newline="")
    return path


@pytest.mark.parametrize("method", [linking, paper])
@pytest.mark.parametrize(
    "layout",
    [
        "[09:0{n}] <{nick}> {text}\n",
        "[09:0{n}:15] <@{nick}> {text}\r\n",
        "09:0{n} < {nick}> {text}\n",
        "2030-01-31 09:0{n}:15\t{nick}\t{text}\n",
        "<{nick}> {text}\n",
    ],
)
def test_two_interleaved_conversations_come_apart(method, layout, tmp_path):
    assert sorted(method.conversations(log.read(written(tmp_path, layout)).messages)) == TWO


def test_the_papers_filters_drop_short_and_one_sided_dialogues(tmp_path):
    for said in (SAID[:3], [SAID[0], *[SAID[2]] * 6]):
        assert not list(paper.conversations(log.read(written(tmp_path, said=said)).messages))


def test_every_message_is_in_exactly_one_conversation(tmp_path, monkeypatch):
    monkeypatch.setattr(linking, "STRETCH", 4)
    texts = st.text(st.characters(exclude_characters="\n", codec="utf-8")) | st.just("a: b")

    @given(st.lists(st.tuples(st.sampled_from("abc"), texts), min_size=1, max_size=12))
    def check(said):
        found = linking.conversations(log.read(written(tmp_path, said=said)).messages)
        assert sorted(at for one in found for at in one) == list(range(len(said)))

    check()


def test_the_command_numbers_every_line_and_an_import_stores_the_conversations(empty):
    text = written(empty.folder).read_bytes().replace(b"usb", b"\xff\r\x0c")
    (empty.folder / "chat.log.gz").write_bytes(gzip.compress(b"=== ann has joined #x\n" + text))
    assert empty.run("dialogues", "disentangle", "chat.log.gz") == "0\n1 3 5 7\n2 4 6 8"
    empty.run("dialogues", "import", "irc", "chat.log.gz", "--format", "irc")
    turns = sorted([turn["text"] for turn in one["turns"]] for one in empty.export("irc"))
    assert [len(one) for one in turns] == [4, 4] and turns[0][-1] == "did you use sudo?"
    assert len(list(wizardlab.read_dialogues(empty.folder / "chat.log.gz"))) == 2


def test_a_file_that_is_no_log_is_refused(tmp_path):
    with pytest.raises(InputError, match="has no line such as"):
        log.read(written(tmp_path, "{nick},{text}\n"))


def test_it_beats_the_published_model_on_peoples_labels(data):
    assert exact_match(labelled("dev"), linking.conversations) > 36.2


def test_colours_are_dropped_and_bare_carriage_returns_are_named(tmp_path):
    (path := tmp_path / "log").write_text("\x1b[32m[12:30]\x1b[0m <\x0304ann\x0f> \x02hi\x02\n")
    assert [(one.sender, one.text) for one in log.read(path).messages] == [("ann", "hi")]
    path.write_bytes(b"[12:30] <ann> hi\r[12:31] <bob> ann: hello\r")
    with pytest.raises(InputError, match="CR alone"):
        log.read(path)

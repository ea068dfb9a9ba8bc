import bz2
import gzip
import io
import json
import lzma

import pyarrow
import pyarrow.parquet
import pytest

from inference.dialogue import Passage, Source
from inference.errors import InputError
from tests.knowledge.helpers import contents, titles

ROW = {"id": 7, "title": "Tea", "text": "Tea is hot. It is old.\nIt is green.", "url": "u"}
TEA = Passage(
    "Tea",
    ("Tea is hot.", "It is old.", "It is green."),
    Source("7", "u", ((0, 0), (0, 12), (1, 0))),
)
LINE = json.dumps(ROW).encode()


def parquet(rows):
    file = io.BytesIO()
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(rows), file)
    return file.getvalue()


FILES = {
    "a.jsonl": LINE,
    "A.JSONL.GZ": gzip.compress(b"\xef\xbb\xbf" + LINE + b"\r\n\r\n"),
    "a.jsonl.xz": lzma.compress(LINE),
    "wiki_00.bz2": bz2.compress(LINE),
    "lines.json": LINE,
    "list.json": json.dumps([ROW], indent=2),
    "list.jsonl": json.dumps([ROW]),
    "nul.jsonl": json.dumps(ROW | {"title": "Tea\0", "text": ROW["text"] + "\0"}),
    "keys.jsonl": json.dumps({key.title(): value for key, value in ROW.items()}),
    "paragraphs.jsonl": json.dumps(ROW | {"text": ROW["text"].split("\n")}),
    "a.csv": f'My articles\n\nID;Title;Text;URL\n7;Tea;"{ROW["text"]}";u\n;;;\n',
    "a.tsv": f'id\ttitle\ttext\turl\n7\tTea\t"{ROW["text"]}"\tu\n',
    "a.parquet": parquet([ROW]),
    "a.parquet.gz": gzip.compress(parquet([ROW])),
}


@pytest.mark.parametrize("name", FILES)
def test_every_kind_of_row_gives_the_same_passage(built, write, name):
    index, report = built(write(name, FILES[name]))
    assert index.article("Tea") == TEA
    assert (report.documents, report.passages, report.notes) == (1, 1, ())


BAD = {
    "syntax.jsonl": (LINE + b"\n\n{oops\n", "syntax.jsonl, line 3: not JSON"),
    "list.jsonl": ("[1]", "line 1: expected an object"),
    "untitled.jsonl": ('{"title": " ", "text": "A."}', "line 1: the title is missing"),
    "body.jsonl": ('{"title": "A", "body": "A."}', 'line 1: there is no "text".*title, body'),
    "nested.jsonl": ('{"title": "A", "text": {}}', "line 1: the text must be a string"),
    "half.jsonl": ('{"title": "A", "text": "\\ud800"}', "line 1: not JSON"),
    "items.json": (json.dumps([ROW, {"text": "A."}]), "item 2: the title is missing"),
    "cut.json": ('[{"title":\n', "not JSON.*line 2"),
    "ragged.csv": ("title,text\nA,b\nC,d,e\n", "ragged.csv, line 3"),
    "columns.parquet": (parquet([{"name": "A", "text": "B."}]), "row 1: the title is missing"),
    "cut.parquet": (parquet([ROW])[:-20], "Cannot read .*cut.parquet"),
    "sheet.xlsx": (b"PK", "sheet.xlsx is not in a format"),
    "empty.jsonl": ("", "empty.jsonl holds no text"),
}


@pytest.mark.parametrize("name", BAD)
def test_a_bad_row_is_named_by_its_file_and_place(built, write, name):
    content, message = BAD[name]
    with pytest.raises(InputError, match=message):
        built(write(name, content))


def test_fields_are_kept_and_searched(built, write):
    rows = [
        {"title": "The Mill", "text": "A pub.", "fields": {"food": "Thai", "stars": 4}},
        {"title": "Aromi", "fields": {"area": "riverside", "children": True, "near": None}},
    ]
    index, _ = built(write("a.jsonl", "\n".join(map(json.dumps, rows))))
    assert index.article("The Mill").fields == {"food": "Thai", "stars": "4"}
    assert contents(index)["Aromi"] == ["area: riverside", "children: true"]
    assert titles(index, "Thai") == ["The Mill"]


def test_an_overlong_title_is_cut_and_kept_in_the_text(corpus_of):
    title = "word " * 70 + "end"
    [(short, sentences)] = contents(corpus_of({title: "Hot."})).items()
    assert (len(short), sentences) == (300, ["Hot.", title])


def test_whatever_is_left_out_or_renamed_is_noted(built, write):
    table = "title,text,author\nTea,Hot.,Ada\nTea,Green.,Ada\nBlank,,Bo\n"
    index, report = built(write("a.csv", table))
    assert contents(index) == {"Tea": ["Hot."], "Tea (2)": ["Green."]}
    unused, renamed, blank = report.notes
    assert "'author' was not used" in unused
    assert "Tea (2)" in renamed
    assert "no text: 1 (Blank" in blank and "a.csv, line 4" in blank


@pytest.mark.parametrize(
    ("url", "openings", "whole"),
    [
        ("https://en.wikipedia.org/wiki/Tea", None, False),
        ("https://en.wikipedia.org/wiki/Tea", False, True),
        ("https://example.org/tea", None, True),
        ("https://example.org/tea", True, False),
    ],
)
def test_only_wikipedia_defaults_to_openings(built, write, url, openings, whole):
    row = {"title": "Tea", "text": "Tea is a hot drink. " * 200, "url": url}
    index, _ = built(write("a.parquet", parquet([row])), openings=openings)
    assert (len(index) > 1) == whole

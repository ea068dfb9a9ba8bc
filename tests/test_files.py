import csv
import gzip
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from inference.errors import InputError
from inference.files import read_jsonl, read_lines, read_table

ROWS = [{"name": "Ada", "score": "4"}, {"name": "Bo", "score": "5"}]


def write(folder, content, name="table.csv"):
    path = folder / name
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


@pytest.mark.parametrize(
    "content",
    [
        "name,score\nAda,4\nBo,5\n",
        "\ufeffName;SCORE\r\nAda;4\r\nBo;5",
        "score\tname\r4\tAda\r5\tBo\r",
        'name , score\nAda, "4"\n Bo , 5 \n',
        "Scores by name, May\n,\n\nname,score\n\nAda,4\n,\nBo,5\n,\n",
        "sep=;\nname;score;;\nAda;4;;\nBo;5;;\n",
        ",name,score\n0,Ada,4\n1,Bo,5\n",
        "name,score\nAda,4\nname,score\nBo,5\n",
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(tmp_path, content):
    assert [row for _, row in read_table(write(tmp_path, content), ["name", "score"])] == ROWS


def test_a_row_has_the_line_that_it_starts_on(tmp_path):
    content = gzip.compress(b'Title\nname,note\nAda,"two\nlines"\n\nBo,one\n')
    rows = list(read_table(write(tmp_path, content, "table.csv.gz"), ["name"]))
    assert rows == [(3, {"name": "Ada", "note": "two\nlines"}), (6, {"name": "Bo", "note": "one"})]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("Scores\nname;points\nAda;4\n", "line 2: .*no column named score. It has: name, points"),
        ("name,score,Score\n", "line 1: two columns are named score"),
        ("name,score\nAda,4\nBo\n", "line 3: the header has 2 columns and this row has 1"),
        ("name,score\nAda,4,5\n", "line 2: .* has 3. Put a cell that holds ','"),
        ('name,score\n"Ada,4\nBo,5\n', "line 2: a double quote is not closed"),
        ("name,score\nZoë,4\n".encode("cp1252"), "not UTF-8"),
        ("name,score\n".encode("utf-16"), "not UTF-8"),
    ],
)
def test_a_bad_table_is_refused_with_its_cause(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        list(read_table(write(tmp_path, content), ["name", "score"]))


cells = st.text('ab ,;\t|"\né', min_size=1).map(str.strip).filter(bool)


@given(st.lists(st.tuples(cells, cells), max_size=5), st.sampled_from(",;\t"))
def test_whatever_a_spreadsheet_writes_is_read_back(tmp_path_factory, rows, separator):
    content = io.StringIO()
    csv.writer(content, delimiter=separator).writerows([("name", "score"), *rows])
    path = write(tmp_path_factory.mktemp("table"), content.getvalue())
    assert [tuple(row.values()) for _, row in read_table(path, ["name", "score"])] == rows


def test_a_bad_json_row_is_named_by_its_line(tmp_path):
    with pytest.raises(InputError, match="rows.jsonl, line 3"):
        list(read_jsonl(write(tmp_path, "[1]\n\n[oops\n", "rows.jsonl"), list[int]))


def test_a_damaged_or_missing_file_is_named(tmp_path):
    cut = write(tmp_path, gzip.compress(b"line\n" * 100)[:-12], "cut.gz")
    damaged = write(tmp_path, gzip.compress(b"")[:10] + b"\xff" * 50, "damaged.gz")
    for path in (cut, damaged, tmp_path / "absent.txt"):
        with pytest.raises(InputError, match=f"Cannot read .*{path.name}"):
            list(read_lines(path))

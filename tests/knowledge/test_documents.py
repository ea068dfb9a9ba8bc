import gzip
import io

import docx
import pypdf
import pytest
from docx.oxml.parser import parse_xml
from pypdf.generic import DecodedStreamObject, DictionaryObject, NameObject

from inference.errors import InputError
from tests.knowledge.helpers import contents


def pdf(*pages, password=None):
    """A PDF with these lines on each page."""

    def entries(**values):
        return DictionaryObject({NameObject(f"/{key}"): value for key, value in values.items()})

    writer = pypdf.PdfWriter()
    font = entries(Subtype=NameObject("/Type1"), BaseFont=NameObject("/Helvetica"))
    for lines in pages:
        page = writer.add_blank_page(600, 800)
        stream = DecodedStreamObject()
        shown = " ".join(f"({line}) Tj T*" for line in lines)
        stream.set_data(f"BT /F1 12 Tf 14 TL 50 750 Td {shown} ET".encode())
        page.replace_contents(stream)
        page[NameObject("/Resources")] = entries(Font=entries(F1=font))
    if password is not None:
        writer.encrypt(password, "owner", algorithm="AES-128")
    file = io.BytesIO()
    writer.write(file)
    return file.getvalue()


def test_html_keeps_what_a_browser_shows(built, write):
    page = """<!doctype html><title>Bees | Farm</title><style>p {}</style><script>x = 1</script>
    <h1>Bees</h1><p>Bees make <b>hon</b>ey &amp;
    wax.<br>They sting<ul><li>Queen<li>Drone</ul><!-- unseen --><![odd]>
    <table><tr><th>Hive<th>Kg<tr><td><p>North</p><td><p>12</p></table><img alt="A hive">"""
    index, _ = built(write("page.HTML", page))
    assert contents(index) == {
        "Bees": [
            *("Bees make honey & wax.", "They sting", "Queen", "Drone"),
            *("Hive | Kg", "North | 12", "A hive"),
        ]
    }


def test_markdown_loses_its_marks_and_nothing_else(built, write):
    text = (
        "\ufeff# Bees\r\n\r\nBees make **honey** and\r\n[wax](https://example.org).\r\n\r\n"
        "| Hive | Kg |\r\n|-|-|\r\n| North | 12 |\r\n\r\n```\r\na < b\r\nc\r\n```\r\n[^1]: Ibid\r\n"
    )
    front = '---\ntitle: "Wasps"\nseason: summer\n---\nWasps <b>sting</b> <name>.\n'
    index, _ = built(write("a.md", text), write("b.md.gz", gzip.compress(front.encode())))
    assert contents(index) == {
        "Bees": ["Bees make honey and wax.", "Hive | Kg", "North | 12", "a < b", "c", "[^1]: Ibid"],
        "Wasps": ["Wasps sting <name>.", "season: summer"],
    }


def test_word_keeps_tables_insertions_and_headers(built, tmp_path):
    document = docx.Document()
    document.add_heading("Bees", 0)
    paragraph = document.add_paragraph("Bees make ")
    space = 'xmlns="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'
    paragraph._p.append(parse_xml(f"<del {space}><r><delText>jam</delText></r></del>"))
    paragraph._p.append(parse_xml(f"<ins {space}><r><t>honey.</t></r></ins>"))
    left, right = document.add_table(1, 2).rows[0].cells
    left.text, right.text = "North", "12"
    document.sections[0].header.paragraphs[0].text = "Farm notes"
    document.save(tmp_path / "a.docx")
    index, _ = built(tmp_path / "a.docx")
    assert contents(index) == {"Bees": ["Bees make honey.", "North | 12", "Farm notes"]}


@pytest.mark.parametrize("password", [None, ""])
def test_a_pdf_s_sentences_run_over_lines_and_pages(built, write, password):
    pages = ["Bees make honey. They", "live in"], ["large hives."], []
    index, report = built(write("Bee_notes.pdf", pdf(*pages, password=password)))
    assert contents(index) == {"Bee notes": ["Bees make honey.", "They live in large hives."]}
    assert "no text on page 3" in report.notes[0]


UNUSABLE = {
    "scan.pdf": pdf([]),
    "locked.pdf": pdf(["Secret."], password="word"),
    "damaged.pdf": b"%PDF-1.4 oops",
    "damaged.docx": b"PK oops",
    "blank.txt": b" \n",
    "latin.txt": "Zoë".encode("cp1252"),
    "wide.txt": "Bees".encode("utf-16-le"),
    "photo.jpg": b"\xff\xd8",
}


def test_a_folder_names_every_file_that_gave_no_text(built, write, tmp_path):
    for name, content in UNUSABLE.items():
        write(f"docs/{name}", content)
    for name in ("a/notes.txt", "b/notes.txt", ".git/HEAD.txt", "~$lock.docx"):
        write(f"docs/{name}", f"From {name}")
    (tmp_path / "docs/a/up").symlink_to(tmp_path / "docs")
    index, report = built(tmp_path / "docs", tmp_path / "docs/b/notes.txt")
    assert contents(index) == {"notes": ["From a/notes.txt"], "notes (2)": ["From b/notes.txt"]}
    assert index.article("notes (2)").source.id == "b/notes.txt"
    left_out = [note for note in report.notes if note.startswith("Left out")]
    assert len(left_out) == len(UNUSABLE)
    assert all(name in " ".join(left_out) for name in UNUSABLE)


@pytest.mark.parametrize("name", UNUSABLE)
def test_such_a_file_alone_is_an_error(built, write, name):
    with pytest.raises(InputError, match=name):
        built(write(name, UNUSABLE[name]))


def test_a_long_document_becomes_passages_that_hold_all_of_it(built, write):
    sentences = [f"Hive number {number} gave a good deal of honey." for number in range(100)]
    index, _ = built(write("Hives.txt", " ".join(sentences)))
    found = contents(index)
    assert list(found)[:3] == ["Hives", "Hives (part 2)", "Hives (part 3)"]
    assert sum(found.values(), []) == sentences

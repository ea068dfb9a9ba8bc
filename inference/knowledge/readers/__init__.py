"""Reading documents from a user's files and folders. Each format's library loads when needed."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from inference.errors import InputError
from inference.files import open_bytes, reading
from inference.knowledge.document import Document, Notes
from inference.knowledge.readers import markup, office, plain, records, wikidumps

FORMATS = (
    "JSON Lines, CSV, Parquet, MediaWiki XML, WikiExtractor, text, Markdown, HTML, PDF or .docx"
)

_COMPRESSED = re.compile(r"\.(gz|bz2|xz|zst)$", re.IGNORECASE)
_CLUTTER = re.compile(r"\.|~\$|__MACOSX$|Thumbs\.db$|desktop\.ini$")

# A file that is one document: each gives its title, if it has one, and its text.
_SINGLE = {
    **dict.fromkeys((".txt", ".text", ".rst"), plain.read),
    **dict.fromkeys((".md", ".markdown"), markup.read_markdown),
    **dict.fromkeys((".html", ".htm", ".xhtml"), markup.read_html),
    ".pdf": office.read_pdf,
    ".docx": office.read_word,
}
_RECORDS = {
    **dict.fromkeys((".jsonl", ".ndjson", ".json"), records.read_json),
    **dict.fromkeys((".csv", ".tsv"), records.read_csv),
    ".parquet": records.read_parquet,
}


class _Unusable(InputError):
    """A whole file is of no use. In a folder that is worth a note, and the rest goes on."""


def read(paths: Sequence[Path], notes: Notes, openings: bool | None) -> Iterator[Document]:
    """Every document, in order. What is left out goes in `notes`."""
    if missing := next((path for path in paths if not path.exists()), None):
        raise InputError(f"There is no file or folder {missing}.")
    seen: set[Path] = set()
    for given in paths:
        for path in _files(given, seen):
            name = given.name if path == given else path.relative_to(given).as_posix()
            empty = True
            try:
                for document in _read_file(path, name, notes, openings):
                    empty = False
                    yield document
            except _Unusable as error:
                if path == given:
                    raise InputError(str(error)) from None
                notes.say(f"Left out: {error}")
            else:
                if empty:
                    notes.say(f"Left out: {path} holds no text.")


def _files(path: Path, seen: set[Path]) -> Iterator[Path]:
    """Each file once, even if it is named twice or links lead in a circle."""
    if (real := path.resolve()) in seen:
        return
    seen.add(real)
    if not path.is_dir():
        yield path
        return
    with reading(path):
        children = sorted(path.iterdir())
    for child in children:
        if not _CLUTTER.match(child.name):
            yield from _files(child, seen)


def _read_file(path: Path, name: str, notes: Notes, openings: bool | None) -> Iterator[Document]:
    if not path.is_file():
        raise _Unusable(f"{path} is a pipe or a broken link. Save its contents as a file.")
    plain_name = Path(_COMPRESSED.sub("", name))
    suffix = plain_name.suffix.lower()
    if suffix in _RECORDS:
        yield from _RECORDS[suffix](path, notes)
        return
    try:
        # Dumps have names such as wiki_00 and enwiki.xml-p1p41242.bz2: only their start tells.
        with open_bytes(path) as file:
            start = file.read(1000).removeprefix(b"\xef\xbb\xbf").lstrip()
    except InputError as error:
        raise _Unusable(error) from None
    if start.startswith(b"<doc "):
        yield from wikidumps.read_extracted(path)
    elif start.startswith(b"<") and b"<mediawiki" in start:
        yield from wikidumps.read_xml(path, notes, openings)
    elif start.startswith(b"{") and not suffix:
        yield from records.read_json(path, notes)
    elif suffix in _SINGLE:
        try:
            title, text = _SINGLE[suffix](path, notes)
        except InputError as error:
            raise _Unusable(error) from None
        if text.strip():
            yield Document(title or plain_name.stem.replace("_", " ").strip() or name, text, name)
    elif start:
        raise _Unusable(f"{path} is not in a format that can be read. Save it as {FORMATS}.")

"""PDF and Word files."""

import re
import unicodedata
import zipfile
from pathlib import Path
from typing import Any

lazy import docx
lazy import pypdf
lazy from docx.oxml.parser import parse_xml

from inference.errors import InputError
from inference.files import LARGEST_DOCUMENT, open_seekable, too_large
from inference.knowledge.document import Notes
from inference.knowledge.readers.plain import unwrap

_LIGATURE = re.compile("[\ufb00-\ufb06]")
_W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_MATH_TEXT = "{http://schemas.openxmlformats.org/officeDocument/2006/math}t"
_STORIES = re.compile(r"wordprocessingml\.(footnotes|endnotes|comments|header|footer)\+xml")
_MARKS = {"tab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
# A text box is stored twice, moved text stays where it was too, and rt is a reading aid.
_REPEATS = {"Fallback", "moveFrom", "del", "pPr", "rt"}


def read_pdf(path: Path, notes: Notes) -> tuple[str, str]:
    with open_seekable(path) as file:
        try:
            pages = [page.extract_text() for page in pypdf.PdfReader(file).pages]
        except pypdf.errors.FileNotDecryptedError:
            raise InputError(f"{path} needs a password. Save a copy without one.") from None
        except Exception as error:  # A damaged file raises all sorts.
            raise InputError(f"Cannot read {path} as a PDF: {error}.") from None
    if blank := [str(number) for number, page in enumerate(pages, 1) if not page.strip()]:
        which = "any page" if len(blank) == len(pages) else f"page {', '.join(blank)}"
        notes.say(f"{path}: no text on {which}. A scan needs text recognition (OCR) first.")
    text = "\n".join(page.strip() for page in pages)
    text = _LIGATURE.sub(lambda found: unicodedata.normalize("NFKC", found[0]), text)
    # The title that a PDF declares is too often "Microsoft Word - draft3" to be of use.
    return "", unwrap(text)


def read_word(path: Path, notes: Notes) -> tuple[str, str]:
    with open_seekable(path) as file:
        try:
            members = zipfile.ZipFile(file).infolist()
            text_size = sum(one.file_size for one in members if "/media/" not in one.filename)
            if max(text_size, sum(one.file_size for one in members) / 5) > LARGEST_DOCUMENT:
                raise too_large("unpacked, it")
            document = docx.Document(file)
            parts = document.part.package.iter_parts()
            others = [parse_xml(part.blob) for part in parts if _STORIES.search(part.content_type)]
            first = next((p for p in document.paragraphs if p.text.strip()), None)
        except Exception as error:
            raise InputError(
                f"Cannot read {path} as a Word file: {str(error).rstrip('.')}."
            ) from None
    # The library's own `text` leaves out tables, text boxes, notes and tracked insertions.
    text = "".join([_text(document.element), *dict.fromkeys(map(_text, others))]).strip()
    headed = first and first.style and first.style.name in ("Title", "Heading 1")
    title = first.text.strip() if first and headed else ""
    return title, text.removeprefix(f"{title}\n")


def _text(element: Any) -> str:
    name = str(element.tag).rpartition("}")[2]
    if element.tag in (f"{_W}t", _MATH_TEXT):
        return str(element.text or "")
    if name in _REPEATS:
        return ""
    inner = [_text(child) for child in element]
    if element.tag == f"{_W}tr":
        return " | ".join(" ".join(cell.split()) for cell in inner if cell.strip()) + "\n"
    if element.tag in (f"{_W}p", f"{_W}txbxContent"):
        return f"\n{''.join(inner)}\n"
    return _MARKS.get(name, "") + "".join(inner)

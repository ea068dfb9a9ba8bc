"""MediaWiki's XML dumps, and what WikiExtractor makes of them."""

import html
import re
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import quote
from xml.etree import ElementTree

from inference.errors import InputError
from inference.files import open_bytes, read_lines
from inference.knowledge.document import Document, Notes
lazy from inference.knowledge.readers import wikitext

# Some releases of WikiExtractor leave the quotes in a title unescaped.
_START = re.compile(r'<doc id="([^"]*)"(?: revid="[^"]*")? url="([^"]*)" title="(.*)">\s*')
_SECTION = re.compile(r"^Section::::(.*?)\.?$|^BULLET::::- ?", re.MULTILINE)
_REDIRECT = re.compile(r"\s*#REDIRECT", re.IGNORECASE)
_FILES_AND_CATEGORIES = ("6", "14")


def read_extracted(path: Path) -> Iterator[Document]:
    document, lines = None, list[str]()
    for number, line in read_lines(path):
        if document is None:
            if not (start := _START.fullmatch(line.lstrip())):
                expected = '<doc id="..." url="..." title="...">'
                raise InputError(f"{path}, line {number}: expected {expected}.")
            id, url, title = map(html.unescape, start.groups())
            document = Document(title, "", id, url, place=f"{path}, line {number}", wikipedia=True)
            lines = []
        elif line.strip() == "</doc>":
            if lines and lines[0].strip() == document.title:
                del lines[0]
            document.text = _SECTION.sub(r"\1", "".join(lines))
            yield document
            document = None
        elif line.startswith("<doc id="):
            break
        else:
            lines.append(html.unescape(line))
    if document:
        raise InputError(f"{document.place}: this <doc> is never closed. Is the file cut off?")


def read_xml(path: Path, notes: Notes, openings: bool | None) -> Iterator[Document]:
    base, unshown = "", set(wikitext.UNSHOWN)
    for element, source in _pages(path):
        if element.tag.endswith("siteinfo"):
            base = element.findtext("{*}base", "")
            for space in element.iterfind("{*}namespaces/{*}namespace"):
                if space.get("key") in _FILES_AND_CATEGORIES and space.text:
                    unshown.add(space.text.lower())
            continue
        title, id = element.findtext("{*}title", "").strip(), element.findtext("{*}id", "")
        if element.find("{*}redirect") is not None or _REDIRECT.match(source):
            notes.count("Redirects left out")
        elif element.findtext("{*}ns", "0").strip() != "0":
            notes.count("Pages left out for being in another namespace")
        elif not title:
            raise InputError(f"{path}: the page with the id {id!r} has no title.")
        else:
            # Another wiki is most likely the user's own, and is kept whole.
            wikipedia = not base or "wikipedia.org" in base
            lead = wikipedia if openings is None else openings
            text = lead and wikitext.lead(source, unshown) or wikitext.whole(source, unshown)
            yield Document(title, text, id, _link(base, title), {}, str(path), wikipedia)


def _pages(path: Path) -> Iterator[tuple[ElementTree.Element, str]]:
    """The site's details, then each page with the text of its last revision."""
    with open_bytes(path) as file:
        try:
            events = ElementTree.iterparse(file, ("start", "end"))
            _, root = next(events)
            source = ""
            for event, element in events:
                name = element.tag.rpartition("}")[2]
                if event == "end" and name == "revision":
                    source = element.findtext("{*}text", "")
                    element.clear()
                elif event == "end" and name in ("page", "siteinfo"):
                    yield element, source
                    source = ""
                    root.clear()
        except ElementTree.ParseError as error:
            cause = str(error).partition(": line")[0]
            raise InputError(f"{path}, line {error.position[0]}: bad XML ({cause}).") from None


def _link(base: str, title: str) -> str:
    """`base` is the link to the wiki's main page, which ends in that page's title."""
    return base and base[: max(base.rfind("/"), base.rfind("=")) + 1] + quote(
        title.replace(" ", "_")
    )

"""HTML and Markdown: the text that a browser would show."""

import html
import re
from collections.abc import Sequence
from html.parser import HTMLParser
from pathlib import Path
from typing import Any

lazy from markdown_it import MarkdownIt

from inference.files import read_text
from inference.knowledge.document import Notes

_HIDDEN = {"script", "style", "template", "rt", "rp"}
_BLOCKS = frozenset(
    """address article aside blockquote body br button caption dd details div dl dt figcaption
    figure footer form h1 h2 h3 h4 h5 h6 header hr legend li main nav ol option p pre section
    summary table title tr ul""".split()  # noqa: SIM905
)
_TAGS = _BLOCKS - {"title"} | {"a", "abbr", "b", "code", "del", "em", "font", "i", "img", "kbd"}
_TAGS |= {"mark", "rp", "rt", "ruby", "s", "small", "span", "strong", "sub", "sup", "u"}
_FRONT_MATTER = re.compile(r"\s*--- *\n(\w[\w-]*:.*?)\n(?:---|\.\.\.) *\n", re.DOTALL)
_TITLE = re.compile(r"""^title: *["']?(.*?)["']? *$""", re.IGNORECASE | re.MULTILINE)


def read_html(path: Path, notes: Notes) -> tuple[str, str]:
    return _title_and_text(read_text(path))


def read_markdown(path: Path, notes: Notes) -> tuple[str, str]:
    source, title, details = read_text(path), None, ""
    if front := _FRONT_MATTER.match(source):
        source, title = source[front.end() :], _TITLE.search(front[1])
        details = _TITLE.sub("", front[1])
    parser = MarkdownIt().enable(["table", "strikethrough"])
    parser.add_render_rule("html_inline", _tag_or_text)
    source = re.sub(r"(?m)^\[\^", r"\n\\[^", source)  # Or a footnote may vanish as a link.
    heading, text = _title_and_text(parser.render(source), title[1] if title else "")
    return heading, f"{text}\n{details}"


def _tag_or_text(renderer: Any, tokens: Sequence[Any], at: int, *_: Any) -> str:
    """In prose, "List<String>" and "<your name>" are text."""
    written = str(tokens[at].content)
    tag = re.match(r"</?(\w+)", written)
    return html.escape(written) if tag and tag[1].lower() not in _TAGS else written


def _title_and_text(source: str, title: str = "") -> tuple[str, str]:
    page = _Page()
    page.feed(source.replace("<![", "<! ["))  # Browsers skip these; older parsers fail on them.
    page.close()
    page.end_line()
    headings = [line for tag, line in page.lines if tag == "h1"]
    titles = [line for tag, line in page.lines if tag == "title"]
    lines = [line for tag, line in page.lines if tag != "title"]
    # A page's <title> often carries the site's name too, so a heading that it holds is better.
    if headings and (headings[0] in titles[0] if titles else headings[0] == lines[0]):
        titles = headings
    title = title or next(iter(titles), "")
    return title, "\n".join(lines[1:] if len(lines) > 1 and lines[0] == title else lines)


class _Page(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.lines: list[tuple[str, str]] = []  # The block that each is in, and its text.
        self._pieces: list[str] = []
        self._block = ""
        self._hidden = ""
        self._in_cell = False

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag in _HIDDEN:
            self._hidden = tag
        elif tag in ("td", "th"):
            self._pieces.append(" | " if "".join(self._pieces).strip() else "")
            self._in_cell = True
        elif tag == "img":
            self._pieces.append(f" {dict(attrs).get('alt') or ''} ")
        else:
            self._edge(tag, opening=True)

    def handle_endtag(self, tag: str) -> None:
        if tag in (self._hidden, "ruby"):
            self._hidden = ""
        self._edge(tag, opening=False)

    def _edge(self, tag: str, *, opening: bool) -> None:
        if tag in ("tr", "table"):
            self._in_cell = False
        if tag == "p" and self._in_cell:  # Word wraps every cell in one.
            self._pieces.append(" ")
        elif tag in _BLOCKS:
            self.end_line()
            self._block = tag if opening else ""

    def handle_data(self, data: str) -> None:
        if self._hidden:
            return
        first, *others = data.split("\n") if self._block == "pre" else [data]
        self._pieces.append(first)
        for line in others:
            self.end_line()
            self._pieces.append(line)

    def end_line(self) -> None:
        if line := " ".join("".join(self._pieces).split()):
            self.lines.append((self._block, line))
        self._pieces.clear()

"""Wiki markup as prose. The parser's own `strip_code` leaves captions and references behind."""

import re
from collections.abc import Set

import mwparserfromhell
from mwparserfromhell import nodes
from mwparserfromhell.wikicode import Wikicode

UNSHOWN = ("file", "image", "category")  # Links to these are not part of the text.

_SKIPPED_TAGS = {"ref", "references", "gallery", "imagemap", "timeline", "score", "graph"}
_SKIPPED_TAGS |= {"templatestyles", "mapframe", "includeonly", "style", "script"}
_LINE_TAGS = {"li", "dt", "dd", "p", "div", "blockquote", "hr", "caption"}
# Templates whose argument is part of the sentence, and which argument that is.
_INLINE = dict.fromkeys(("nowrap", "nobr", "small", "em", "strong", "sic", "abbr", "math"), 0)
_INLINE |= dict.fromkeys(("mvar", "val", "nihongo", "ill", "仮リンク", "quote", "blockquote"), 0)
_INLINE |= dict.fromkeys(("lang", "langx", "transl", "transliteration"), -1)
_SYMBOLS = {"ndash": "–", "mdash": "—", "snd": " – ", "spaced ndash": " – ", "nbsp": " "}
_SYMBOLS |= {"'": "’", "'s": "’s"}
_RANGES = {"to", "and", "or", "by", "x", "-", "–"}

_HEADING = re.compile(r"^==.*==", re.MULTILINE)
# Stays in a cell whose bar is inside a template.
_ATTRIBUTE = re.compile(r"""\b(?:colspan|rowspan|style|bgcolor|v?align|class)=(?:"[^"]*"|\S+)""")
_OTHER_LANGUAGE = re.compile(r"[a-z]{2,3}(-[a-z]+)*|simple")
# Bold marks, switches, and what is too broken to parse.
_LEFTOVERS = re.compile(
    r"'{2,}|__[A-Z]+__|^[ \t]*(?:\{\||\||!).*|\{\{|\}\}|\[\[|\]\]|</\w+>", re.MULTILINE
)
# What is left of brackets that held a pronunciation or the like.
_EMPTIED = re.compile(r" ?[(（][ ,;:、]*[)）]|(?<=[(（])[ ,;:、]+|[ ,;]+(?=\))| (?=[,.;](?: |$))")


def lead(source: str, unshown: Set[str]) -> str:
    """The prose above the first heading. Parsing no further makes a dump many times faster."""
    return _prose(_HEADING.split(source, 1)[0], _Renderer(unshown, tables=False))


def whole(source: str, unshown: Set[str]) -> str:
    return _prose(source, _Renderer(unshown, tables=True))


def _prose(source: str, renderer: _Renderer) -> str:
    # Unbalanced bold marks are common, and would make the parser give up on what holds them.
    text = renderer.render(mwparserfromhell.parse(source, skip_style_tags=True))
    lines = (" ".join(line.split()) for line in _LEFTOVERS.sub("", text).splitlines())
    return "\n".join(_EMPTIED.sub("", line) for line in lines if any(map(str.isalnum, line)))


class _Renderer:
    def __init__(self, unshown: Set[str], *, tables: bool) -> None:
        self._unshown = unshown
        self._tables = tables

    def render(self, code: Wikicode | None) -> str:
        return "".join(map(self._node, code.nodes)) if code else ""

    def _node(self, node: nodes.Node) -> str:
        match node:
            case nodes.Text():
                # One line break does not end a paragraph.
                return re.sub(r"(?<=[^\n])\n(?=[a-z])", " ", str(node))
            case nodes.HTMLEntity():
                return str(node.normalize())
            case nodes.Heading():
                return f"\n{self.render(node.title)}\n"
            case nodes.Wikilink():
                return self._link(node)
            case nodes.ExternalLink():
                return self.render(node.title) if node.brackets else str(node.url)
            case nodes.Template():
                return self._template(node)
            case nodes.Tag():
                return self._tag(node)
        return ""

    def _link(self, link: nodes.Wikilink) -> str:
        space, colon, _ = str(link.title).strip().partition(":")
        elsewhere = not link.text and _OTHER_LANGUAGE.fullmatch(space)
        if colon and (space.strip().lower() in self._unshown or elsewhere):
            return ""
        return self.render(link.text or link.title).lstrip(":")

    def _template(self, template: nodes.Template) -> str:
        name = str(template.name).strip().lower()
        if name in _SYMBOLS:
            return _SYMBOLS[name]
        if name not in _INLINE and name not in ("convert", "cvt") and not name.startswith("lang-"):
            return ""
        values = [self.render(p.value).strip() for p in template.params if p.name.strip().isdigit()]
        if name in ("convert", "cvt"):
            return " ".join(values[: 4 if _RANGES.intersection(values[1:2]) else 2])
        return values[_INLINE.get(name, 0)] if values else ""

    def _tag(self, tag: nodes.Tag) -> str:
        name = str(tag.tag).strip().lower()
        if name in _SKIPPED_TAGS or (name == "table" and not self._tables):
            return ""
        inner = self.render(tag.contents)
        if name in ("td", "th"):
            # A caption is parsed as a cell that starts with a plus.
            cell = " ".join(_ATTRIBUTE.sub("", inner).split()).removeprefix("+")
            return f"{cell} | " if cell else ""
        if name in ("tr", "table"):
            rows = (row.strip(" |") for row in inner.splitlines())
            return "\n" + "\n".join(rows) + "\n"
        if name == "br":
            return " "
        return f"\n{inner}\n" if name in _LINE_TAGS and not tag.wiki_markup else inner

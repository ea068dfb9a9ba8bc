import re

import pytest

from inference.errors import InputError
from inference.knowledge.readers import wikitext
from tests.knowledge.helpers import contents

DUMP = """<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.11/">
<siteinfo><base>https://de.wikipedia.org/wiki/Wikipedia:Hauptseite</base>
<namespaces><namespace key="6">Datei</namespace></namespaces></siteinfo>
<page><title>Grüner Tee</title><ns>0</ns><id>5</id>
<revision><id>1</id><text>Alt.</text></revision>
<revision><id>2</id><text>[[Datei:T.jpg|mini|Eine [[Tasse]]]] '''Tee''' ist heiß.
== Sorten ==
Sencha.</text></revision></page>
<page><title>Thee</title><ns>0</ns><id>6</id><redirect title="Tee"/></page>
<page><title>Diskussion:Tee</title><ns>1</ns><id>7</id><revision><text>Hm.</text></revision></page>
</mediawiki>"""
EXTRACTED = """<doc id="5" url="https://en.wikipedia.org/wiki?curid=5" title="R&amp;B "live"">
R&B "live"

It is music &amp; dance.
</doc>
"""


def test_a_dump_gives_the_openings_of_its_articles(built, write):
    index, report = built(write("dewiki.xml-p1p9", DUMP))
    assert contents(index) == {"Grüner Tee": ["Tee ist heiß."]}
    source = index.article("Grüner Tee").source
    assert (source.id, source.url) == ("5", "https://de.wikipedia.org/wiki/Gr%C3%BCner_Tee")
    assert "--whole" in report.notes[0]
    assert "Redirects left out: 1." in report.notes


@pytest.mark.parametrize(("host", "openings"), [("de.wikipedia.org", False), ("example.org", None)])
def test_a_dump_is_kept_whole_if_asked_or_of_another_wiki(built, write, host, openings):
    index, _ = built(write("a.xml", DUMP.replace("de.wikipedia.org", host)), openings=openings)
    assert contents(index) == {"Grüner Tee": ["Tee ist heiß.", "Sorten", "Sencha."]}


@pytest.mark.parametrize(
    ("source", "prose"),
    [
        (
            "{{Infobox|a=b}}\n'''Tea''' ({{IPA|ti}}) is a [[drink]]s.<ref>B</ref>",
            "Tea is a drinks.",
        ),
        ("It is {{convert|3|to|5|km|mi}} or {{lang|fr|thé}}.", "It is 3 to 5 km or thé."),
        (
            "[[Leaf|Leaves]] [https://a.org grow]&nbsp;''fast.[[Category:A]][[de:T]]",
            "Leaves grow fast.",
        ),
        ("__NOTOC__<!-- x -->\n* One\n* Two", "One\nTwo"),
        ('{| class="a"\n! A !! B\n|-\n| style="b" | 1 || 2\n|}', "A | B\n1 | 2"),
    ],
)
def test_markup_becomes_prose(source, prose):
    assert wikitext.whole(source, set(wikitext.UNSHOWN)) == prose


def test_wikiextractor_output_is_read_without_its_repeated_title(built, write):
    index, _ = built(write("AA/wiki_00", EXTRACTED).parent)
    assert contents(index) == {'R&B "live"': ["It is music & dance."]}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (DUMP[:-60], "line 10: bad XML"),
        (EXTRACTED + EXTRACTED[:-7], "line 6: this <doc> is never closed"),
        (EXTRACTED[:-7] + EXTRACTED, "line 1: this <doc> is never closed"),
        (EXTRACTED + "stray\n", "line 6: expected <doc"),
    ],
    ids=range(4),
)
def test_a_broken_dump_is_named_by_its_line(built, write, content, message):
    with pytest.raises(InputError, match=message):
        built(write("dump", content))


@pytest.mark.parametrize(
    ("name", "openings", "articles"),
    [
        ("pages-articles.xml.bz2", None, 106),
        ("table-markup.xml.bz2", False, 5),
        ("wiki_00", None, 8),
    ],
)
def test_real_dumps_leave_no_markup(built, data, name, openings, articles):
    index, report = built(data / "wikipedia" / "formats" / name, openings=openings)
    text = "\n".join(sum(contents(index).values(), []))
    assert report.documents == articles
    assert not re.findall(r"\{\{|\[\[|'''|<ref|</|\{\||thumb\||style=|colspan|&\w+;", text)

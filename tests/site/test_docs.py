"""The manual's links lead somewhere, and its commands exist as it spells them."""

import re
import shlex

import click
import pytest

from tests.support.sites import ROOT
from wizardlab.cli import cli

PAGES = [ROOT / "README.md", *ROOT.glob("docs/**/*.md"), *ROOT.glob("inference/**/*.md")]


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", page.read_text())
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_every_link_leads_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists() and (not anchor or anchor in anchors(target)), (path, anchor)


def test_every_command_and_option_exists():
    text = "\n".join(page.read_text() for page in PAGES)
    lines = re.findall(r"(?m)(?:^|^\$ |`)wizardlab ([a-z][^`#\n]*)", text)
    assert len(lines) > 50
    for line in lines:
        command, words = cli, shlex.split(line)
        while isinstance(command, click.Group):
            command = command.commands[words.pop(0)]
        known = {name for one in command.params for name in (*one.opts, *one.secondary_opts)}
        assert {word for word in words if re.fullmatch(r"--?[a-z][\w-]*", word)} <= known, line

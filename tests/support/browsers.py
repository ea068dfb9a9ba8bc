"""Chromium, and what a participant does in it."""

import os
import re
import shutil
from pathlib import Path

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect, sync_playwright

expect.set_options(timeout=30_000)
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-gpu"]


# For each module, since Playwright keeps an event loop running and Django's database refuses that.
@pytest.fixture(scope="module")
def chromium():
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    if not path:
        pytest.skip("chromium is not on the PATH")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=QUIET)
        yield browser
        browser.close()


@pytest.fixture
def new_page(chromium):
    """Opens a page in its own browser. A script error or a breach of the CSP fails the test."""
    contexts, errors = [], []

    def open_page(url, **options):
        context = chromium.new_context(**{"viewport": {"width": 1200, "height": 720}, **options})
        context.on("weberror", lambda error: errors.append(error.error))
        context.on("console", lambda line: "Security Policy" in line.text and errors.append(line))
        contexts.append(context)
        page = context.new_page()
        page.goto(url)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert not errors


def look(page, name):
    """No serious accessibility finding, light or dark. WIZARDLAB_SCREENSHOTS keeps the pictures."""
    for scheme, rules in (
        ("dark", {"runOnly": ["color-contrast", "link-in-text-block"]}),
        ("light", {}),
    ):
        page.emulate_media(color_scheme=scheme)
        options = {"resultTypes": ["violations"], "preload": False, **rules}
        found = Axe().run(page, options=options).response["violations"]
        serious = [one for one in found if one["impact"] in ("serious", "critical")]
        assert not [(one["id"], one["nodes"][0]["html"]) for one in serious]
        if folder := os.environ.get("WIZARDLAB_SCREENSHOTS"):
            page.screenshot(path=Path(folder) / f"{name}-{scheme}.png", full_page=True)
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def join(new_page, link, **options):
    page = new_page(link, **options)
    agree(page)
    button(page, "Continue").click()
    return page


def agree(page):
    for box in page.locator("[type=checkbox]").all():
        box.check()
    page.locator(".primary").click()


def sit_down(*pages):
    """Wait for the dialogue and choose its topic. Returns the pages, the Apprentice's first."""
    for page in pages:
        # After a long wait, as for a model to load, the lobby asks who is still there.
        chat, ready = page.locator("#chat:visible"), button(page, "I am ready")
        expect(chat.or_(ready)).to_be_visible(timeout=300_000)
        if ready.is_visible():
            ready.click()
    for page in pages:
        expect(page.locator("#chat")).to_be_visible()
    for page in pages:
        if page.locator("#choose").is_visible():
            page.locator("#topics button").first.click()
    return sorted(pages, key=is_wizard)


def is_wizard(page):
    return page.locator(".role[data-when=wizard]").is_visible()


def turns(page):
    return page.locator("#turns .text")


def speaker(*pages):
    for _ in range(1200):
        for page in pages:
            if page.locator("#send").is_enabled():
                return page
        pages[0].locator("body").evaluate("() => new Promise((done) => setTimeout(done, 50))")
    raise AssertionError("Nobody has the turn")


def write(page):
    """Fill in a message that passes the guards, with a pick if this is the Wizard."""
    text = f"Tell me more, part {turns(page).count()}?"
    if is_wizard(page):
        sentence = page.locator("#groups .sentence").nth(turns(page).count() // 2 % 2)
        sentence.click()
        words = re.findall(r"\w{4,}", sentence.inner_text())
        text = f"Well, {turns(page).count()}: {' and '.join(reversed(words[:6]))}."
    page.locator("#message").fill(text)
    return text


def say(*pages):
    """Whoever has the turn sends a message, which everyone then sees."""
    page = speaker(*pages)
    text = write(page)
    page.locator("#message").press("Enter")
    for one in pages:
        expect(turns(one).get_by_text(text, exact=True)).to_have_count(1)
    expect(page.locator("#message")).to_have_value("")
    return text


def rate(page, scores=(4, 5, 3, 2, 1)):
    for measure, score in enumerate(scores):
        page.locator("#rating fieldset").nth(measure).locator(f"[value='{score}']").check()
    button(page, "Send ratings").click()


def outcome(page):
    return page.locator("[data-outcome]").get_attribute("data-outcome")

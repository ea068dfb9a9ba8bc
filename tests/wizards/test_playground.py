from playwright.sync_api import expect

from tests.support.browsers import button, look, sit_down, turns
from tests.wizards.servers import completion


def play(page, name):
    button(page, f"Try {name}").click()
    chat, picks = (page.frame_locator(f"iframe[title={title}]") for title in ("Chat", "Picks"))
    sit_down(chat)
    return chat, picks


def send(chat, text):
    expect(chat.locator("#send")).to_be_enabled()
    before = turns(chat).count()
    chat.locator("#message").fill(text)
    chat.locator("#send").click()
    expect(turns(chat)).to_have_count(before + 2)
    return turns(chat).last.inner_text()


def test_the_default_holds_a_dialogue_and_shows_its_picks(embedded, new_page):
    page = new_page(embedded.run("staff", "link"))
    page.goto(f"{embedded.url}wizards/")
    chat, picks = play(page, "default")
    first = send(chat, "I know very little about it. What is it?")
    newest = picks.locator("section").first
    expect(newest).to_contain_text(first)
    newest.get_by_text("The panel").click()
    expect(newest.locator("h3")).to_have_count(15)
    expect(newest.locator("blockquote")).to_contain_text(newest.locator("mark").inner_text())

    second = send(chat, "Interesting! What else should I know?")
    expect(newest).to_contain_text(second)
    assert second != first
    expect(picks.locator("details[open]")).to_have_count(1)
    expect(newest.locator("pre")).to_contain_text('"model": "HuggingFaceTB/SmolLM2-360M-Instruct')
    look(page, "playground")


def test_an_admin_registers_an_endpoint_and_tries_it(embedded, new_page, server):
    server.answer = lambda body: completion("<img src=x> is text.")
    page = new_page(embedded.run("staff", "link"))
    page.goto(f"{embedded.url}wizards/new/")
    page.get_by_label("Name").fill("<b>hosted</b>")
    page.get_by_label("Kind").select_option("endpoint")
    page.get_by_label("Model or folder").fill("mock")
    button(page, "Register").click()
    expect(page.locator(".errorlist")).to_contain_text("url")
    look(page, "new-wizard")
    page.get_by_label("Endpoint address").fill(server.url)
    button(page, "Register").click()
    look(page, "wizards")
    chat, picks = play(page, "<b>hosted</b>")
    send(chat, "Hello there")
    expect(picks.locator("section").first).to_contain_text("<img src=x> is text.")


def register(site, name, folder):
    (site.folder / "wizard.toml").write_text(f'name="{name}"\nkind="trained"\nfolder="{folder}"')
    site.run("wizard", "add", "wizard.toml")


def test_a_researcher_sees_the_segments_and_chooses_the_template(embedded, new_page, trained):
    register(embedded, "describer", trained("templates"))
    embedded.run("corpus", "add", "places", trained("templates").parent / "records.csv")
    page = new_page(embedded.run("staff", "link"))
    page.goto(f"{embedded.url}wizards/")
    page.get_by_label("Try on the corpus").select_option("places")
    chat, picks = play(page, "describer")
    assert "Greek" in send(chat, "Is there any Greek food?")
    newest = picks.locator("section").first
    expect(newest.locator(".segments > span", has_text="Greek")).to_have_count(1)
    colours = "spans => new Set(spans.map(span => getComputedStyle(span).backgroundColor)).size"
    states = set(newest.locator("sub").all_text_contents())
    assert newest.locator(".segments > span").evaluate_all(colours) == len(states) > 1

    picks.get_by_label("Template for the next replies").fill("3 99")
    button(picks, "Set").click()
    expect(picks.get_by_role("alert")).to_contain_text("from 0 to 11")
    picks.get_by_text("by other templates").click()
    states = button(picks, "Use").last.get_attribute("value")
    look(page, "playground-templates")
    button(picks, "Use").last.click()
    expect(picks.get_by_label("Template for the next replies")).to_have_value(states)
    expect(newest).to_contain_text(send(chat, "And Thai?"))
    expect(newest.locator("sub")).to_have_text([f", state {state}" for state in states.split()])


def test_a_recommendation_is_shown_with_its_path(embedded, new_page, trained):
    register(embedded, "films", trained("crgis"))
    page = new_page(embedded.run("staff", "link"))
    page.goto(f"{embedded.url}wizards/")
    chat, picks = play(page, "films")
    assert "Teal Pictures" in send(chat, "Who made Teal Summit?")
    trail = picks.locator("section").first.locator(".trail dd")
    expect(trail).to_contain_text(["Teal Summit", "Teal Summit studio Teal Pictures", "Teal Pi"])
    look(page, "playground-crgis")

import json

from playwright.sync_api import expect

from tests.support.browsers import button, join, look, rate, say, sit_down, turns


def test_an_admin_creates_opens_reads_exports_and_closes_a_study(site, new_page):
    admin = new_page(site.run("staff", "link"))
    look(admin, "home")
    admin.get_by_role("link", name="Create a study").click()
    admin.get_by_label("Name").fill("<b>Pilot</b>")
    admin.locator("[name=wizard]").select_option("extractive")
    admin.get_by_label("Turns each").fill("1")
    admin.locator("[name=topics]").fill("Jaz")
    button(admin, "Create").click()
    expect(admin.locator(".errorlist")).to_contain_text("'Jazz'")
    look(admin, "new-study")
    admin.locator("[name=topics]").fill("jazz")
    button(admin, "Create").click()
    link = admin.locator("#link").input_value()
    expect(new_page(link).locator("[data-refusal=not_open]")).to_be_visible()
    button(admin, "Open the study").click()
    button(admin, "Copy").click()
    expect(button(admin, "Copied")).to_be_visible()

    (page,) = sit_down(join(new_page, link))
    say(page)  # The practice.
    button(page, "Finish").click()
    expect(turns(page).get_by_text("Tell me more, part 0?")).to_have_count(0)
    sit_down(page)
    text = say(page)
    button(page, "Finish").click()
    rate(page)
    expect(page.get_by_text("Thank you")).to_be_visible()

    button(admin, "Close the study").click()
    expect(new_page(link).locator("[data-refusal=closed]")).to_be_visible()
    look(admin, "study")
    admin.get_by_role("link", name="Export").click()
    admin.locator("main form.card .primary").click()
    with admin.expect_download() as download:
        admin.get_by_role("link", name="Download").click()
    assert json.loads(download.value.path().read_text())["topic"] == "Jazz"
    admin.get_by_role("link", name="Back to").click()
    admin.get_by_role("link", name="Dialogues").click()
    admin.get_by_role("link", name="Jazz").click()
    expect(admin.locator(".transcript")).to_contain_text(text)
    expect(admin.locator(".transcript blockquote").first).to_be_visible()
    look(admin, "dialogue")
    admin.get_by_role("link", name="Studies").click()
    expect(admin.get_by_role("link", name="<b>Pilot</b>")).to_be_visible()
    look(admin, "studies")


def test_one_person_tries_every_seat(embedded, new_page):
    page = new_page(embedded.run("staff", "link"))
    button(page, "Take both seats").click()
    seats = [page.frame_locator(f"[title={title}]") for title in ("Apprentice", "Wizard")]
    sit_down(*seats)
    say(*seats), say(*seats)
    look(page, "both")

    page.goto(embedded.url)
    button(page, "Be the Wizard").click()
    sit_down(page)
    say(page), say(page)
    assert turns(page).count() >= 3

    page.goto(embedded.url)
    page.get_by_label("Model").select_option("extractive")
    button(page, "Talk to it").click()
    sit_down(page)
    say(page)
    expect(page.locator("#turns .theirs").first).to_be_visible()


def test_an_admin_uploads_a_corpus_and_tries_a_conversation_on_it(embedded, new_page, tmp_path):
    (tmp_path / "Otter.md").write_text("Otters swim in rivers. They eat fish.")
    (tmp_path / "Basalt.txt").write_text("Basalt is a dark volcanic rock. " * 100_000)
    (tmp_path / "Empty.txt").write_text("")
    admin = new_page(embedded.run("staff", "link"))
    admin.get_by_role("link", name="Corpora").click()
    admin.get_by_label("Name").fill("notes")
    admin.get_by_label("Files").set_input_files(list(tmp_path.iterdir()))
    look(admin, "corpora")
    button(admin, "Build").click()
    expect(admin.locator("#now")).to_contain_text("Built notes v1")
    expect(admin.locator("#now")).to_contain_text("Empty.txt")
    look(admin, "job")

    admin.goto(f"{embedded.url}corpora/try/")
    admin.get_by_label("Corpus").select_option("notes")
    admin.get_by_label("Topic").fill("basalt")
    admin.get_by_label("Conversation").fill("Which animals swim in rivers?")
    button(admin, "Show the panel").click()
    expect(admin.locator(".group details")).to_have_count(15)
    expect(admin.locator(".group").nth(1)).to_contain_text("Otter")
    look(admin, "try-panel")

import json

from playwright.sync_api import expect

from tests.support.browsers import (
    button,
    join,
    look,
    outcome,
    rate,
    say,
    sit_down,
    speaker,
    turns,
    write,
)

PHONE = {"viewport": {"width": 360, "height": 640}, "has_touch": True, "is_mobile": True}


def two_people(site, new_page, turn_of=None, options=None, **settings):
    name, link = site.study(**settings)
    pages = sit_down(*(join(new_page, link, **options or {}) for _ in range(2)))
    if turn_of and speaker(*pages) is not pages[turn_of == "wizard"]:
        say(*pages)
    speaker(*pages)
    return name, *pages


def test_two_people_talk_through_a_reload_to_the_export(site, new_page):
    name, link = site.study()
    first = join(new_page, link)
    expect(first.get_by_text("Looking for your partner")).to_be_visible()
    apprentice, wizard = pages = sit_down(first, join(new_page, link))
    said = [say(*pages) for _ in range(4)]
    if speaker(*pages) is apprentice:
        said.append(say(*pages))

    draft = write(speaker(*pages))
    pick = wizard.locator("#pick").inner_text()
    expect(wizard.locator("#groups details")).to_have_count(15)
    for page in pages:
        page.reload()
        expect(turns(page)).to_have_text(said)
    expect(wizard.locator("#message")).to_have_value(draft)
    expect(wizard.locator("#pick")).to_have_text(pick)
    expect(wizard.locator("#clock")).to_be_visible()

    expect(button(apprentice, "Finish")).to_be_hidden()
    said += [say(*pages) for _ in range(10 - len(said))]
    button(wizard, "Finish").click()
    expect(apprentice.locator("#rating")).to_be_visible()
    expect(apprentice.locator("#rating :checked")).to_have_count(0)
    apprentice.locator("[name=score-fluency][value='5']").check()
    apprentice.reload()
    expect(apprentice.locator("#rating :checked")).to_have_value("5")
    rate(apprentice)
    assert [outcome(page) for page in pages] == ["completed", "completed"]

    (dialogue,) = site.export(name)
    assert [turn["text"] for turn in dialogue["turns"]] == said
    assert [rating["score"] for rating in dialogue["ratings"]] == [4, 5, 3, 2, 1]
    turn = dialogue["turns"][said.index(draft)]
    passage = [p for group in turn["panel"] for p in group["passages"]][turn["pick"]["passage"]]
    assert pick == f"{passage['title']} {passage['sentences'][turn['pick']['sentence']]}"
    assert {"typing_ms", "pick_ms", "panel_ms", "reply_ms"} <= turn["timings"].keys()
    assert "traceback" not in site.logs().lower()


def test_a_person_talks_with_a_model_through_a_reload_to_the_export(site, new_page):
    name, link = site.study(wizard="extractive")
    (page,) = sit_down(join(new_page, link))
    for number in range(5):
        say(page)
        if number == 2:
            page.reload()
    button(page, "Finish").click()
    rate(page)
    assert outcome(page) == "completed"

    site.run("dialogues", "export", name, "--format", "wow", "--out", "wow")
    (dialogue,) = json.loads((site.folder / "wow/data.json").read_text())
    assert dialogue["wizard_eval"] == 4
    assert len([turn for turn in dialogue["dialog"] if turn.get("checked_sentence")]) >= 5


def test_a_message_sent_offline_arrives_once(embedded, new_page):
    _, apprentice, wizard = two_people(embedded, new_page, "apprentice")
    before = turns(wizard).all_inner_texts()
    apprentice.context.set_offline(True)
    text = write(apprentice)
    button(apprentice, "Send").click()
    expect(apprentice.locator("#offline")).to_be_visible()
    expect(apprentice.locator("#state")).to_have_text("Sending…", use_inner_text=True)
    look(apprentice, "offline")

    # Even the tab may close before the network is back.
    context, url = apprentice.context, apprentice.url
    apprentice.close()
    context.set_offline(False)
    again = context.new_page()
    again.goto(url)
    expect(turns(wizard)).to_have_text([*before, text])
    expect(again.locator("#message")).to_have_value("")


def test_a_second_tab_shares_the_draft_and_doubles_nothing(embedded, new_page):
    _, apprentice, wizard = two_people(embedded, new_page, "apprentice")
    second = apprentice.context.new_page()
    second.goto(apprentice.url)
    text = write(apprentice)
    expect(second.locator("#message")).to_have_value(text)
    say(second, wizard)
    expect(apprentice.locator("#message")).to_have_value("")
    expect(turns(apprentice).get_by_text(text)).to_have_count(1)


def test_a_killed_server_resumes_the_dialogue(embedded, new_page):
    _, apprentice, wizard = two_people(embedded, new_page, "wizard")
    embedded.webs[0].kill()
    text = write(wizard)
    wizard.locator("#message").press("Enter")
    expect(wizard.locator("#offline")).to_be_visible()
    embedded.webs[0].start()
    expect(turns(apprentice).get_by_text(text)).to_have_count(1)
    say(apprentice, wizard)


def test_a_refused_message_stays_in_the_box_with_its_reason(embedded, new_page):
    _, apprentice, wizard = two_people(embedded, new_page, "wizard")
    box, reason = wizard.locator("#message"), wizard.locator("#reason")
    sentence = wizard.locator("#groups .sentence").first
    box.fill(sentence.inner_text())
    box.press("Enter")
    expect(reason).to_contain_text("Pick a sentence")
    sentence.click()
    box.press("Enter")
    expect(reason).to_contain_text("copies a whole sentence")
    expect(box).to_have_value(sentence.inner_text())

    markup = "<img src=x onerror=alert(1)> <b>qq</b>"
    box.fill(markup)
    box.press("Enter")
    expect(reason).to_contain_text("send again")
    box.press("Enter")
    expect(turns(apprentice).last).to_have_text(markup)


def test_enter_does_not_send_while_composing(embedded, new_page):
    _, apprentice, wizard = two_people(embedded, new_page, "apprentice")
    box = apprentice.locator("#message")
    box.fill("こんにち")
    expect(wizard.locator("#typing")).to_be_visible()
    box.dispatch_event("keydown", {"key": "Enter", "isComposing": True})
    box.dispatch_event("keydown", {"key": "Enter", "keyCode": 229})
    box.fill("こんにちは")
    box.press("Enter")
    expect(turns(wizard).last).to_have_text("こんにちは")


def test_the_wizard_works_by_keyboard_alone(embedded, new_page):
    _, apprentice, wizard = two_people(embedded, new_page, "apprentice", topics=["Jazz"])
    apprentice.locator("#message").fill("Is the saxophone or the piano used more?")
    apprentice.keyboard.press("Enter")
    expect(wizard.locator("#groups mark").filter(has_text="piano").first).to_be_attached()
    last = wizard.locator("#groups .sentence").last.text_content()
    wizard.locator("#message").focus()
    for key in ("Escape", "ArrowUp", "Enter"):
        wizard.keyboard.press(key)
    expect(wizard.locator("#pick")).to_contain_text(last)
    wizard.keyboard.type(" ".join(reversed(last.split())))
    wizard.keyboard.press("Enter")
    expect(turns(apprentice).last).to_contain_text(last.split()[-1])


def test_on_a_phone_with_its_keyboard_open_the_pick_and_last_message_are_in_view(
    embedded, new_page
):
    _, apprentice, wizard = two_people(embedded, new_page, "wizard", PHONE)
    for _ in range(4):
        say(apprentice, wizard)
    write(speaker(apprentice, wizard))
    look(wizard, "phone-wizard")
    wizard.set_viewport_size({"width": 360, "height": 300})
    for part in (wizard.locator("#pick"), turns(wizard).last, wizard.locator("#message")):
        expect(part).to_be_in_viewport(ratio=1)
    look(wizard, "phone-keyboard")


def test_someone_whose_partner_leaves_is_told_and_can_rate(embedded, new_page):
    name, apprentice, wizard = two_people(embedded, new_page, "wizard", wizard_search=True)
    say(apprentice, wizard), say(apprentice, wizard)
    write(speaker(apprentice, wizard))
    look(wizard, "wizard"), look(apprentice, "apprentice")
    button(wizard, "Leave").click()
    look(wizard, "leaving")
    button(wizard, "Leave now").click()
    expect(apprentice.get_by_text("Your partner has left")).to_be_visible()
    look(apprentice, "rating")
    rate(apprentice)
    assert (outcome(apprentice), outcome(wizard)) == ("partner_left", "left")
    look(apprentice, "done")
    assert len(embedded.export(name)[0]["ratings"]) == 5

from decimal import Decimal
from urllib.parse import urlencode

from playwright.sync_api import expect

from tests.support.browsers import agree, button, join, look, rate, say, sit_down, speaker, write
from tests.support.sites import embedded_site

QUESTIONS = [
    {"name": "fluent", "text": "Do you write English fluently?", "stage": "screening"}
    | {"kind": "choice", "options": ["Yes", "No"], "accept": ["Yes"]},
    {"name": "ease", "text": "How easy was it?", "kind": "scale", "low": "Hard", "high": "Easy"},
    {"name": "comment", "text": "Anything else?", "required": False},
]


def practise(page, messages):
    expect(page.locator(".role[data-when=practice]")).to_be_visible()
    for _ in range(messages):
        say(page)
    expect(page.locator("#finish")).to_be_visible()


def test_from_a_prolific_link_to_the_code_and_the_money(tmp_path, prolific, new_page):
    with embedded_site(tmp_path) as site:
        settings = {"recruiter": "prolific", "reward": "1.50", "budget": "30", "min_turns": 1}
        _, link = site.study(wizard="extractive", practice=True, questions=QUESTIONS, **settings)
        admin = new_page(site.run("staff", "link"))
        admin.on("dialog", lambda dialog: dialog.accept())
        admin.goto(f"{site.url}studies/2/pay/")
        admin.get_by_label("Places in all").fill("5")
        button(admin, "Create the draft").click()
        button(admin, "Publish").click()
        expect(admin.get_by_text("It is published.")).to_be_visible()

        ids = prolific.accept(*prolific.studies)
        page = new_page(f"{link.partition('?')[0]}?{urlencode(ids)}")
        page.locator(".pay summary").click()
        look(page, "consent")
        agree(page)
        page.get_by_label("Yes").check()
        button(page, "Continue").click()
        expect(page.get_by_text("What you will do")).to_be_visible()
        look(page, "instructions")
        button(page, "Continue").click()
        practise(page, 1)
        look(page, "practice")
        button(page, "Finish").click()
        expect(page.locator(".role[data-when=practice]")).to_be_hidden()

        sit_down(page)
        speaker(page).locator("#message").fill("This is a long borrowed sentence, you idiot")
        for key in ("Control+a", "Control+c", "Backspace", "Control+v", "Enter"):
            page.keyboard.press(key)
        admin.get_by_role("link", name="Monitor").click()
        look(admin, "monitor")
        admin.locator("#now td a").click()
        expect(admin.locator("#now")).to_contain_text("borrowed")
        admin.get_by_label("Message to the participants").fill("Please be kind")
        button(admin, "Send").click()
        expect(page.get_by_text("Please be kind")).to_be_visible()
        look(admin, "watch")
        button(page, "Finish").click()
        rate(page)

        page.get_by_label("Anything else?").fill("Fun")
        page.reload()
        expect(page.get_by_label("Anything else?")).to_have_value("Fun")
        page.get_by_label("4").check()
        look(page, "questions")
        button(page, "Continue").click()
        code = page.locator("#code").inner_text()
        assert page.locator("#exit").get_attribute("href").endswith(f"/complete?cc={code}")
        look(page, "code")
        prolific.hand_in(ids["SESSION_ID"], code)

        admin.get_by_role("link", name="Review").click()
        expect(admin.locator("main li .tag")).to_contain_text(["offensive", "pasted"])
        look(admin, "review")
        admin.keyboard.press("r")
        expect(admin.get_by_text("Nothing is waiting for review")).to_be_visible()
        admin.get_by_role("link", name="Pay").click()
        look(admin, "pay")
        button(admin, "Pay 1.50 USD through Prolific").click()
        expect(admin.locator("#now")).to_contain_text("1 paid")
        assert prolific.paid == Decimal("1.50")
        for tab, name in (("studies/2/people/", "people"), ("studies/2/ethics/", "ethics")):
            admin.goto(site.url + tab)
            look(admin, name)
        expect(admin.get_by_text("Do you write English fluently?")).to_be_visible()
        admin.get_by_role("link", name="Staff", exact=True).click()
        expect(admin.get_by_text("Confirmed 1 payments of 1.50 USD")).to_be_visible()
        look(admin, "staff")


def test_a_japanese_participant_practises_both_roles_and_waits(embedded, new_page):
    _, link = embedded.study(language="ja", practice=True, reward=300, currency="JPY")
    page = new_page(link)
    look(page, "consent-ja")
    agree(page)
    button(page, "次へ").click()
    for messages, role in ((1, "apprentice"), (2, "wizard")):
        expect(page.locator(f".role[data-when={role}]")).to_be_visible()
        practise(page, messages)
        button(page, "完了").click()
    expect(page.locator("#lobby")).to_contain_text("150 JPY")
    look(page, "lobby-ja")


def test_a_browser_that_cannot_open_a_socket_is_told_before_any_work(embedded, new_page):
    page = new_page(embedded.study()[1])
    page.route_web_socket("**/socket", lambda socket: socket.close())
    page.reload()
    agree(page)
    button(page, "Stop here").click()
    expect(page.locator("[data-outcome=screened_out]")).to_be_visible()


def test_text_from_an_input_method_or_dictation_is_not_pasted(embedded, new_page):
    name, link = embedded.study(wizard="extractive")
    (page,) = sit_down(join(new_page, link))
    write(speaker(page))
    session = page.context.new_cdp_session(page)
    session.send(
        "Input.imeSetComposition", {"text": "あ" * 30, "selectionStart": 0, "selectionEnd": 0}
    )
    session.send("Input.insertText", {"text": "亜" * 30})
    page.keyboard.insert_text(" and a whole dictated sentence that arrives at once")
    page.keyboard.press("Enter")
    expect(page.locator("#turns .mine")).to_contain_text("亜")
    (turn,) = (turn for turn in embedded.export(name)[0]["turns"] if "亜" in turn["text"])
    assert turn["timings"]["pasted_characters"] == 0

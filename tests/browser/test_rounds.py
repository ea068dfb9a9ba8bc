import zipfile

from playwright.sync_api import expect

from tests.support.browsers import button, join, look, rate, say, sit_down


def test_an_admin_prices_tries_and_launches_a_round_and_reads_its_report(embedded, new_page):
    admin = new_page(embedded.run("staff", "link"))
    admin.get_by_role("link", name="Studies").click()
    admin.get_by_role("link", name="Plan a round").click()
    admin.get_by_label("Name").fill("First round")
    admin.get_by_label("People").check()
    admin.get_by_label("Model: extractive").check()
    admin.get_by_label("Tolerance").fill("1")
    admin.get_by_label("Turns each").fill("1")
    admin.get_by_label("Human Wizards' pay").fill("12")
    admin.get_by_label("Reward").fill("1.5")
    admin.get_by_label("Other settings").fill("practice = false")
    look(admin, "new-round")
    button(admin, "Create").click()
    admin.get_by_label("What can a budget detect?").fill("500")
    button(admin, "Work it out").click()
    expect(admin.get_by_text("is sure to cover a tolerance")).to_have_count(2)
    look(admin, "plan")

    plan = admin.url
    button(admin, "Try extractive").click()
    say(*sit_down(admin))
    admin.goto(plan)
    button(admin, "Launch the round").click()
    expect(admin.get_by_text("The plan is frozen")).to_be_visible()

    embedded.simulate("First round", "--dialogues", 40)
    admin.goto(plan)
    admin.get_by_role("link", name="Report").click()
    expect(admin.get_by_text("There are no ratings yet")).to_be_visible()
    admin.get_by_role("link", name="Simulated").click()
    admin.wait_for_function("() => [...document.images].every((one) => one.naturalWidth)")
    look(admin, "report")
    with admin.expect_download() as download:
        admin.get_by_role("link", name="Tables and figures").click()
    assert "report.html" in zipfile.ZipFile(download.value.path()).namelist()


def test_a_third_party_compares_two_dialogues(embedded, new_page):
    systems = [{"name": name, "wizard": "extractive"} for name in "ab"]
    source, link = embedded.study(systems=systems, min_turns=1)
    rater = join(new_page, link)
    for then in ("Continue", None):
        say(*sit_down(rater))
        button(rater, "Finish").click()
        rate(rater)
        if then:
            expect(rater.get_by_text("Ready for the next dialogue?")).to_be_visible()
            look(rater, "between")
            button(rater, then).click()
    expect(rater.locator("#code")).to_be_visible()

    judge = join(new_page, embedded.study(rate=source, unit="pair")[1])
    expect(judge.locator(".transcript")).to_have_count(2)
    for side in judge.get_by_label("The same").all():
        side.check()
    look(judge, "compare")
    button(judge, "Send ratings").click()
    expect(judge.locator("[data-outcome=completed]")).to_be_visible()

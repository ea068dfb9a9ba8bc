"""The real commands, server and browser, on SQLite and on PostgreSQL."""

import json
import zipfile
from dataclasses import replace

import httpx
from playwright.sync_api import expect

from inference.dialogue import Rating
from tests.data.made import dialogue, written
from tests.support.browsers import button, look


def test_from_an_import_through_the_console_to_a_download_and_the_api(
    site, new_page, data, tmp_path
):
    name, released = next(site.names), data / "wow/original-format.json"
    odd = dialogue(1, texts=["NUL \0 and \\u0000", "Ça va, ann@lab.example?"], extra={"k\0": "\0"})
    odd = replace(odd, ratings=(Rating("a", "engagement", 2), Rating("j", "fluency", 4, 1)))
    site.run("dialogues", "import", name, released, "--format", "wow")
    assert (
        "NUL" in site.attempt("dialogues", "import", name, written("jsonl", [odd], tmp_path)).stderr
    )

    page = new_page(site.run("staff", "link"))
    show = look if not hasattr(site, "postgres") else lambda *_: None  # The pages are the same.
    page.get_by_role("link", name="Studies").click()
    page.get_by_role("link", name=name, exact=True).click()
    expect(page.locator("#plots")).to_contain_text("Rank of the picked passage")
    show(page, "data-plots")

    page.get_by_role("link", name="Dialogues").click()
    expect(page.locator(".found tbody tr")).to_have_count(6)
    page.get_by_text("Filters", exact=True).click()
    show(page, "data-list")
    page.get_by_role("link", name="Pharmacist").click()
    show(page, "data-dialogue")
    page.get_by_role("link", name="Turn 5").click()
    expect(page.locator(".transcript .turn")).to_have_count(5)
    page.wait_for_load_state()
    page.keyboard.press("ArrowRight")
    expect(page.locator("details:has(.picked) summary")).to_contain_text("Face-to-face")
    show(page, "data-replay")

    page.get_by_role("link", name=f"← {name}").click()
    page.get_by_role("searchbox").fill("ça VA")
    button(page, "Search").click()
    expect(page.locator(".found tbody tr")).to_have_count(1)
    page.get_by_role("link", name="Export with these filters").click()
    page.get_by_label("Format").select_option("wow")
    show(page, "data-export")
    button(page, "Export").click()
    with page.expect_download() as download:
        page.get_by_role("link", name="Download").click()
    with zipfile.ZipFile(download.value.path()) as archive:
        (record,) = json.loads(archive.read("data.json"))
        assert ".built" in archive.namelist()
    assert [one["text"] for one in record["dialog"]] == [
        "NUL \ufffd and \\u0000",
        "Ça va, [email]?",
    ]

    page.goto(f"{site.url}tokens/")
    page.get_by_label("Name").fill("notebook")
    button(page, "Make a token").click()
    show(page, "data-tokens")
    headers = {"authorization": f"Bearer {page.locator('#secret').input_value()}"}
    with httpx.Client(base_url=f"{site.url}api/v1/", headers=headers, trust_env=False) as api:
        (study,) = (one["id"] for one in api.get("studies").json() if one["name"] == name)
        url = f"studies/{study}/dialogues"
        filters = {"system": "robot", "min_rating": 2, "since": "2030-01-02", "search": "L \0"}
        (found,) = api.get(url, params=filters).json()["items"]
        assert found == api.get(f"{url}/d1").json() and found["ratings"][1]["turn"] == 1
        for flag in ("released", "approved"):
            assert api.get(f"studies/{study}", params={flag: True}).json()["dialogues"] == 0
        assert api.get(f"studies/{study}/participants").json()["items"] == []

    site.run(
        "dialogues", "export", name, "--format", "wow", "--out", tmp_path / "wow", "--min-rating", 5
    )
    assert json.loads((tmp_path / "wow/data.json").read_text()) == json.loads(released.read_text())
    assert "traceback" not in site.logs().lower()


def test_the_commands_explain_bad_input(embedded, tmp_path):
    (bad := tmp_path / "bad.csv").write_text("dialogue,text\n1,Hi, there\n")
    assert "bad.csv, line 2" in embedded.error("dialogues", "import", "nothing", bad)
    out = tmp_path / "out"
    assert "no study named" in embedded.error(
        "dialogues", "export", "nothing", "--format", "csv", "--out", out
    )
    assert json.loads(embedded.run("dialogues", "schema"))["properties"]["version"]["const"] == 1
    assert not out.exists()

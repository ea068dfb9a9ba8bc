"""A whole paid study on a real server, against the stand-in for Prolific."""

import json
import random
import re
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal
from urllib.parse import urlencode

from tests.support.services import eventually
from tests.support.sites import embedded_site
from wizard_app.studies.config import parse
from wizardlab import simulator
from wizardlab.simulator import lines
from wizardlab.simulator.participant import Participant

SETTINGS = {
    **{"recruiter": "prolific", "reward": "1.50", "min_turns": 2},
    **{"grace_seconds": 8, "lobby_seconds": 60},
}


def test_200_people_of_whom_30_percent_drop_out_are_all_paid_what_the_ledger_says(
    tmp_path, prolific, monkeypatch
):
    with embedded_site(tmp_path) as site:
        name, link = site.study(**SETTINGS)
        admin = site.admin()
        admin.press("studies/2/prolific/", do="create", places=200)
        admin.press("studies/2/prolific/", do="publish")
        (listing,) = prolific.studies

        take_part = Participant.take_part

        async def then_hand_in(person):
            await take_part(person)
            if code := person.page.root.findtext(".//*[@id='code']"):
                prolific.hand_in(person.link.rpartition("=")[2], code)

        monkeypatch.setattr(Participant, "take_part", then_hand_in)
        for vanish in (False, True):  # By the Leave button, or by closing the tab.
            plan = simulator.Plan(
                link=lambda _: f"{link.partition('?')[0]}?{urlencode(prolific.accept(listing))}",
                config=parse({"name": name, **SETTINGS}),
                **{"dialogues": 50, "concurrent": 50, "dropout": 0.3, "vanish": vanish},
            )
            assert simulator.run(plan).arrivals == 100

        def ledger():
            rows = json.loads(site.run("study", "payments", name, "--json"))
            return all(row["outcome"] for row in rows) and rows

        rows = eventually(ledger)
        outcomes = Counter(row["outcome"] for row in rows)
        assert len(rows) == 200
        assert {"completed", "partner_left", "left", "connection_lost"} <= outcomes.keys()
        assert all(dialogue["ending"] for dialogue in site.export(name))

        prolific.faults = [("transition", "lost"), ("transition", "429"), ("payments/$", "slow")]
        form = lines.fill_in(admin.page("studies/2/pay/", "[@data-confirm][@class='card']"), random)
        with ThreadPoolExecutor() as clicks:
            list(clicks.map(lambda _: admin.press("studies/2/pay/confirm/", **form), range(2)))
        total = sum(Decimal(row["amount"]) for row in rows)
        eventually(lambda: re.search(rf"Paid {total} USD", admin.page("studies/2/pay/").words()))
        assert prolific.paid == total
        assert sorted(prolific.cents.values()) == sorted(
            int(Decimal(row["amount"]) * 100) for row in rows if Decimal(row["amount"])
        )
        everything = site.logs() + (site.folder / "out.jsonl").read_text()
        assert not [
            row for row in prolific.submissions.values() if row["participant"] in everything
        ]

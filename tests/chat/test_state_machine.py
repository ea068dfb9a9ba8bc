"""A seeded walk through all that people, time and outages can do, with the rules checked."""

import os
import random
import secrets
import subprocess
import sys
from collections import Counter

import pytest
from django.db import connection

from tests.support.services import Postgres
from tests.support.sites import ROOT
from wizard_app.chat.models import Dialogue, Turn
from wizard_app.crowd import ledger
from wizardlab.simulator import lines

STEPS = 150


class Walk:
    def __init__(self, world, seed):
        self.world, self.chance = world, random.Random(seed)
        self.study = world.study(reward="1.00", min_turns=2, dialogues_per_person=2, quota=8)
        self.sent, self.acknowledged = [], Counter()

    def step(self):
        here = [one for one in self.world.people if one.visit.step != "done"]
        if len(here) < 5 and self.study.dialogues.filter(ending="completed").count() < 8:
            return self.world.arrive(self.study)
        moves = {
            **{self.play: 30, self.repeat: 5, self.speak_out_of_turn: 3, self.toggle: 4},
            **{self.wait: 3, self.leave: 1, self.lose_tasks: 1, self.outage: 1},
        }
        (move,) = self.chance.choices(list(moves), list(moves.values()))
        return move(self.chance.choice(here or self.world.people))

    def say(self, person, text, **fields):
        frame = {"key": secrets.token_hex(8), "dialogue": person.dialogue["id"], "text": text}
        frame |= {"number": len(person.dialogue["turns"]), **fields}
        if person.send("say", **frame) is None:
            self.acknowledged[frame["dialogue"], text] += 1
            self.sent.append((person, frame))

    def play(self, _):
        """Someone does the next sensible thing, if anyone can."""
        online = [one for one in self.world.people if one.online]
        for person in self.chance.sample(online, len(online)):
            state = person.state
            step, dialogue = state["step"], state["dialogue"]
            if step == "lobby" and state["asked"]:
                return person.send("ready")
            if step == "rating":
                return person.rate()
            if step == "between":
                return person.submit()
            if step == "dialogue" and dialogue["can_finish"]:
                return person.send("finish")
            if step == "dialogue" and dialogue["phase"] == "choose":
                return person.choose()
            if step == "dialogue" and dialogue["phase"] == "write":
                text, pick = lines.message(dialogue, self.study.config, self.chance)
                return self.say(person, text, pick=pick)
        return None

    def repeat(self, _):
        if self.sent:
            person, frame = self.chance.choice(self.sent)
            assert person.send("say", **frame) is None

    def speak_out_of_turn(self, person):
        if person.dialogue and person.dialogue["phase"] != "write":
            assert person.say("It is not my turn.") in ("not_your_turn", "ended")

    def toggle(self, person):
        return person.disconnect() if person.online else person.connect()

    def leave(self, person):
        assert person.send("leave") is None

    def wait(self, _):
        self.world.wait(self.chance.choice([4, 12, 40]))

    def lose_tasks(self, person):
        self.world.workers_up = False
        self.play(person)
        self.world.lose_tasks()
        self.world.workers_up = True

    def outage(self, _):
        self.world.wait(1)
        were_online = [one for one in self.world.people if one.online]
        ended = self.study.dialogues.filter(ending="timed_out").count()
        self.world.clock.shift(3600)
        self.world.wait(0.01)
        assert self.study.dialogues.filter(ending="timed_out").count() == ended
        for person in were_online:
            person.connect()

    def check(self):
        stored = Turn.objects.values_list("dialogue", "text")
        assert Counter((str(one), text) for one, text in stored) == self.acknowledged
        seated = []
        for dialogue in Dialogue.objects.filter(ending=""):
            assert dialogue.deadline
            seated += [seat.visit_id for seat in dialogue.seated.values()]
        talking = self.study.visits.filter(step="dialogue").values_list("pk", flat=True)
        assert sorted(seated) == sorted(talking)
        assert self.study.dialogues.filter(ending__in=["", "completed"]).count() <= 8


@pytest.mark.parametrize("seed", range(3))
def test_any_run_of_events_keeps_the_rules_and_ends_with_everyone_paid(world, seed):
    assert connection.vendor == os.environ.get("EXPECTED_DATABASE", connection.vendor)
    walk = Walk(world, seed)
    for _ in range(STEPS):
        walk.step()
        walk.check()
    assert walk.acknowledged.total() > 10

    for person in world.people:
        person.disconnect()
    for _ in range(4):
        world.skip(3600)
    for dialogue in Dialogue.objects.all():
        assert dialogue.ending
        numbers = dialogue.events.order_by("number").values_list("number", flat=True)
        assert list(numbers) == list(range(1, dialogue.last_event + 1))
        speakers = list(dialogue.turns.values_list("seat", flat=True))
        assert len(speakers) == dialogue.turn_count
        assert all(one != other for one, other in zip(speakers, speakers[1:], strict=False))
    for visit in walk.study.visits.all():
        assert visit.step == "done" and visit.outcome
        paid = sum(payment.amount for payment in visit.payments.all())
        assert paid == visit.amount == ledger.earned(walk.study.config, visit.results)


def test_the_same_holds_on_postgresql(tmp_path):
    postgres = Postgres(tmp_path)
    given = {"WIZARDLAB_TEST_DATABASE_URL": postgres.url, "EXPECTED_DATABASE": "postgresql"}
    try:
        command = [sys.executable, "-m", "pytest", __file__, "-k", "any_run"]
        done = subprocess.run(command, env=os.environ | given, cwd=ROOT, capture_output=True)
    finally:
        postgres.remove()
    assert done.returncode == 0, done.stdout.decode()

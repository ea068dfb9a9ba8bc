"""The platform in one process: a real database and tasks, on a clock that the test moves."""

import itertools
import json
import multiprocessing
import queue
import random
import secrets
import time
from collections import defaultdict
from datetime import timedelta

import pytest
import time_machine
from celery import current_app
from django.db.models import F
from django.utils import timezone

import wizardlab.celery  # noqa: F401
from evaluation import defining
from wizard_app import notices, queues
from wizard_app.chat import commands, lobby, passages, presence, sweeper, tasks
from wizard_app.chat.models import Sweep
from wizard_app.chat.snapshot import snapshot
from wizard_app.crowd import arrivals, onboarding, recruiters
from wizard_app.crowd.models import Cohort, Visit
from wizard_app.jobs import running
from wizard_app.refusals import Refused
from wizard_app.studies import corpora
from wizard_app.studies.models import CorpusVersion
from wizardlab.simulator import lines

SCORES = {"engagement": 4, "fluency": 5, "coherence": 3, "informativeness": 2, "proactivity": 1}


def over_the_wire(frame):
    return json.loads(json.dumps(frame))


class Person:
    """A participant, who sends the frames that a browser would."""

    def __init__(self, world, visit):
        self.world, self.id, self.browser = world, visit.pk, visit.browser
        self.online = False

    @property
    def visit(self):
        return Visit.objects.get(pk=self.id)

    @property
    def state(self):
        return over_the_wire(snapshot(self.id).frame)

    @property
    def dialogue(self):
        return self.state["dialogue"]

    @property
    def heard(self):
        return self.world.heard[self.id]

    def connect(self):
        self.online = presence.connect(self.id, self.browser)
        lobby.match_for(self.id)
        self.world.work()
        return self

    def disconnect(self):
        self.online = False
        presence.disconnect(self.id)

    def send(self, kind, **fields):
        """The code of the refusal, or None for an acknowledgement."""
        frame = {"type": kind, "key": secrets.token_hex(8), **fields}
        frame.setdefault("dialogue", (self.dialogue or {}).get("id"))
        try:
            refusal = commands.FRAMES.validate_json(json.dumps(frame)).perform(self.id)
        except Refused as raised:
            refusal = raised
        self.world.work()
        return refusal and refusal.code

    def say(self, text=None, **fields):
        dialogue = self.dialogue
        if text is None:
            text, fields["pick"] = lines.message(dialogue, self.visit.study.config, random)
        return self.send("say", **{"number": len(dialogue["turns"]), "text": text, **fields})

    def submit(self, **form):
        onboarding.submit(visit_id=self.id, posted={"step": self.visit.step, **form})
        return self.connect()

    @property
    def paid(self):
        visit = self.visit
        return visit.outcome, str(visit.amount)

    def choose(self):
        if self.dialogue["phase"] == "choose":
            assert self.send("topic", title=self.dialogue["offered"][0]) is None

    def rate(self, **scores):
        return self.send("rate", scores=SCORES | scores)


class World:
    def __init__(self, clock):
        self.clock = clock
        self.heard = defaultdict(list)
        self.people = []
        self.workers_up, self.swept = True, time.monotonic()
        self.names = (f"study {number}" for number in itertools.count())

    def study(self, **settings):
        study = defining.create({"name": next(self.names), "practice": False, **settings})
        defining.open_study(study)
        return study

    def consent(self, study, cohort=Cohort.REAL, who=None, **more):
        """Someone who has just agreed to take part."""
        who = who or secrets.token_hex(8)
        entry = arrivals.Entry(cohort, recruiters.source_of(study), who, **{"browser": who, **more})
        visit = arrivals.arrive(study_id=study.pk, entry=entry, consent=None, may_release=True)
        self.people.append(Person(self, visit))
        return self.people[-1].connect()

    def arrive(self, study, *args, **kwargs):
        """Someone who has come as far as the lobby."""
        person = self.consent(study, *args, **kwargs)
        person.send("ready")
        return person.submit() if person.visit.step == "instructions" else person

    def pair(self, study=None, *, turn_of=None, **settings):
        """An Apprentice and a Wizard who have their topic."""
        study = study or self.study(**settings)
        people = self.sit_down([self.arrive(study), self.arrive(study)])
        if turn_of and self.speaker(people).dialogue["role"] != turn_of:
            self.talk(people, 1)
        return people

    def sit_down(self, people):
        """Put the Apprentice first, and choose the topic."""
        people.sort(key=lambda person: person.dialogue["role"])
        for person in people:
            person.choose()
        return people

    def speaker(self, people):
        return next(person for person in people if person.dialogue["phase"] == "write")

    def talk(self, people, messages):
        for _ in range(messages):
            while refusal := self.speaker(people).say():
                assert refusal in ("overlap", "copied")

    def complete(self, people):
        """Talk to the end, and rate."""
        while not people[0].dialogue["can_finish"]:
            self.talk(people, 1)
        people[0].send("finish")
        people[0].rate()
        return people

    def work(self):
        while self.workers_up and (due := [q for q in queues._local.values() if not q.empty()]):
            task, args = due[0].get()
            if task == "run_job":  # Its own process would not see the test's database.
                running.perform(*args)
            else:
                current_app.tasks[task].run(*args)

    def lose_tasks(self):
        queues._local.update((name, queue.SimpleQueue()) for name in queues.THREADS)

    def wait(self, seconds):
        """Let time pass, with heartbeats and sweeps."""
        while seconds > 0:
            self.clock.shift(min(seconds, 4))
            seconds -= 4
            # A slow machine's own seconds, which the clock also counts, are no outage.
            real, self.swept = time.monotonic() - self.swept, time.monotonic()
            Sweep.objects.update(last_at=F("last_at") + timedelta(seconds=real))
            online = {person.id for person in self.people if person.online}
            presence.beat(online, online)
            for chore in sweeper.chores():
                chore()
            self.work()

    def skip(self, seconds):
        """A long wait in one step, which the sweeper does not take for an outage."""
        self.clock.shift(seconds)
        Sweep.objects.update(last_at=timezone.now())
        self.swept = time.monotonic()
        self.wait(1)

    def outage(self, seconds):
        self.wait(1)
        for person in self.people:
            person.online = False
        self.clock.shift(seconds)
        self.wait(1)


@pytest.fixture(scope="session")
def built_sample():
    return {}


@pytest.fixture
def sample(transactional_db, built_sample):
    """The sample corpus, which is built once for all tests."""
    if built_sample:
        return CorpusVersion.objects.create(**built_sample)
    version = corpora.latest("sample")
    built_sample.update(CorpusVersion.objects.values().get())
    return version


def fork_children(request, monkeypatch):
    """A model's process is forked from a fresh one that has done the imports, and not spawned."""
    context = multiprocessing.get_context("forkserver")
    heavy = ["transformers.modeling_utils"] * ("trained" in request.fixturenames)
    context.set_forkserver_preload(
        ["inference.wizards.child", "inference.wizards.extractive", *heavy]
    )
    monkeypatch.setattr("inference.wizards.child.get_context", lambda _: context)


@pytest.fixture
def world(sample, monkeypatch, request):
    if not request.node.get_closest_marker("spawns"):
        fork_children(request, monkeypatch)
    random.seed(0)
    passages.recent.clear()
    with time_machine.travel(timezone.now()) as clock:
        made = World(clock)
        monkeypatch.setattr(queues, "_local", {})
        made.lose_tasks()
        monkeypatch.setattr(
            notices, "_hand_over", lambda to, frame: made.heard[to].append(over_the_wire(frame))
        )
        yield made
    while tasks._hosts:
        tasks._hosts.popitem()[1].stop()

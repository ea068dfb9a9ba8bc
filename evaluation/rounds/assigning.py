"""A round as the live platform sees it: who may come in, and whom each rater meets next."""

import random
from collections.abc import Mapping, Sequence
from datetime import timedelta

from django.db.models import Q
from django.utils import timezone, translation
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from evaluation.models import Assignment, System
from evaluation.ratings import Plain
from evaluation.rounds import standing
from evaluation.statistics.orders import balanced_order
from wizard_app.chat.models import Dialogue, State
from wizard_app.crowd.arrivals import busy
from wizard_app.crowd.models import ACTIVE, Cohort, Role, Step, Visit
from wizard_app.database import after
from wizard_app.evaluating import Measure, Partner
from wizard_app.refusals import Refused
from wizard_app.studies import wizards
from wizard_app.studies.models import Study, WizardVersion
from wizard_app.studies.sections import Question

BUSY_SHARE = 0.75  # Of a Wizard's time. Any fuller, and raters queue for long.
HOLDS_A_PLACE = timedelta(minutes=5)  # After that, someone who has gone quiet does not.
RECENT_WAITS = 30
GUESSES = ("person", "model")


class Rounds(Plain):
    def check_arrival(self, study: Study, cohort: str) -> None:
        now = standing.of(study, cohort)
        if now.over:
            raise Refused("full", gettext_lazy("This study has all the dialogues that it needs."))
        systems = standing.active(study, now)
        lately = timezone.now() - HOLDS_A_PLACE
        here = study.visits.filter(
            Q(step_at__gt=lately) | Q(present_until__gt=lately),
            cohort=cohort,
            role=Role.APPRENTICE,
            step__in=ACTIVE,
        )
        still_wanted = standing.plan_of(study).design.most_raters - len(now.raters)
        if here.count() >= max(1, still_wanted):
            raise busy()
        for system in systems:
            if system.wizard is None:
                served = system.assignments.filter(dialogues__state=State.ENDED)
                due = here.exclude(pk__in=served.values("visit")).count()
                if due >= _capacity(study, cohort, len(systems)):
                    raise busy()
            elif wizards.wake(system.wizard) != WizardVersion.State.READY and system.wizard.error:
                raise busy()

    def wants_more(self, visit: Visit) -> bool:
        now = standing.of(visit.study, visit.cohort)
        met = _met(visit)
        return any(system.pk not in met for system in standing.active(visit.study, now))

    def assign(self, visit: Visit) -> Partner:
        study = visit.study
        now = standing.of(study, visit.cohort, lock=True)
        earlier = list(visit.assignments.all())
        block = earlier[0].block if earlier else None
        if block is None:
            block, now.begun = now.begun, now.begun + 1
            now.save(update_fields=["begun"])
        met, everyone = _met(visit), list(study.systems.all())
        # All the systems follow, in case the last that was due has just been retired.
        order = [*balanced_order(standing.active(study, now), block, study.pk), *everyone]
        system = next(system for system in order if system.pk not in met)
        visit.assignments.create(system=system, block=block)
        # The topics are in random order, and so are the systems, so neither favours the other.
        position = (block * len(everyone) + len(earlier)) % study.topics.count()
        wait = _wait(visit, system) if any(one.wizard_id is None for one in everyone) else 0
        return Partner(system.wizard_id, study.topics.get(position=position).title, after(wait))

    def started(self, visit: Visit, dialogue: Dialogue) -> None:
        assignment = visit.assignments.order_by("pk").last() or visit.assignments.create()
        assignment.waited_seconds = (timezone.now() - visit.step_at) / timedelta(seconds=1)
        assignment.save(update_fields=["waited_seconds"])
        assignment.dialogues.add(dialogue)

    def measures(self, study: Study) -> Sequence[Measure]:
        return standing.plan_of(study).asked

    def store(self, visit: Visit, dialogue: Dialogue, scores: Mapping[str, int]) -> None:
        if visit.step != Step.DONE:  # A look may have read this rater's row already.
            super().store(visit, dialogue, scores)

    def last_questions(self, visit: Visit) -> Sequence[Question]:
        """After every rating, so that wondering about it colours none."""
        if visit.role == Role.WIZARD or not standing.plan_of(visit.study).has_people:
            return ()
        return [question for _, question in _guesses(visit)]

    def finished(self, visit: Visit) -> None:
        for assignment, question in _guesses(visit):
            if answer := visit.answers.get(question.name):
                assignment.guess = GUESSES[question.options.index(answer)]
                assignment.save(update_fields=["guess"])
        if visit.cohort != Cohort.DEMO:
            standing.count(visit)


def _met(visit: Visit) -> set[int | None]:
    return set(visit.assignments.values_list("system", flat=True))


def _capacity(study: Study, cohort: str, systems: int) -> int:
    """How many raters may be on their way to a person. On average that is half-way through."""
    on_duty = study.visits.filter(
        cohort=cohort,
        role=Role.WIZARD,
        step__in=(Step.LOBBY, Step.DIALOGUE),
        present_until__gt=timezone.now(),
    ).count()
    return max(on_duty, int(on_duty * BUSY_SHARE * (systems + 1) / 2))


def _wait(visit: Visit, system: System) -> float:
    """A rater due a model waits as long as one due a person lately did."""
    least = random.uniform(2, 5) if visit.cohort == Cohort.REAL else 0
    if system.wizard_id is None:
        return least
    for_people = Assignment.objects.filter(
        system__study=visit.study_id, system__wizard=None, visit__cohort=visit.cohort
    ).exclude(waited_seconds=None)
    waits = list(for_people.order_by("-pk").values_list("waited_seconds", flat=True)[:RECENT_WAITS])
    if not waits:
        return least
    # The sweeper seats them up to a second after this.
    like = (random.choice(waits) or 0) - random.random()
    return min(like, 0.8 * visit.study.config.lobby_seconds)


def _guesses(visit: Visit) -> list[tuple[Assignment, Question]]:
    rated = visit.assignments.filter(ratings__isnull=False).distinct().order_by("pk")
    found = []
    with translation.override(visit.study.config.language):
        for number, assignment in enumerate(rated, 1):
            text = _("In your dialogue about %(topic)s, was your partner a person or a model?")
            question = Question(
                name=f"person or model {number}",
                text=text % {"topic": assignment.dialogues.get().topic},
                kind="choice",
                options=[_("A person"), _("A computer model")],
            )
            found.append((assignment, question))
    return found


ROUNDS = Rounds()

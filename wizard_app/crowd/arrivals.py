"""Letting people in. Each refusal has its own reason."""

from dataclasses import dataclass

from django.db import IntegrityError
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from wizard_app import rows
from wizard_app.chat.models import Seat
from wizard_app.crowd import limits, visits
from wizard_app.crowd.models import Cohort, Consent, Outcome, Participant, Role, Step, Visit
from wizard_app.database import Conflict, after, transition
from wizard_app.evaluating import evaluation
from wizard_app.refusals import Refused
from wizard_app.studies.config import HUMAN
from wizard_app.studies.models import Study

Source = Participant.Source
MOST_VISITS = 3  # Waiting is paid, so it cannot be repeated without end.

_known = rows.Select(Participant, "study", "cohort", "source", "recruiter_id")
_visits_of = rows.Select(Visit, "participant")


@dataclass(frozen=True)
class Entry:
    """Who a link says that someone is."""

    cohort: str
    source: str
    recruiter_id: str
    browser: str
    submission: str = ""
    group: str = ""

    def participant(self, study: Study) -> Participant | None:
        return next(iter(_known(study.pk, self.cohort, self.source, self.recruiter_id)), None)


def busy(code: str = "busy") -> Refused:
    reason = _("All places are in use at the moment. This page will try again soon.")
    return Refused(code, reason, opens=after(20))


def last_visit(study: Study, entry: Entry) -> Visit | None:
    """The visit to go back to. An id that anyone could type does not open it in a new browser."""
    person = entry.participant(study)
    visit = max(_visits_of(person.pk) if person else (), key=lambda v: v.arrived_at, default=None)
    if visit is None or visit.browser == entry.browser:
        return visit
    if entry.source == Source.INVITE or (entry.submission and entry.submission == visit.submission):
        Visit.objects.filter(pk=visit.pk).update(browser=entry.browser)
        return visit
    if visit.step != Step.DONE:
        reason = _("You have started this study in another browser. Please go on there.")
        raise Refused("elsewhere", reason)
    return None


def role_of(study: Study, group: str) -> str:
    config = study.config
    if group and group == config.wizard_group:
        return Role.WIZARD
    either = config.wizard == HUMAN and not config.wizard_group and study.kind == Study.Kind.STUDY
    return "" if either else Role.APPRENTICE


def check(study: Study, entry: Entry) -> None:
    config, person = study.config, entry.participant(study)
    wizard = role_of(study, person.group if person else entry.group) == Role.WIZARD
    on_shift = wizard and config.wizard_hourly is not None
    if study.state == Study.State.DRAFT:
        raise Refused("not_open", _("This study has not opened yet. Please come back later."))
    if person and not on_shift:
        _check_again(study, person)
    if study.state == Study.State.CLOSED:
        raise Refused("closed", _("This study has closed, and takes no new participants."))
    if study.state == Study.State.PAUSED:
        raise Refused("paused", _("This study is paused. Please come back later."))
    if entry.cohort == Cohort.REAL:
        _check_person(study, entry)
    if limits.quota_met(study, entry.cohort):
        raise Refused("full", _("This study has all the dialogues that it needs."))
    if not limits.budget_allows(study, entry.cohort, more=1):
        reason = _("All paid places are taken at the moment. One may come free later.")
        raise Refused("budget", reason)
    if not on_shift:
        evaluation(study).check_arrival(study, entry.cohort)


def _check_again(study: Study, person: Participant) -> None:
    outcomes = list(person.visits.values_list("outcome", flat=True))
    if Outcome.SCREENED_OUT in outcomes:
        raise Refused("screened_out", _("This study is not a match for you."))
    rated_once = study.kind != Study.Kind.STUDY and Outcome.COMPLETED in outcomes
    most = 1 if study.kind != Study.Kind.STUDY else study.config.dialogues_per_person
    if rated_once or dialogues_of(person.pk) >= most:
        raise Refused("took_part", _("You have already done as much as one person may do."))
    if len(outcomes) - outcomes.count(Outcome.COMPLETED) >= MOST_VISITS:
        raise Refused("tries", _("You have started this study as often as one person may."))


def dialogues_of(participant_id: int) -> int:
    seats = Seat.objects.filter(visit__participant=participant_id)
    return seats.exclude(dialogue__cohort=Cohort.PRACTICE).count()


def _check_person(study: Study, entry: Entry) -> None:
    config = study.config
    same = Participant.objects.filter(
        cohort=Cohort.REAL, source=entry.source, recruiter_id=entry.recruiter_id
    )
    if same.filter(blocked=True).exists():
        raise Refused("blocked", _("The researchers have closed this study to you."))
    if config.exclude:
        mine = Q(visit__participant__in=same) | Q(visit__browser=entry.browser)
        earlier = Seat.objects.filter(dialogue__study__name__in=config.exclude)
        if earlier.filter(mine, dialogue__cohort=Cohort.REAL).exists():
            reason = _("You took part in a related study, so this one is not open to you.")
            raise Refused("excluded", reason)
    if config.invite_only and entry.source != Source.INVITE:
        raise Refused("invite_only", _("This study is by invitation. Please use your own link."))
    if config.start_times:
        if not (start := limits.next_start(config)):
            raise Refused("too_late", _("The last start time of this study has passed."))
        if start - limits.EARLY > timezone.now():
            reason = _("This study runs at set times. This page will let you in before the next.")
            raise Refused("too_early", reason, opens=start - limits.EARLY, starts=start)


@transition
def arrive(*, study_id: int, entry: Entry, consent: Consent | None, may_release: bool) -> Visit:
    """The person's running visit, or else a new one."""
    # The lock makes arrivals take turns at the budget.
    study = Study.objects.select_for_update(no_key=True).get(pk=study_id)
    if (visit := last_visit(study, entry)) and visit.step != Step.DONE:
        return visit
    check(study, entry)
    try:
        person = entry.participant(study) or rows.insert(
            Participant(
                study=study,
                cohort=entry.cohort,
                source=entry.source,
                recruiter_id=entry.recruiter_id,
                group=entry.group,
            )
        )
        return admit(
            person,
            entry.browser,
            submission=entry.submission,
            consent=consent,
            may_release=may_release,
        )
    except IntegrityError:
        raise Conflict from None


def admit(person: Participant, browser: str, **values: object) -> Visit:
    visit = Visit(
        participant=person,
        study=person.study,
        cohort=person.cohort,
        browser=browser,
        role=role_of(person.study, person.group),
        step=Step.CHECK,
        deadline=after(visits.IDLE_SECONDS),
        **values,
    )
    return rows.insert(visit)

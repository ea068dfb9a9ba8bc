"""Which step follows which."""

from datetime import timedelta
from typing import Any

from django.utils import timezone

from wizard_app import rows
from wizard_app.crowd import ledger, limits, questions, visits
from wizard_app.crowd.models import ONBOARDING, Outcome, Participant, Step, Visit
from wizard_app.evaluating import Partner, evaluation
from wizard_app.studies.models import Study


def advance(visit: Visit, **values: Any) -> None:
    """From a step of onboarding to the next that the study has, or to the work itself."""
    judging = visit.study.kind == Study.Kind.JUDGING
    wanted = {
        Step.SCREENING: questions.asked(visit, Step.SCREENING),
        Step.INSTRUCTIONS: True,
        Step.PRACTICE: visit.study.config.practice and not judging,
        Step.OPENING: questions.asked(visit, Step.OPENING),
    }
    later = [s for s in ONBOARDING[ONBOARDING.index(Step(visit.step)) + 1 :] if wanted[s]]
    if later and not visit.participant.trained:
        return visits.move(visit, later[0], **values)
    rows.update(Participant, {"trained": True}, id=visit.participant_id)
    if values:
        visits.change(visit, **values)
    if not (visit.on_shift or evaluation(visit.study).wants_more(visit)):
        return wind_up(visit, Outcome.UNMATCHED)
    return visits.move(visit, Step.JUDGING) if judging else to_lobby(visit)


def to_lobby(visit: Visit) -> None:
    now, config = timezone.now(), visit.study.config
    partner = Partner(None) if visit.on_shift else evaluation(visit.study).assign(visit)
    opens = limits.coming_start(config) or now
    seconds = visits.IDLE_SECONDS if visit.on_shift else config.lobby_seconds
    visits.move(
        visit,
        Step.LOBBY,
        opens + timedelta(seconds=seconds),
        wizard_id=partner.wizard_id,
        topic=partner.topic,
        not_before=max(opens, partner.not_before or now),
        ready_at=now,
        # They may come from a page with no socket, and their grace period starts now.
        present_until=max(now, visit.present_until),
        interrupted=False,
    )


def after_dialogue(visit: Visit, *, stayed: bool) -> None:
    """A dialogue and its rating are over. Someone who broke it off is offered no other."""
    if visit.on_shift and may_go_on(visit):
        return to_lobby(visit) if stayed else visits.move(visit, Step.BETWEEN)
    if stayed and may_go_on(visit):
        return visits.move(visit, Step.BETWEEN)
    return wind_up(visit)


def may_go_on(visit: Visit) -> bool:
    study = visit.study
    return (
        (visit.on_shift or evaluation(study).wants_more(visit))
        and study.state != Study.State.CLOSED
        and not visit.participant.blocked
        and not limits.quota_met(study, visit.cohort)
        and limits.budget_allows(study, visit.cohort, more=0)
    )


def wind_up(visit: Visit, result: Outcome | None = None) -> None:
    """There is no more work for this visit. Closing questions may remain."""
    results = [*visit.results, result] if result else visit.results
    if questions.asked(visit, Step.CLOSING):
        visits.move(visit, Step.CLOSING, results=results)
    else:
        finish(visit, result)


def finish(visit: Visit, result: Outcome | None = None, **values: Any) -> None:
    """End the visit, with its one outcome and amount."""
    results = [*visit.results, result] if result else visit.results
    outcome = (
        Outcome.COMPLETED if visit.on_shift and visit.duty_seconds else ledger.outcome_of(results)
    )
    visits.move(visit, Step.DONE, results=results, outcome=outcome, **values)
    ledger.settle(visit)
    if not visit.on_shift:
        evaluation(visit.study).finished(visit)

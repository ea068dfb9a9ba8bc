"""The rating step. `evaluation` supplies the measures and keeps the scores."""

from collections.abc import Mapping
from uuid import UUID

from django.utils.translation import gettext_lazy as _

from wizard_app.chat import dialogues
from wizard_app.chat.events import access
from wizard_app.chat.models import Ending
from wizard_app.crowd import path, visits
from wizard_app.crowd.models import Cohort, Role, Step
from wizard_app.database import transition
from wizard_app.evaluating import evaluation
from wizard_app.refusals import Refused


@transition
def rate(*, visit_id: UUID, dialogue_id: UUID, scores: Mapping[str, int] | None) -> None:
    """`scores` is None when the rater skips, which only an unfinished dialogue allows."""
    dialogue, role = access(visit_id, dialogue_id)
    visit, supplier = visits.get(visit_id), evaluation(dialogue.study)
    rated = role == Role.APPRENTICE and dialogue.cohort != Cohort.PRACTICE
    if not rated or not dialogue.ending or visit.participant.erased:
        raise Refused("not_rating", _("There is nothing to rate now."))
    if scores is not None or dialogue.ending == Ending.COMPLETED:
        scales = {measure.name: measure.scale for measure in supplier.measures(dialogue.study)}
        scores = scores or {}
        if scores.keys() != scales.keys() or any(scores[n] not in scales[n] for n in scales):
            raise Refused("scores", _("Please answer every question."))
        # Also when the step's deadline has passed: a late rating is still a rating.
        supplier.store(visit, dialogue, scores)
    if visit.step == Step.RATING and visit.seat_id == dialogue.seated[role].pk:
        path.after_dialogue(visit, stayed=dialogues.stayed(dialogue, role))

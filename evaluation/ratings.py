"""What `evaluation` supplies to an ordinary study. Rounds build on it."""

from collections.abc import Mapping, Sequence

from evaluation.measures import STANDARD
from evaluation.models import Assignment, Rating
from wizard_app.chat import flags
from wizard_app.chat.models import Dialogue
from wizard_app.crowd import quality
from wizard_app.crowd.arrivals import dialogues_of
from wizard_app.crowd.models import Role, Visit
from wizard_app.evaluating import Measure, Partner
from wizard_app.studies.models import Study
from wizard_app.studies.sections import Question


class Plain:
    """An ordinary study: its own Wizard for everyone, and the standard measures."""

    def check_arrival(self, study: Study, cohort: str) -> None:
        return None

    def wants_more(self, visit: Visit) -> bool:
        return dialogues_of(visit.participant_id) < visit.study.config.dialogues_per_person

    def assign(self, visit: Visit) -> Partner:
        return Partner(visit.study.wizard_id)

    def started(self, visit: Visit, dialogue: Dialogue) -> None:
        Assignment.objects.create(visit=visit).dialogues.add(dialogue)

    def measures(self, study: Study) -> Sequence[Measure]:
        return STANDARD

    def store(self, visit: Visit, dialogue: Dialogue, scores: Mapping[str, int]) -> None:
        assignment = Assignment.objects.get(visit=visit, dialogues=dialogue)
        if assignment.ratings.exists():
            return
        Rating.objects.bulk_create(
            Rating(assignment=assignment, measure=measure.name, score=scores[measure.name])
            for measure in self.measures(dialogue.study)
        )
        flags.add(dialogue.seated[Role.APPRENTICE], quality.of_ratings(scores))

    def last_questions(self, visit: Visit) -> Sequence[Question]:
        return ()

    def finished(self, visit: Visit) -> None:
        return None


PLAIN = Plain()

"""A scripted partner, for the practice and for staff who try a seat alone."""

from django.utils import translation
from django.utils.translation import gettext_lazy as _

from inference.dialogue import Pick, passages_of
from wizard_app.chat import passages, turns
from wizard_app.chat.models import Dialogue
from wizard_app.chat.work import Waiting
from wizard_app.crowd.models import Role
from wizard_app.database import transition

QUESTIONS = (
    _("I don't know much about %(topic)s. What can you tell me?"),
    _("Interesting! What is its history?"),
    _("What is it best known for?"),
    _("I didn't know that. Is there anything surprising about it?"),
    _("What else is related to %(topic)s?"),
)
ANSWER = _("Here is something that I know: %(sentence)s")


@transition
def play(waiting: Waiting) -> None:
    if not (dialogue := waiting.locked()):
        return
    with translation.override(dialogue.study.config.language):
        turns.store(dialogue, *_line(dialogue, dialogue.turn_count // 2))


def _line(dialogue: Dialogue, number: int) -> tuple[str, Pick | None]:
    if dialogue.speaker == Role.APPRENTICE:
        return str(QUESTIONS[number % len(QUESTIONS)]) % {"topic": dialogue.topic}, None
    sentences = passages_of(passages.current_panel(dialogue))[0].sentences
    pick = Pick(0, number % len(sentences))
    return str(ANSWER) % {"sentence": sentences[pick.sentence]}, pick

"""The rules for a message. They refuse a person's, and only flag a model's."""

import regex
from django.utils.translation import gettext_lazy as _

from inference import text
from inference.dialogue import Panel, Pick, passages_of
from wizard_app.refusals import Refused
from wizard_app.studies.config import StudyConfig

SHARED_WORDS = 2
OVERLAP = "overlap"  # The one problem that is a warning: a second Send passes.

_BLANKS = regex.compile(r"[\s\p{Cc}\p{Cs}]+")
_WHOLE_SENTENCES = regex.compile(r".*(?:[.!?](?= )|[。！？])")
_INVISIBLE = regex.compile(r"[\s\p{Default_Ignorable_Code_Point}]+")


def clean(message: str) -> str:
    """One line, without the control characters that databases and file formats trip on."""
    line = _BLANKS.sub(" ", message).strip()
    return "" if _INVISIBLE.fullmatch(line) else line


def cut(message: str, limit: int) -> str:
    """At the last sentence that fits, or else the last word."""
    fitting = _WHOLE_SENTENCES.match(message[: limit + 1])
    if fitting and limit // 4 < len(fitting[0]) <= limit:
        return fitting[0]
    return message[:limit].rsplit(" ", 1)[0]


def picked_sentence(panel: Panel, pick: Pick | None) -> tuple[str, str] | None:
    """The title and the sentence, or None for "no sentence"."""
    if pick is None:
        return None
    passages = passages_of(panel)
    if 0 <= pick.passage < len(passages):
        passage = passages[pick.passage]
        if 0 <= pick.sentence < len(passage.sentences):
            return passage.title, passage.sentences[pick.sentence]
    raise Refused("pick", _("That sentence is not on your panel. Please pick again."))


def overlaps(message: str, sentence: str) -> bool:
    wanted = text.stems(sentence)
    return len(wanted & text.stems(message)) >= min(SHARED_WORDS, len(wanted))


def problems(config: StudyConfig, message: str, panel: Panel, sentence: str) -> list[Refused]:
    """What is wrong with the message, most serious first. An Apprentice has no panel."""
    found = []
    if len(message) < config.min_characters:
        reason = _("Please write a little more (shortest allowed: %(limit)d characters).")
        found.append(Refused("too_short", reason, limit=config.min_characters))
    if len(message) > config.max_characters:
        reason = _("Your message has %(length)d characters. Please cut it to %(limit)d.")
        found.append(Refused("too_long", reason, length=len(message), limit=config.max_characters))
    if text.copied(message, [s for passage in passages_of(panel) for s in passage.sentences]):
        reason = _("This copies a whole sentence from the panel. Please use your own words.")
        found.append(Refused("copied", reason))
    if sentence and not overlaps(message, sentence):
        found.append(overlap_warning())
    return found


def overlap_warning() -> Refused:
    reason = _(
        "Your reply shares few words with the sentence you picked. "
        "If it is the right sentence, send again."
    )
    return Refused(OVERLAP, reason)

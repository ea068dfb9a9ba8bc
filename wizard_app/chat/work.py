"""The database side of a dialogue's tasks. Each may run twice, late, or not at all."""

from dataclasses import asdict, dataclass
from datetime import timedelta
from uuid import UUID

from django.utils import timezone

from inference.dialogue import Panel, Pick, Reply, Request, passages_of
from inference.wizards.host import WizardError
from wizard_app import rows
from wizard_app.chat import dialogues, guards, pacing, passages, turns, visible
from wizard_app.chat.events import emit, lock
from wizard_app.chat.models import Dialogue, Ending, Event, State, Turn
from wizard_app.crowd.models import Role
from wizard_app.database import after, transition
from wizard_app.queues import enqueue
from wizard_app.refusals import Refused
from wizard_app.studies.models import CorpusVersion, WizardVersion, with_study

TRIES = 3
PATIENCE = timedelta(minutes=5)  # With no worker at all, nothing fails, but nothing comes.

_dialogue = rows.Select(Dialogue, "id")
_corpus = rows.Select(CorpusVersion, "id")
_turns = rows.Select(Turn, "dialogue", without=["timings", "extra", "sent_at", "dialogue"])


@dataclass(frozen=True)
class Waiting:
    """The dialogue that a task was sent for, while it still waits for that task."""

    dialogue_id: str
    number: int
    state: State

    def holds(self, dialogue: Dialogue) -> bool:
        return (dialogue.turn_count, dialogue.state) == (self.number, self.state)

    def locked(self) -> Dialogue | None:
        dialogue = lock(self.dialogue_id)
        return dialogue if self.holds(dialogue) else None


def read_context(waiting: Waiting) -> tuple[Dialogue, list[str]] | None:
    dialogue = with_study(_dialogue.one(waiting.dialogue_id))
    dialogue.corpus = _corpus.one(dialogue.corpus_id)
    return (dialogue, _texts(dialogue)) if waiting.holds(dialogue) else None


def _texts(dialogue: Dialogue) -> list[str]:
    return [turn.text for turn in _turns(dialogue.pk)]


@transition
def store_panel(waiting: Waiting, panel: Panel) -> None:
    if not (dialogue := waiting.locked()):
        return
    dialogue.topic_passage_id = passages.show(dialogue, panel)[0]
    dialogue.pending["timings"] = {"panel_ms": turns.waited_ms(dialogue)}
    dialogues.wait_for(dialogue, dialogues.making_a_turn(dialogue))
    details: dict[str, visible.Json] = {Role.WIZARD: {"panel": visible.panel(panel)}}
    emit(dialogue, Event.Kind.PANEL, audience=[Role.WIZARD], details=details)


@transition
def claim_turn(waiting: Waiting) -> tuple[Dialogue, WizardVersion, Request] | None:
    """A copy of a task that is already running gets nothing."""
    dialogue = waiting.locked()
    if not dialogue or dialogue.pending.get("claimed"):
        return None
    if not _lease(dialogue, claimed=True):
        return None
    wizard = dialogue.seated[Role.WIZARD].wizard
    assert wizard
    request = Request(
        topic=dialogue.topic,
        turns=tuple(_texts(dialogue)),
        passages=passages_of(passages.current_panel(dialogue)),
        language=dialogue.study.config.language,
        template=tuple(dialogue.extra.get("template", ())),
    )
    return dialogue, wizard, request


@transition
def set_template(dialogue_id: UUID, states: list[int]) -> None:
    dialogue = lock(dialogue_id)
    dialogue.extra["template"] = states
    dialogue.save(update_fields=["extra"])


@transition
def renew(waiting: Waiting) -> bool:
    """Extend the task's lease. False if the dialogue no longer waits for it."""
    dialogue = waiting.locked()
    return dialogue is not None and _lease(dialogue, claimed=True)


@transition
def store_reply(waiting: Waiting, reply: Reply) -> None:
    if not (dialogue := waiting.locked()):
        return
    if dialogue.study.config.pace_models:
        _checked(dialogue, reply)
        dialogue.pending["held"] = {"reply": asdict(reply), **pacing.plan(dialogue, reply.text)}
        dialogue.state = State.PACING
        release_reply(dialogue)
    else:
        _store(dialogue, reply)


def release_reply(dialogue: Dialogue) -> None:
    if not pacing.hold(dialogue):
        _store(dialogue, Reply(**dialogue.pending["held"]["reply"]))


def _checked(dialogue: Dialogue, reply: Reply) -> tuple[Panel, Pick | None, tuple[str, str] | None]:
    panel, pick = passages.current_panel(dialogue), reply.pick
    if not guards.clean(reply.text):
        raise WizardError("The model's reply is empty.")
    try:
        return panel, pick, guards.picked_sentence(panel, pick)
    except Refused:
        raise WizardError(f"The model picked {pick}, which is not on the panel.") from None


def _store(dialogue: Dialogue, reply: Reply) -> None:
    config, text = dialogue.study.config, guards.clean(reply.text)
    extra = reply.extra | reply.details
    panel, pick, picked = _checked(dialogue, reply)
    problems = guards.problems(config, text, panel, picked[1] if picked else "")
    if config.blind and len(text) > config.max_characters:  # No person could send it.
        text, extra = guards.cut(text, config.max_characters), {**extra, "uncut": text}
    turns.store(dialogue, text, pick, picked, problems=problems, extra=extra)


@transition
def record_failure(waiting: Waiting, error: str) -> None:
    if not (dialogue := waiting.locked()):
        return
    dialogue.failures += 1
    emit(dialogue, Event.Kind.FAILURE, audience=(), data={"error": guards.clean(error)})
    if dialogue.failures < TRIES:
        send_again(dialogue)
        return
    if dialogue.state == State.GENERATING:  # Nobody else is seated until it answers a probe.
        WizardVersion.objects.filter(pk=dialogue.seated[Role.WIZARD].wizard_id or 0).update(
            deadline=timezone.now(), error=guards.clean(error)
        )
    dialogues.end(dialogue, Ending.OUR_FAULT)


def send_again(dialogue: Dialogue) -> None:
    if _lease(dialogue, claimed=False):
        enqueue(dialogues.TASKS[State(dialogue.state)], str(dialogue.pk), dialogue.turn_count)


def _lease(dialogue: Dialogue, *, claimed: bool) -> bool:
    """Wait for the task a little longer, or end the dialogue if it has waited too long."""
    if timezone.now() - dialogue.state_at > PATIENCE:
        emit(dialogue, Event.Kind.FAILURE, audience=(), data={"error": "No worker answered."})
        dialogues.end(dialogue, Ending.OUR_FAULT)
        return False
    dialogue.pending["claimed"] = claimed
    dialogue.deadline = after(dialogues.LEASE_SECONDS[State(dialogue.state)])
    dialogue.save(update_fields=["pending", "deadline"])
    return True

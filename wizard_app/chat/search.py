"""A search that the Wizard types. Its results join the panel, and are stored with the turn."""

from uuid import UUID

from django.utils.translation import gettext_lazy as _

from inference.dialogue import Passage, Retrieval, passages_of
from inference.knowledge import retrievers
from wizard_app.chat import guards, passages, turns, visible
from wizard_app.chat.events import access, earlier, emit
from wizard_app.chat.models import Dialogue, Event, State
from wizard_app.crowd.models import Role
from wizard_app.database import transition
from wizard_app.refusals import Refused
from wizard_app.studies.corpora import index_of

RESULTS = 5
SEARCHES_A_TURN = 10


@transition
def search(*, visit_id: UUID, dialogue_id: UUID, key: str, number: int, query: str) -> None:
    dialogue, role = access(visit_id, dialogue_id)
    if earlier(dialogue, role, key):
        return
    if role != Role.WIZARD or not dialogue.study.config.wizard_search:
        raise Refused("no_search", _("You cannot search in this dialogue."))
    turns.check_turn(dialogue, role, State.WRITING, number)
    panel = passages.current_panel(dialogue)
    if sum(group.reason == "search" for group in panel) >= SEARCHES_A_TURN:
        reason = _("You can search %(limit)d times in a turn.")
        raise Refused("searches", reason, limit=SEARCHES_A_TURN)
    query = guards.clean(query)
    shown = {passage.title for passage in passages_of(panel)}
    # A title stands on the panel once, as the formats that merge passages by title need.
    found = Retrieval("search", query, tuple(_best(dialogue, query, shown)))
    passages.show(dialogue, (found,))
    details: dict[str, visible.Json] = {role: {"panel": visible.panel((*panel, found))}}
    emit(dialogue, Event.Kind.SEARCH, audience=[role], sender=(role, key), details=details)


def _best(dialogue: Dialogue, query: str, shown: set[str]) -> list[Passage]:
    assert dialogue.corpus
    hits = retrievers.search(
        index_of(dialogue.corpus),
        [query],
        retriever=dialogue.study.config.retriever,
        k=RESULTS + len(shown),
    )
    return [passage for passage in hits if passage.title not in shown][:RESULTS]

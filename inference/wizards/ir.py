"""The IR baseline: the sentence, and then the reply, that shares the most words. No torch."""

from collections.abc import Sequence

from inference.dialogue import Pick, Reply, Request
from inference.training import Training
from inference.training.weighting import cosines
from inference.wizards.picking import options, sentence_at
from inference.wizards.picking.features import already_said
from inference.wizards.tfidf import Tfidf


class IRSettings(Training):
    repeats: bool = False


class IR(Tfidf[IRSettings]):
    Settings = IRSettings

    def reply(self, requests: Sequence[Request]) -> list[Reply]:
        replies = []
        for request in requests:
            context = " ".join((request.topic, *request.turns[-2:]))
            pick = self._pick(request, context)
            sentence = sentence_at(request, pick) if pick else ""
            replies.append(self.nearest(request, [context, sentence], pick))
        return replies

    def _pick(self, request: Request, context: str) -> Pick | None:
        picks = options(request)
        if len(picks) > 1 and not self.settings.repeats:
            picks = [pick for pick in picks if not already_said(request, pick)]
        if not picks:
            return None
        texts = [f"{request.passages[p.passage].title} {sentence_at(request, p)}" for p in picks]
        scores = cosines(self.words.vectors(texts), self.words.vectors([context]))
        return picks[max(range(len(picks)), key=lambda i: (scores[i], texts[i]))]

"""Check whose turn it is, store the message, retrieve and store the panel, and relay both."""

import json
import os
import site
import sys
from pathlib import Path

from otree.api import BaseConstants, BaseGroup, BasePlayer, BaseSubsession, ExtraModel, Page, models

# wizardlab's own retriever, with nothing else of its packages.
own = list(sys.path)
site.addsitedir(os.environ["WIZARDLAB_PACKAGES"])
from inference.knowledge.index import Index  # noqa: E402
from inference.knowledge.panel import build_panel  # noqa: E402

sys.path[:] = own
INDEX = Index(Path(os.environ["CORPUS_FOLDER"]))
APPRENTICE, WIZARD = 1, 2


class C(BaseConstants):
    NAME_IN_URL, PLAYERS_PER_GROUP, NUM_ROUNDS = "chat", 2, 1


class Subsession(BaseSubsession):
    pass


class Group(BaseGroup):
    pass


class Player(BasePlayer):
    pass


class Turn(ExtraModel):
    group = models.Link(Group)
    text = models.LongStringField()
    pick = models.LongStringField()
    panel = models.LongStringField()


class Chat(Page):
    @staticmethod
    def live_method(player, message):
        texts = [turn.text for turn in Turn.filter(group=player.group)]
        if len(texts) % 2 + 1 != player.id_in_group:
            return {player.id_in_group: {"refused": True}}
        panel = None
        if player.id_in_group == APPRENTICE:
            panel = [
                {"passages": [{"title": p.title, "sentences": p.sentences} for p in group.passages]}
                for group in build_panel(INDEX, message["topic"], [*texts, message["text"]])
            ]
        stored = {"pick": json.dumps(message["pick"]), "panel": json.dumps(panel)}
        Turn.create(group=player.group, text=message["text"], **stored)
        partner = APPRENTICE + WIZARD - player.id_in_group
        return {
            player.id_in_group: {"ack": True},
            partner: {"text": message["text"], "panel": panel},
        }


page_sequence = [Chat]

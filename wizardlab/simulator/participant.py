"""One simulated participant, from the study's link to the last page."""

import asyncio
import json
import random
import secrets
import time
from contextlib import suppress
from typing import Any

from websockets.asyncio.client import ClientConnection

from inference.errors import InputError
from wizardlab.simulator import lines
from wizardlab.simulator.browser import LOST, Browser, Page, receive
from wizardlab.simulator.plan import Plan, Tally

Json = dict[str, Any]
LIVE_STEPS = ("check", "practice", "lobby", "dialogue", "rating")


class Vanished(Exception):
    pass


class TurnedAway(InputError):
    pass


class Participant:
    def __init__(self, plan: Plan, tally: Tally, chance: random.Random, group: str) -> None:
        self.plan, self.tally, self.chance = plan, tally, chance
        self.link = plan.link(group)
        self.browser = Browser(self.link)
        self.on_duty = self.on_shift = bool(group) and plan.shifts
        self.leaves_after: int | None = None  # Messages of their own.
        self.socket: ClientConnection | None = None
        self.state: Json = {}
        self.unanswered: Json | None = None
        self.done_with: object = None  # The situation that the last command answered.
        self.thinking: asyncio.TimerHandle | None = None
        self.timed: set[object] = set()

    async def take_part(self) -> None:
        while not await self._arrive():
            await asyncio.sleep(0.3)
        self.tally.arrivals += 1
        with suppress(Vanished):
            while not self.page.has("data-outcome"):
                await (self._live() if self.page.has("data-when") else self._submit())

    async def _arrive(self) -> bool:
        """False while the server or a round has no room."""
        async with self.tally.door:
            page = await self.browser.open(self.link)
        if page.status == 200:
            page = await self.browser.open(page.url, lines.fill_in(page, self.chance))
        if page.root.find(".//*[@data-refusal='crowded']") is not None:
            await asyncio.sleep(20)  # As that page does.
            return False
        if page.root.find(".//*[@data-refusal='busy']") is not None:
            return False
        self.page = _checked(page)
        return True

    async def end_shift(self) -> None:
        self.on_duty = False
        if self.socket:
            with suppress(*LOST):
                await self.socket.send('{"type":"sync"}')

    async def _submit(self) -> None:
        form = lines.fill_in(self.page, self.chance, self.plan.config)
        if form.get("step") == "between":
            more = self.on_duty if self.on_shift else not self.plan.paired
            if not (more and (self.on_shift or self.tally.take_dialogue())):
                form["stop"] = ""
        self.page = _checked(await self.browser.open(self.page.url, form))

    async def _live(self) -> None:
        self.state = {}
        while self._is_live() and (socket := await self.browser.socket(self.page.url)):
            with suppress(*LOST):
                async with socket:
                    await self._talk(socket)
        if self._is_live():  # The server no longer knows the visit, which the audit will show.
            raise Vanished
        self.page = _checked(await self.browser.open(self.page.url))

    def _is_live(self) -> bool:
        return self.state.get("step", "check") in LIVE_STEPS or bool(self.unanswered)

    async def _talk(self, socket: ClientConnection) -> None:
        self.socket = socket
        if self.unanswered and not self.thinking:
            await socket.send(json.dumps(self.unanswered))
        while self._is_live():
            if reply := self._hear(await receive(socket)):
                await socket.send(json.dumps({"type": reply}))
            if self.state:
                self._time()
                await self._act(socket)

    def _hear(self, frame: Json) -> str | None:
        """Bring the state up to date. Returns the signal to send back, if any."""
        dialogue = self.state.get("dialogue") or {}
        match frame["type"]:
            case "state":
                self.state = frame
                if frame["step"] == "dialogue":
                    self.tally.dialogues.add(frame["dialogue"]["id"])
            case "event":
                change = frame["change"]
                ahead = change["number"] - dialogue.get("number", 0)
                if change["id"] != dialogue.get("id") or ahead > 1:
                    return "sync"
                if ahead == 1:
                    dialogue["turns"] += [change.pop("turn")] if "turn" in change else []
                    dialogue.update(change)
            case "heartbeat":
                mine = self.state.get("version", -1), dialogue.get("number", 0)
                return "sync" if (frame["version"], frame["number"]) > mine else "alive"
            case "ack" | "refused" if self.unanswered and frame["key"] == self.unanswered["key"]:
                self._answered(self.unanswered, frame)
                self.unanswered = None
        return None

    def _answered(self, command: Json, frame: Json) -> None:
        if frame["type"] == "ack":
            if command["type"] == "say" and command["dialogue"] in self.tally.dialogues:
                self.tally.acknowledged[command["dialogue"], self.role, command["text"]] += 1
        elif frame["code"] in ("overlap", "copied"):
            self.done_with = None
        elif frame["code"] not in ("ended", "not_your_turn", "not_seated"):
            raise InputError(f"A simulated participant was refused: {frame['reason']}")

    def _time(self) -> None:
        dialogue = self.state["dialogue"]
        if self.state["step"] != "dialogue" or not dialogue["turns"]:
            return
        turn = dialogue["id"], len(dialogue["turns"]) - 1
        # With a model there is no partner's screen, so a message is timed to the sender's own.
        people = self.plan.paired or self.plan.shifts
        if turn not in self.tally.sent_at or (dialogue["turns"][-1]["mine"] and people):
            return
        for name, times, shown in (
            ("message", self.tally.message_seconds, True),
            ("panel", self.tally.panel_seconds, dialogue["panel"]),
        ):
            if shown and (name, turn) not in self.timed:
                self.timed.add((name, turn))
                times.append(time.monotonic() - self.tally.sent_at[turn])

    async def _act(self, socket: ClientConnection) -> None:
        state, dialogue = self.state, self.state["dialogue"] or {}
        situation: object = state["version"], self.on_duty
        if state["step"] in ("practice", "dialogue"):
            situation = dialogue["id"], dialogue["phase"], len(dialogue["turns"])
        if self.thinking and situation != self.done_with:
            self.thinking.cancel()
            self.thinking = self.unanswered = None
        if self.unanswered or situation == self.done_with or not (command := self._command()):
            return
        self.done_with, self.role = situation, dialogue.get("role", "")
        self.unanswered = {"key": secrets.token_hex(8), "dialogue": dialogue.get("id"), **command}
        if command["type"] == "say" and self.plan.think and state["step"] == "dialogue":
            seconds = self.plan.think * self.chance.uniform(0.5, 1.5)
            self.thinking = asyncio.get_running_loop().call_later(seconds, self._send_soon)
            await socket.send('{"type":"typing"}')
        else:
            await self._send()

    def _send_soon(self) -> None:
        self.thinking = None
        self.sending = asyncio.create_task(self._send())

    async def _send(self) -> None:
        if (command := self.unanswered) and self.socket:
            if command["type"] == "say":
                self.tally.sent_at[command["dialogue"], command["number"]] = time.monotonic()
            with suppress(*LOST):  # It is sent again on the next connection.
                await self.socket.send(json.dumps(command))

    def _command(self) -> Json | None:
        step, dialogue = self.state["step"], self.state["dialogue"]
        if step == "lobby" and self.on_shift and not self.on_duty:
            return {"type": "leave"}
        if step == "check" or (step == "lobby" and self.state["asked"]):
            return {"type": "ready"}
        if step == "rating":
            return {"type": "rate", "scores": lines.scores(self.page, self.chance)}
        if step not in ("practice", "dialogue") or dialogue["phase"] not in ("choose", "write"):
            return None
        if dialogue["phase"] == "choose":
            return {"type": "topic", "title": self.chance.choice(dialogue["offered"])}
        if dialogue["can_finish"]:
            return {"type": "finish"}
        if step == "dialogue" and len(dialogue["turns"]) // 2 == self.leaves_after:
            if self.plan.vanish:
                raise Vanished
            return {"type": "leave"}
        text, pick = lines.message(dialogue, self.plan.config, self.chance)
        return {"type": "say", "number": len(dialogue["turns"]), "text": text, "pick": pick}


def _checked(page: Page) -> Page:
    if page.status == 404:
        raise InputError("The site does not know this study. Does it use this WIZARDLAB_HOME?")
    if page.status != 200:
        error = TurnedAway if page.has("data-refusal") else InputError
        raise error(f"The site answered {page.status}: {page.words()[:300]}")
    return page

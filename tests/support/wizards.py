"""Wizards that misbehave, for a model's process to load."""

import os
import time
from pathlib import Path

from inference.dialogue import Reply


class Faulty:
    """Goes wrong in the given way until it has done so `times` times."""

    def __init__(self, fault, times=1000, tally=None):
        if fault == "load":
            raise RuntimeError("no weights")
        self.fault, self.times, self.tally = fault, times, tally and Path(tally)

    def reply(self, requests):
        if requests[0].turns == ("What is tea?",) and self.fault != "always":
            return [Reply("I pass the probe.") for _ in requests]
        if self.tally:
            with self.tally.open("a") as file:
                file.write("x")
            if self.tally.stat().st_size > self.times:
                return [Reply(f"Process {os.getpid()} answers.") for _ in requests]
        if self.fault == "hang":
            time.sleep(600)
        if self.fault == "die":
            os._exit(1)
        if self.fault == "copy":
            return [Reply(request.passages[0].sentences[0], 0, 0) for request in requests]
        if self.fault == "boast":
            return [Reply("As an AI, I know a lot. " * 9) for _ in requests]
        if self.fault == "pick":
            return [Reply("I picked what is not there.", 15, 0) for _ in requests]
        raise RuntimeError("out of ideas")


class Slow:
    """Takes a moment, and leaves its process id where a test can see that it has begun."""

    def __init__(self, mark):
        self.mark = Path(mark)

    def reply(self, requests):
        if requests[0].turns != ("What is tea?",):
            self.mark.write_text(str(os.getpid()))
            time.sleep(0.7)
        return [Reply(f"This is reply {len(request.turns)}.") for request in requests]

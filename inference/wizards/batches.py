"""Answering a batch so that one bad turn, or too many at once, fails nobody else."""

import json
from collections.abc import Sequence

from inference.dialogue import Reply, Request
from inference.errors import InputError
from inference.wizards import Wizard, WizardError

BATCH = 16


class Batcher:
    def __init__(self, wizard: Wizard) -> None:
        self.wizard = wizard
        self.at_once: int = getattr(wizard, "at_once", 1)
        self.size = BATCH if self.at_once == 1 else 1

    def answer(self, requests: Sequence[Request]) -> list[Reply | WizardError]:
        answers: list[Reply | WizardError] = []
        while batch := requests[len(answers) : len(answers) + self.size]:
            try:
                answers += _checked(self.wizard.reply(batch), len(batch))
                continue
            except Exception as error:
                failure, full = as_failure(error), _out_of_memory(error)
            # Only here, outside `except`, has the traceback let go of the batch's tensors.
            if len(batch) == 1:
                answers.append(failure)
            elif full:
                self.size = len(batch) // 2
            else:
                answers += [answer for request in batch for answer in self.answer([request])]
        return answers


def as_failure(error: Exception) -> WizardError:
    explained = isinstance(error, InputError | WizardError)
    return WizardError(str(error) if explained else f"{type(error).__name__}: {error}")


def _out_of_memory(error: Exception) -> bool:
    # torch raises a RuntimeError, worded one way for a GPU and another for the CPU.
    said = str(error).lower()
    return isinstance(error, MemoryError) or "out of memory" in said or "allocate memory" in said


def _checked(replies: Sequence[Reply], count: int) -> Sequence[Reply]:
    if not isinstance(replies, Sequence) or not all(isinstance(one, Reply) for one in replies):
        raise WizardError("A Wizard's `reply` must return a list of `Reply`.")
    if len(replies) != count:
        raise WizardError(f"The Wizard gave {len(replies)} replies for {count} requests.")
    json.dumps([reply.extra for reply in replies], allow_nan=False)
    return replies

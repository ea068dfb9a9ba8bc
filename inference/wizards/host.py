"""Keeps one Wizard loaded, and gathers the turns that wait for it into batches."""

import queue
import threading
import time
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

from inference.dialogue import Reply, Request
from inference.wizards import Spec, WizardError
from inference.wizards.batches import BATCH, as_failure
from inference.wizards.child import Child

__all__ = ["Host", "WizardError"]

GATHER_SECONDS = 0.02  # How long the first turn of a batch waits for company.
IDLE_SECONDS = 1800  # Then the child ends, and gives its memory back.

Job = tuple[Request | None, Future[Any]]


class Host:
    """Answers requests from any thread."""

    def __init__(self, spec: Spec, *, load_seconds: float, reply_seconds: float) -> None:
        self.spec, self.load_seconds, self.reply_seconds = spec, load_seconds, reply_seconds
        self.batch_size = BATCH
        self._waiting: queue.SimpleQueue[Job] = queue.SimpleQueue()
        self._child: Child | None = None
        self._lanes: ThreadPoolExecutor | None = None
        threading.Thread(target=self._run, name="wizard-host", daemon=True).start()

    def ready(self) -> Future[None]:
        """Done once the Wizard is loaded."""
        return self._submit(None)

    def reply(self, request: Request) -> Future[Reply]:
        return self._submit(request)

    def stop(self) -> None:
        child, self._child = self._child, None
        if child is not None:
            child.kill()

    def _submit(self, request: Request | None) -> Future[Any]:
        future: Future[Any] = Future()
        self._waiting.put((request, future))
        return future

    def _run(self) -> None:
        while True:
            try:
                first = self._waiting.get(timeout=IDLE_SECONDS)
            except queue.Empty:
                self.stop()
                self.batch_size = BATCH
                continue
            try:
                child = self._child
                if child is None or not child.alive:
                    child = self._child = Child(self.spec)
                at_once = child.at_once(self.load_seconds)
            except Exception as error:
                for _, future in _still_wanted(self._gather(first)):
                    future.set_exception(as_failure(error))
                continue
            if at_once == 1:
                self._answer_batch(child, self._gather(first))
            else:
                self._lanes = self._lanes or ThreadPoolExecutor(at_once, "wizard-lane")
                self._lanes.submit(self._answer, child, [first])

    def _gather(self, first: Job) -> list[Job]:
        jobs, until = [first], time.monotonic() + GATHER_SECONDS
        while len(jobs) < self.batch_size:
            try:
                jobs.append(self._waiting.get(timeout=max(0, until - time.monotonic())))
            except queue.Empty:
                break
        return jobs

    def _answer_batch(self, child: Child, jobs: list[Job]) -> None:
        answers = self._answer(child, jobs)
        if not child.alive and len(answers) > 1:
            # It was killed for its memory, or ran past the deadline. Half as many may fit.
            self.batch_size = len(answers) // 2
        elif answers and all(isinstance(answer, WizardError) for answer in answers):
            child.kill()  # After some errors a GPU works only in a new process.

    def _answer(self, child: Child, jobs: list[Job]) -> list[Reply | WizardError]:
        asked = []
        for request, future in _still_wanted(jobs):
            if request is None:
                future.set_result(None)
            else:
                asked.append((request, future))
        if not asked:
            return []
        try:
            answers = child.ask([request for request, _ in asked], self.reply_seconds)
        except WizardError as error:
            answers = [error] * len(asked)
        for (_, future), answer in zip(asked, answers, strict=True):
            if isinstance(answer, WizardError):
                future.set_exception(answer)
            else:
                future.set_result(answer)
        return answers


def _still_wanted(jobs: list[Job]) -> list[Job]:
    return [job for job in jobs if job[1].set_running_or_notify_cancel()]

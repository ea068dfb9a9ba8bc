"""A Wizard in a child process, which can be killed if it hangs and may die alone."""

import itertools
import os
import signal
import threading
from concurrent.futures import Future, ThreadPoolExecutor
from multiprocessing import get_context, parent_process
from multiprocessing.connection import Connection
from typing import Any

from tqdm import tqdm

from inference.dialogue import Reply, Request
from inference.wizards import Spec, WizardError, load
from inference.wizards.batches import Batcher, as_failure

LOADED = 0  # The number of the child's first message.
DIED = "The model's process died. It may be out of memory."


class Child:
    """The parent's end. Questions are numbered, so that several may be open at once."""

    def __init__(self, spec: Spec) -> None:
        context = get_context("spawn")  # CUDA does not survive a fork.
        self._pipe, theirs = context.Pipe()
        self._process = context.Process(target=_serve, args=(spec, theirs), daemon=True)
        self._process.start()
        theirs.close()
        self.alive = True
        self._lock = threading.Lock()
        self._numbers = itertools.count(LOADED + 1)
        self._loaded: Future[Any] = Future()
        self._open = {LOADED: self._loaded}
        self._reader = threading.Thread(target=self._read, name="wizard-child", daemon=True)
        self._reader.start()

    def at_once(self, seconds: float) -> int:
        """Waits until the Wizard is loaded. Returns how many calls it takes at once."""
        return int(self._wait(self._loaded, seconds))

    def ask(self, requests: list[Request], seconds: float) -> list[Reply | WizardError]:
        future: Future[Any] = Future()
        with self._lock:
            number = next(self._numbers)
            self._open[number] = future
            try:
                self._pipe.send((number, requests))
            except OSError:
                raise WizardError(DIED) from None
        return list(self._wait(future, seconds))

    def kill(self) -> None:
        self.alive = False
        self._process.kill()
        self._process.join()

    def _wait(self, future: Future[Any], seconds: float) -> Any:
        try:
            answer = future.result(seconds)
        except TimeoutError:
            answer = WizardError(f"The model did not answer within {seconds:g} seconds.")
        if isinstance(answer, WizardError):
            self.kill()
            raise answer
        return answer

    def _read(self) -> None:
        try:
            while True:
                number, answer = self._pipe.recv()
                self._open.pop(number).set_result(answer)
        except EOFError, OSError:
            self.alive = False
        with self._lock:
            self._pipe.close()
            for future in self._open.values():
                future.set_result(WizardError(DIED))


def _serve(spec: Spec, pipe: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent to handle.
    if hasattr(os, "nice"):
        os.nice(10)
    # Threads that spin while they wait would take the cores that the chats need.
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
    tqdm.set_lock(threading.RLock())  # Its own is a semaphore, which a killed process would leak.
    threading.Thread(target=_end_with_parent, daemon=True).start()
    try:
        batcher = Batcher(load(spec))
    except Exception as error:
        pipe.send((LOADED, as_failure(error)))
        return
    pipe.send((LOADED, batcher.at_once))
    sending, lanes = threading.Lock(), ThreadPoolExecutor(batcher.at_once)

    def answer(number: int, requests: list[Request]) -> None:
        answers = batcher.answer(requests)
        with sending:
            pipe.send((number, answers))

    try:
        while True:
            if batcher.at_once == 1:  # The thread that loaded a model goes on owning it.
                answer(*pipe.recv())
            else:
                lanes.submit(answer, *pipe.recv())
    except EOFError, OSError:
        pass  # The parent has gone.


def _end_with_parent() -> None:
    if parent := parent_process():
        parent.join()
        os._exit(1)

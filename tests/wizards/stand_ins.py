"""Wizards that report their batches, and fail when a message says so."""

import os
import time

from inference.dialogue import Reply


class Echo:
    def __init__(self, fits=100):
        self.fits = fits

    def reply(self, requests):
        said = [request.turns[-1] for request in requests]
        if len(said) > self.fits:
            raise RuntimeError("CUDA out of memory. Tried to allocate 2.00 GiB")
        if "raise" in said:
            raise ValueError("a bad turn")
        if "die" in said:
            os._exit(1)
        time.sleep(600 * ("hang" in said))
        return [Reply(text, extra={"batch": len(said), "pid": os.getpid()}) for text in said]

"""Replies per second of `default`, beside a transformers pipeline called one turn at a time.

python -m benchmarks.wizard_speed [--rounds 2]

Both have the same weights, precision, prompts and token limit, and take turns on the same real
dialogue turns. Ours is timed through the host and its child process, as a worker runs it.
"""

import argparse
import os
import random
import time
from collections import defaultdict
from functools import partial
from typing import Any

import torch
from transformers import pipeline

from benchmarks.wizard_data import given_sentence, rows
from inference.dialogue import Request
from inference.wizards import BUILT_IN
from inference.wizards.batches import BATCH
from inference.wizards.host import Host
from inference.wizards.huggingface import HuggingFaceSettings
from inference.wizards.huggingface.model import load_model


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=2, help=f"each of {BATCH} turns")
    rounds = parser.parse_args().rounds
    spec = BUILT_IN["default"]
    settings = HuggingFaceSettings(**spec.settings)
    host = Host(spec, load_seconds=3600, reply_seconds=600)
    model, tokenizer = load_model(settings)
    plain: Any = pipeline("text-generation", model=model, tokenizer=tokenizer)
    limit = settings.decoding.max_new_tokens
    generate = partial(plain, max_new_tokens=limit, do_sample=False, return_full_text=False)

    def baseline(requests: list[Request]) -> list[str]:
        chats = [settings.prompt.chat(r, "", r.passages[0].sentences[0]) for r in requests]
        return [generate(chat)[0]["generated_text"] for chat in chats]

    def ours(requests: list[Request]) -> list[str]:
        return [future.result().text for future in [host.reply(request) for request in requests]]

    seconds: dict[str, float] = defaultdict(float)
    texts: dict[str, list[str]] = {}

    def timed(name: str, way: Any, requests: list[Request]) -> None:
        start = time.perf_counter()
        texts.setdefault(name, []).extend(way(requests))
        seconds[name] += time.perf_counter() - start

    grounded = [given_sentence(row) for row in rows("grounded-dev") if row["sentence"]]
    warm_up, *turns = random.Random(0).sample(grounded, rounds * BATCH + 1)
    ours([warm_up])
    baseline([warm_up])
    for start in range(0, len(turns), BATCH):
        timed(f"{BATCH} waiting", ours, turns[start : start + BATCH])
        for request in turns[start : start + BATCH]:
            timed("pipeline", baseline, [request])
            timed("one turn", ours, [request])
    host.stop()

    print(f"{model.device}, {model.dtype}, {torch.get_num_threads()} threads, {len(turns)} turns")
    print(f"Load average {os.getloadavg()[0]:.1f}")
    for name, spent in seconds.items():
        tokens = sum(len(tokenizer.encode(text)) for text in texts[name]) / len(turns)
        same = sum(a == b for a, b in zip(texts[name], texts["one turn"], strict=True))
        print(
            f"{name}: {len(turns) / spent:.2f} replies/s, {seconds['pipeline'] / spent:.1f}x, "
            f"{tokens:.1f} tokens a reply, {same} word for word as for one turn"
        )


if __name__ == "__main__":
    main()

"""Turns written for these tests: each question has one sentence, and each sentence one reply."""

import json
import random

FACTS = {
    "owls": ("Owls hunt mice at night.", "They are after mice, in the dark."),
    "bees": ("Bees make honey from nectar.", "Nectar becomes honey in the hive."),
    "trams": ("Trams run on rails in the street.", "You ride them on street rails."),
    "tea": ("Tea is brewed from dried leaves.", "Pour hot water on the leaves."),
    "jazz": ("Jazz began in New Orleans.", "New Orleans gave us that music."),
    "comets": ("Comets are made of ice and dust.", "Think of dusty ice with a tail."),
}
ASKING = ("Tell me about {}.", "What about {}?", "I like {}.")
FILLERS = ("Hi.", "Well.", "Oh.", "Hello.", "Right.", "Say.", "Now.", "Yes.")


def turns(panels=True):
    chance = random.Random(0)
    for number, (filler, asking, subject) in enumerate(
        (filler, asking, subject) for filler in FILLERS for asking in ASKING for subject in FACTS
    ):
        row = {"dialogue": number, "turns": [f"{filler} {asking.format(subject)}"]}
        row["sentence"], row["reply"] = FACTS[subject]
        if panels:
            shown = chance.sample(list(FACTS.values()), len(FACTS))
            row["passages"] = [{"title": "", "sentences": [sentence]} for sentence, _ in shown]
        yield row


def write(path, rows):
    path.write_text("".join(f"{json.dumps(row)}\n" for row in rows))
    return path

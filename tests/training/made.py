"""Turns written for these tests: each question has one sentence, and each sentence one reply."""

import csv
import json
import random
from itertools import product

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


NAMES = ("Blue Owl", "The Old Mill", "Otter", "Café Nord", "Red Kite Inn", "Juniper", "Tin Cup")
FOODS, AREAS = ("Thai", "Greek", "Welsh", "street food"), ("old town", "harbour")


def descriptions(path):
    """An E2E table in which each record is worded in two ways."""
    rows = [("mr", "ref")]
    for name, food, area, dogs in product(NAMES, FOODS, AREAS, ("yes", "no", None)):
        mr = f"name[{name}], food[{food}], area[{area}]" + f", dogFriendly[{dogs}]" * bool(dogs)
        end = {"yes": " It is dog friendly.", "no": " It is not dog friendly.", None: ""}[dogs]
        rows.append((mr, f"{name} serves {food} dishes in the {area}.{end}"))
        rows.append((mr, f"In the {area}, {food} dishes are sold at {name}.{end}"))
    with path.open("w", newline="") as file:
        csv.writer(file).writerows(rows)
    return path


COLOURS = ("Amber", "Coral", "Indigo", "Jade", "Ochre", "Sable", "Teal", "Umber")
THINGS = ("Harbour", "Lantern", "Meadow", "Orchard", "Summit", "Voyage")
TRIPLES = [
    triple
    for colour, thing in product(COLOURS, THINGS)
    for triple in (
        (f"{colour} {thing}", "studio", f"{colour} Pictures"),
        (f"{colour} {thing}", "series", f"{thing} Tales"),
    )
]


def recommendations(fillers=FILLERS[:4]):
    """Asked about a film, the Wizard names its studio or its series."""
    for number, (filler, colour, thing) in enumerate(product(fillers, COLOURS, THINGS)):
        film = f"{colour} {thing}"
        goal, asked, reply = (
            (f"{colour} Pictures", f"Who made {film}?", "It was made by {}."),
            (f"{thing} Tales", f"Which series is {film} in?", "It belongs to {}."),
        )[random.Random(filler + film).randrange(2)]
        row = {"dialogue": number, "turns": [f"{filler} {asked}"], "entities": [film]}
        yield row | {"goals": [goal], "reply": reply.format(goal)}


def graph(path, triples=TRIPLES):
    path.write_text(
        "".join("\t".join(row) + "\n" for row in [("head", "relation", "tail"), *triples])
    )
    return path

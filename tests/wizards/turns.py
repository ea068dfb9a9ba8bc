"""Requests written for these tests."""

from inference.dialogue import Passage, Request

BEES = Passage(
    "Honey bee",
    (
        "A honey bee is a flying insect that lives in large colonies and stores honey.",
        "Workers tell each other where flowers are by means of a waggle dance.",
        "A queen can lay about 2,000 eggs in one day.",
    ),
)
WAX = Passage(
    "Beeswax", ("Beeswax is a natural wax that is used for candles and furniture polish.",)
)
TRAMS = Passage("Tram", ("A tram is a rail vehicle that runs along city streets.",))
PANEL = (BEES, WAX, TRAMS)


def about_bees(*turns, passages=PANEL):
    return Request("Honey bee", turns, passages)


def given(sentence, *turns):
    return Request(turns=turns, passages=(Passage("", (sentence,)),))


UNEQUAL = [
    given(BEES.sentences[2], "How many eggs?"),
    about_bees("I love honey.", "Bees store it.", "Tell me how they find flowers. " * 14),
    Request(),
    given(TRAMS.sentences[0], "What is a tram?"),
    given(WAX.sentences[0], "Hi", "Hello!", "What else do bees make, apart from honey?"),
]

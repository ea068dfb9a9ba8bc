"""Knowledge-grounded dialogue research. These names need no Django set-up."""

from inference.dialogue import (
    Comparison,
    Dialogue,
    Passage,
    Pick,
    Rating,
    Reply,
    Request,
    Retrieval,
    Seat,
    Source,
    Turn,
)
from inference.errors import InputError
from inference.formats import read as read_dialogues
from inference.wizards import Wizard

__all__ = [
    "Comparison",
    "Dialogue",
    "InputError",
    "Passage",
    "Pick",
    "Rating",
    "Reply",
    "Request",
    "Retrieval",
    "Seat",
    "Source",
    "Turn",
    "Wizard",
    "read_dialogues",
]

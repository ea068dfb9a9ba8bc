"""The heuristic of the Ubuntu Dialogue Corpus (Lowe et al., 2015), which keeps two-party chats."""

from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from inference.disentangling.log import Message
from inference.text import STOP_WORDS

BOTS = ("ubotu", "ubottu", "ubot3")
QUESTION_MINUTES, LONGEST_QUESTION = 3, 10


def address(message: Message, nicks: set[str]) -> tuple[str, str]:
    """The recipient, or nothing, and the text without their name."""
    first, _, rest = message.text.partition(" ")
    name = first.removeprefix("@").rstrip(":,.").lower()
    if name in nicks and (first[-1] in ":,." or name not in STOP_WORDS):
        return name, rest.strip()
    return "", message.text


def conversations(messages: Sequence[Message]) -> Iterator[list[int]]:
    """As indexes of `messages`. A question that several people answer is in several."""
    senders = [message.sender.lower() for message in messages]
    nicks = set(senders)
    recipients = [address(message, nicks)[0] for message in messages]
    pairs, open_to_all, addressing = (defaultdict[object, list[int]](list) for _ in range(3))
    for at, (sender, recipient) in enumerate(zip(senders, recipients, strict=True)):
        (addressing if recipient else open_to_all)[sender].append(at)
        if recipient and recipient != sender and sender not in BOTS and recipient not in BOTS:
            pairs[frozenset((sender, recipient))].append(at)

    def within(places: list[int], first: int, last: int) -> range:
        return range(bisect_left(places, first), bisect_right(places, last))

    for between in pairs.values():
        first, last, taken = between[0], between[-1], set(between)
        two, asked = (senders[first], recipients[first]), open_to_all[recipients[first]]
        end = bisect_left(asked, first)
        for at in reversed(asked[max(0, end - LONGEST_QUESTION) : end]):
            if messages[first].minute - messages[at].minute >= QUESTION_MINUTES:
                break
            taken.add(first := at)
        if sum(len(within(addressing[one], first, last)) for one in two) == len(between):
            for one in two:
                taken.update(open_to_all[one][n] for n in within(open_to_all[one], first, last))
        most = max(Counter(senders[at] for at in taken).values())
        if len(taken) >= 3 and not (len(taken) > 5 and most > 0.8 * len(taken)):
            yield sorted(taken)

"""Contact details that people type into a chat."""

import re

_DIGIT = r"[0-9０-９]"
_GAP = r"[\s().\-–−－‐（）]{0,2}"
_CONTACT = re.compile(
    r"(?P<email>(?<![A-Za-z0-9._%+-])[A-Za-z0-9._%+-]+"
    r"(?:[@＠]|\s?[(\[]at[)\]]\s?)[A-Za-z0-9-]+(?:\.[A-Za-z0-9-]+)*\.[A-Za-z]{2,})"
    r"|(?P<id>(?<![0-9A-Za-z])[0-9a-f]{24}(?![0-9A-Za-z]))"  # As Prolific's are.
    rf"|(?P<phone>(?<![0-9０-９.,$€£¥])[+＋(（]?{_DIGIT}(?:{_GAP}{_DIGIT}){{8,14}}(?!{_DIGIT}))"
)
# Long runs of digits that are not phone numbers.
_NUMBER = re.compile(
    r"\(?(?:(?:1[0-9]|20)\d\d\W*){2,}\d{0,2}"  # Years.
    r"|\d{1,3}(?:[ .]\d{3})*[ .]000|\d*0{6}"  # Round figures.
    r"|\d{1,3}\.\d+"  # Decimals.
)
_MAYBE = re.compile(r"[@＠0-9０-９]|at[)\]]")


def _kind(match: re.Match[str]) -> str | None:
    return None if match.lastgroup == "phone" and _NUMBER.fullmatch(match[0]) else match.lastgroup


def contacts(text: str) -> list[str]:
    """The kind of each e-mail address, phone number and recruiter's id in the text."""
    return list(filter(None, map(_kind, _CONTACT.finditer(text)))) if _MAYBE.search(text) else []


def mask(text: str) -> str:
    if not _MAYBE.search(text):
        return text
    return _CONTACT.sub(lambda match: f"[{kind}]" if (kind := _kind(match)) else match[0], text)

"""Turning text in any script into the terms that are indexed and searched."""

import unicodedata
from collections.abc import Iterable

import mmh3
import regex
from Stemmer import Stemmer

# Scripts that put no space between words, or (Korean) between a word and its particles.
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}ー\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_RUN = regex.compile(
    rf"(?V1)([[{_UNSPACED}]--\p{{P}}]+)|([[\p{{L}}\p{{N}}\p{{M}}]--[{_UNSPACED}]]+)"
)
# Characters that are often a whole word: any Han one, and a Korean word's first syllable.
_SHORT_WORD = regex.compile(r"\p{Han}|(?<!\p{Hangul})\p{Hangul}")
# Accents, Hebrew and Arabic vowel points, and invisible characters: people seldom type them.
_UNTYPED = regex.compile(r"[\u0300-\u036f\u05b0-\u05bc\u064b-\u0652\xad\u200c-\u200f\ufe00-\ufe0f]")
# For UTF-8 bytes: lowers ASCII letters, and turns ASCII other than letters and digits into spaces.
_PLAIN = bytes(byte if byte > 127 or chr(byte).isalnum() else 32 for byte in range(256)).lower()


def words(text: str) -> list[str]:
    """Words without case or accents. Unspaced scripts give pairs of characters instead.

    The words of a name stand together, in order, among the words of any text that holds it.
    """
    if text.isascii():
        return text.encode().translate(_PLAIN).decode().split()
    bare = _UNTYPED.sub("", unicodedata.normalize("NFKD", text).casefold())
    found = []
    for run, word in _RUN.findall(unicodedata.normalize("NFC", bare)):
        if len(run) < 2:
            found.append(run or word)
            continue
        alone = {match.start() for match in _SHORT_WORD.finditer(run)}
        for at, character in enumerate(run):
            if at in alone:
                found.append(character)
            if at + 1 < len(run):
                found.append(run[at : at + 2])
    return found


def stem(word: str) -> str:
    """The English stem, which the words of other languages mostly survive."""
    return str(Stemmer("english", 0).stemWord(word)) if word.isascii() else word


def hashed(terms: Iterable[str]) -> bytes:
    """The 32-bit MurmurHash3 of each, so that no vocabulary has to be held in memory."""
    return b"".join([mmh3.mmh3_32_digest(term.encode()) for term in terms])


class _Hashes(dict[bytes, bytes]):
    """Remembers each piece of text. Much of a build is spent here: `lru_cache` is slower."""

    def __missing__(self, piece: bytes) -> bytes:
        if len(self) > 300_000:
            self.clear()
        hashes = hashed(map(stem, words(piece.decode())))
        if len(piece) < 40:
            self[piece] = hashes
        return hashes


_hashes = _Hashes().__getitem__


def packed_terms(text: str) -> bytes:
    """The hashed stems of the words, in order."""
    return b"".join(map(_hashes, text.encode(errors="replace").translate(_PLAIN).split()))

"""The smallest things that two submissions can share, and those that are made of words."""

import re
import unicodedata
from collections.abc import Iterator
from enum import Enum

from msgspec import Struct

from .lines import Comment

PHRASE = 5  # words in a row
_WORDS_IN_A_LINE = 3  # of prose, that say as much about their author as a line of code does
_LETTERS_IN_A_LINE, _MOST_FOR_A_NAME = 50, 0.3
_SHORTEST_COMMENT, _FULL_COMMENT = 4, 10  # words
# Chinese and Japanese put no spaces between words, which have about two characters.
_WORD = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]{1,2}|[^\W_\u3040-\u30ff\u3400-\u9fff]+")
# A formula can be written in few ways, and a link in one.
_NOT_PROSE = re.compile(r"\$\$[^$]*+\$\$|\$[^$\n]*+\$|\]\([^()\s]*+\)|https?://\S++")


class Kind(Enum):
    CODE = "code"
    PROSE = "prose"
    ORDER = "order"  # of two lines
    NAME = "name"
    COMMENT = "comment"
    WRONG_OUTPUT = "wrong output"

    @property
    def is_extra(self) -> bool:
        """These add to a match. That they differ says nothing, since they are easily changed."""
        return self not in (Kind.CODE, Kind.PROSE)


class Passage(Struct, frozen=True):
    kind: Kind
    first: int  # line numbers; for prose, the offsets of its first character and past its last
    last: int
    size: float  # in full lines of code
    prints: tuple[int, ...]  # its fingerprints, which share its size
    function: str = ""
    names: tuple[str, ...] = ()  # of its variables


def words_of(text: str) -> list[str]:
    return _WORD.findall(unicodedata.normalize("NFKC", text).casefold())


def name_passage(name: str, line: Passage) -> Passage:
    size = min(len(name) / _LETTERS_IN_A_LINE, _MOST_FOR_A_NAME)
    return Passage(Kind.NAME, line.first, line.last, size, (hash(name),), line.function, (name,))


def comment_passage(comment: Comment, function: str) -> Passage | None:
    words = words_of(comment.text)
    if len(words) < _SHORTEST_COMMENT:
        return None
    size, prints = min(len(words) / _FULL_COMMENT, 1), _phrases(words) or (hash(tuple(words)),)
    return Passage(Kind.COMMENT, comment.number, comment.number, size, prints, function)


def _phrases(words: list[str]) -> tuple[int, ...]:
    return tuple(hash(tuple(words[n : n + PHRASE])) for n in range(len(words) - PHRASE + 1))


def prose_passages(text: str) -> Iterator[Passage]:
    found = list(_WORD.finditer(_NOT_PROSE.sub(lambda match: " " * len(match[0]), text)))
    words = [unicodedata.normalize("NFKC", word[0]).casefold() for word in found]
    for start, phrase in enumerate(_phrases(words)):
        first, last = found[start].start(), found[start + PHRASE - 1].end()
        yield Passage(Kind.PROSE, first, last, 1 / _WORDS_IN_A_LINE, (phrase,))

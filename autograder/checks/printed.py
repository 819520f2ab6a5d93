"""`capsys`, for what the calls of `student` and `reference` print."""

from typing import NamedTuple

from .standins import Looked


class Captured(NamedTuple):
    out: str
    err: str = ""


class Printed:
    def __init__(self) -> None:
        self._text = ""
        self._is_hidden = False

    def add(self, text: str, is_hidden: bool) -> None:
        self._text += text
        self._is_hidden |= is_hidden

    def readouterr(self) -> Captured:
        """What has been printed since this was last asked."""
        if self._is_hidden:
            raise Looked
        text, self._text = self._text, ""
        return Captured(text)

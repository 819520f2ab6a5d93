"""Split code into logical lines of tokens. Imports nothing of ours.

A student's code is never parsed outside a sandbox, and a copy with a typo is a copy all the same.
"""

import re

from msgspec import Struct

# Each alternative takes time in proportion to what it consumes, whatever the text.
_TOKEN = re.compile(
    r"""
      \#[^\n]*+
    | [rbfuRBFU]{0,2}
      (?: "{3} (?: [^"\\]++ | \\. | "(?!"") )*+ (?:"{3})?
        | '{3} (?: [^'\\]++ | \\. | '(?!'') )*+ (?:'{3})?
        | " (?: [^"\\\n]++ | \\. )*+ "?
        | ' (?: [^'\\\n]++ | \\. )*+ '? )
    | \.?\d [\w.]*+ (?: (?<=[eE]) [-+]\d++ )?
    | \w++
    | \\?\n [ \t]*+
    | (?: \*\* | // | << | >> | [-+*/%@&|^<>=!:] ) = | \*\* | // | ->
    | \S
    """,
    re.VERBOSE | re.DOTALL,
)
OPENING, CLOSING = frozenset("([{"), frozenset(")]}")
_BLOCKS = {"if", "elif", "else", "for", "while", "try", "except", "finally", "with", "def", "class"}
_NEVER_IN_BRACKETS = {"def", "class", "return"}


class Line(Struct):
    """One simple statement, or the head of a block."""

    first: int  # line numbers, from 1
    last: int
    indent: int
    tokens: list[str]


class Comment(Struct):
    number: int
    text: str


def nesting(token: str) -> int:
    """What it adds to the depth of brackets."""
    if token in OPENING:
        return 1
    return -1 if token in CLOSING else 0


def split(source: str) -> tuple[list[Line], list[Comment]]:
    """The lines are the same however the code is spaced, wrapped, or joined with `;` and `:`."""
    lines: list[Line] = []
    comments = []
    number = depth = indent = 0
    line = None
    for token in _TOKEN.findall(f"\n{source}"):
        start = token[0]
        if start == "\n":
            number += 1
            margin = len(token.expandtabs()) - 1
            if not depth:
                line, indent = None, margin
        elif start == "\\":
            number += token.count("\n")
        elif start == "#":
            comments.append(Comment(number, token))
        elif token == ";":
            line = None
        else:
            if depth and token in _NEVER_IN_BRACKETS:  # a bracket was left open
                line, depth, indent = None, 0, margin
            if line is None:
                line = Line(number, number, indent, [])
                lines.append(line)
            depth = max(depth + nesting(token), 0)
            number += token.count("\n")
            line.last = number
            if token == ":" and not depth and line.tokens and line.tokens[0] in _BLOCKS:
                line, indent = None, indent + 1
            else:
                line.tokens.append(token)
    return [line for line in lines if line.tokens], comments

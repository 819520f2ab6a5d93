"""A cell's top-level statements, each as passages that a disguise leaves as they were.

A line is known by its shape, and by its shape together with those of the lines that made its
variables. Neither depends on a name, on the order of methods, or on lines that are put between.
That two lines follow each other adds to a match, and that they do not takes nothing from it.
"""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise

from msgspec import Struct
from msgspec.structs import replace

from .lines import Line, nesting, split
from .passages import Kind, Passage, comment_passage, name_passage
from .shapes import Shape, shape_of

FULL_LINE = 16  # tokens; a shorter line says less about who wrote it
_LONGEST_LINE = 300  # the rest is data
_ORDER = 0.25  # of a full line, for two lines that follow each other
_SAYS_NOTHING = {"import", "from", "pass", "print", "assert", "raise", "del", "global", "%", "!"}
_NEVER_RUNS = [[word, value] for word in ("if", "while") for value in ("False", "0", "None")]


class Definition(Struct):
    """A function, a class, or another top-level statement with its block."""

    binds: set[str]
    uses: set[str]
    passages: list[Passage]


class _Scope(Struct):
    """A function's body, or what is outside every function."""

    name: str
    receiver: str
    parameters: list[str]
    lines: list[tuple[Line, Shape]]


@lru_cache(maxsize=512)  # much of every notebook is the template
def definitions_in(source: str) -> list[Definition]:
    lines, comments = split(source)
    found = [_definition(block) for block in _blocks(list(_live(lines)))]
    code = [(passage, each) for each in found for passage in each.passages]
    code.sort(key=lambda pair: pair[0].last)
    for comment in comments if code else ():  # each goes with the next line, or else the last
        position = bisect_left(code, comment.number, key=lambda pair: pair[0].last)
        line, definition = code[min(position, len(code) - 1)]
        if passage := comment_passage(comment, line.function):
            definition.passages.append(passage)
    return found


def _live(lines: list[Line]) -> Iterator[Line]:
    dead_below = None
    for line in lines:
        if dead_below is not None and line.indent > dead_below:
            continue
        dead_below = line.indent if line.tokens in _NEVER_RUNS else None
        is_docstring = len(line.tokens) == 1 and line.tokens[0][-1] in "'\""
        if dead_below is None and not is_docstring and line.tokens[0] not in _SAYS_NOTHING:
            yield line


def _blocks(lines: list[Line]) -> list[list[Line]]:
    blocks: list[list[Line]] = []
    for line in lines:
        goes_on = line.tokens[0] in ("elif", "else", "except", "finally")
        if blocks and (goes_on or line.indent > blocks[-1][0].indent):
            blocks[-1].append(line)
        else:
            blocks.append([line])
    return blocks


def _definition(block: list[Line]) -> Definition:
    outside, *functions = scopes = _scopes(block)
    head = block[0].tokens
    if head[0] in ("def", "class"):
        binds, uses = set(head[1:2]), set(head[2:])
    else:  # it may change anything that it starts a line with, as `table.dropna(inplace=True)` does
        binds = {name for _, shape in outside.lines for name in shape.sets or shape.names[:1]}
        declared = (line.tokens for line in block if line.tokens[0] in ("def", "class"))
        binds.update(name for tokens in declared for name in tokens[1:2])  # as under `try`
        uses = set()
    attributes: dict[str, int] = {}
    for scope in scopes:
        local = set(scope.parameters)
        for _, shape in scope.lines:
            local.update(shape.sets if scope is not outside else ())
            uses.update(name for name in shape.names if name not in local)
            for name in shape.sets:
                if name[0] == ".":  # the least, since methods may stand in any order
                    origin = _origin(shape, name)
                    attributes[name] = min(origin, attributes.get(name, origin))
    passages = list(_passages(outside, attributes))
    for function in functions:
        function.lines = _without_unused(function.lines)
        passages += _passages(function, attributes)
    return Definition(binds, uses, passages)


def _scopes(block: list[Line]) -> list[_Scope]:
    """A function within a function counts as part of it."""
    scopes = [scope := _Scope("", "", [], [])]
    indent = 0
    for line in block:
        if line.indent <= indent:
            scope = scopes[0]
        if line.tokens[0] == "def" and scope is scopes[0]:
            parameters, indent = _parameters(line.tokens), line.indent
            is_method = block[0].tokens[0] == "class"
            receiver = parameters[0] if parameters and is_method else ""
            scopes.append(scope := _Scope("".join(line.tokens[1:2]), receiver, parameters, []))
        elif line.tokens[0] not in ("def", "class", "@"):
            scope.lines.append((line, shape_of(tuple(line.tokens[:_LONGEST_LINE]), scope.receiver)))
    return scopes


def _parameters(head: list[str]) -> list[str]:
    found, depth = [], 0
    for previous, token in pairwise(head):
        depth += nesting(previous)
        if depth == 1 and previous in ("(", ",") and token.isidentifier():
            found.append(token)
    return found


def _without_unused(lines: list[tuple[Line, Shape]]) -> list[tuple[Line, Shape]]:
    """From the bottom up, so that a variable which only feeds unused ones goes too."""
    mentions = Counter(name for _, shape in lines for name in shape.names)
    kept = []
    for line, shape in reversed(lines):
        if shape.only_sets and all(mentions[name] == 1 for name in shape.sets):
            mentions.subtract(shape.names)
        else:
            kept.append((line, shape))
    return kept[::-1]


def _origin(shape: Shape, name: str) -> int:
    return hash((shape.form, shape.names.index(name)))


def _passages(scope: _Scope, attributes: dict[str, int]) -> Iterator[Passage]:
    origins = {name: place for place, name in enumerate(scope.parameters, 1)}
    previous = None
    for line, shape in scope.lines:
        read = (name for name in shape.names if name not in shape.sets)
        made_from = (origins.get(name) or attributes.get(name, 0) for name in read)
        prints = shape.form, hash((shape.form, *made_from))
        size = min(shape.size / FULL_LINE, 1)
        passage = Passage(Kind.CODE, line.first, line.last, size, prints, scope.name, shape.names)
        yield passage
        if previous:
            order = (hash((previous.form, shape.form)),)
            yield replace(passage, kind=Kind.ORDER, size=_ORDER, prints=order)
        previous = shape
        yield from (name_passage(name, passage) for name in shape.sets if name not in origins)
        origins.update((name, _origin(shape, name)) for name in shape.sets)

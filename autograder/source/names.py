"""Which names a name leads to, whatever the order of the statements."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence

from .statement import Statement


def reached(
    statements: Sequence[Statement], roots: Iterable[str], but: Collection[str] = ()
) -> set[str]:
    """`roots` and every name that their statements use, transitively, never entering `but`."""
    leads_to: dict[str, set[str]] = defaultdict(set)
    for statement in statements:
        for name in statement.binds:
            leads_to[name] |= statement.uses.difference(but)
    found = set(roots)
    pending = list(found)
    while pending:
        new = leads_to[pending.pop()] - found
        found |= new
        pending += new
    return found


def exercised(statements: Sequence[Statement], roots: Iterable[str]) -> set[str]:
    """As `reached`, with each `.attribute` too. A method counts only if something names it."""
    found = set(roots)
    while True:
        new = set()
        for statement in statements:
            if not statement.binds.isdisjoint(found):
                for method, words in statement.reading.words.items():
                    # In a class body, `alias = method` names it without a dot.
                    if method is None or method in found or method[1:] in found:
                        new |= words
        if new <= found:
            return found
        found |= new


def binding(statements: Iterable[Statement], names: Collection[str]) -> list[Statement]:
    return [statement for statement in statements if not statement.binds.isdisjoint(names)]


def excerpt(source: str, statements: Iterable[Statement]) -> str:
    """The source of `statements`, and nothing else."""
    lines = source.split("\n")
    spans = dict.fromkeys((each.lines.start, each.lines.stop) for each in statements)
    return "".join("\n".join(lines[start:stop]) + "\n\n\n" for start, stop in spans)


def module_name(path: str) -> str:
    """`lab.layers` for "lab/layers.py"."""
    return path.removesuffix(".py").removesuffix("/__init__").replace("/", ".")

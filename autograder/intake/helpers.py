"""Find the student's own modules that their cells import, from the text alone.

The handout carries a copy, so this imports only `work`, `errors` and `notebook`.
"""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping

from ..errors import Unreadable
from ..work import Cell, Work
from .notebook import MAX_CODE_CHARACTERS, decode, tidy

# Unanchored, to find `try: import x` too. A false find only makes a module available.
_IMPORT = re.compile(
    r"\bfrom[ \t]+(?P<module>[\w.]++)[ \t]+import\b[ \t]*+(?P<names>\([\w\s,]*+|[\w \t,]*+)"
    r"|(?:\ba?import[ \t]+|(?:import_module|__import__)\([\"'])(?P<modules>[\w. \t,]++)"
    r"|(?:%run|run_line_magic\('run',)(?:[ \t]+-\w)*+[ \t'\"]++(?:\./)?(?P<script>[\w/-]++)"
)
_MAX_DEPTH = 16  # of packages within packages


def all_code(work: Work) -> list[str]:
    """Its code cells, then its modules."""
    return [*(cell.source for cell in work.cells if cell.kind == "code"), *work.helpers.values()]


def find_helpers(
    cells: Iterable[Cell],
    available: Mapping[str, Callable[[], bytes]],
    provided: frozenset[str],
    answer_files: Collection[str] = (),
) -> dict[str, str]:
    """Return source by path. `available` is keyed by POSIX path from the notebook's folder."""

    def read(path: str) -> bytes | None:
        if path in answer_files:  # an LMS may have taken it out of its folder
            reader = available.get(path) or available.get(path.rpartition("/")[2])
            return reader() if reader else None
        own = path in available and path.split("/")[0] not in provided
        return available[path]() if own else None

    return follow_imports(cells, read, answer_files) if available else {}


def follow_imports(
    cells: Iterable[Cell], read: Callable[[str], bytes | None], answer_files: Collection[str] = ()
) -> dict[str, str]:
    """`answer_files` are taken in any case, since a provided module may be what imports them."""
    found: dict[str, str] = {}
    room = MAX_CODE_CHARACTERS
    pending: list[Iterable[str]] = [_paths("", c.source) for c in cells if c.kind == "code"]
    pending.append(answer_files)
    while pending:
        for path in pending.pop():
            if path not in found and (data := read(path)) is not None:
                found[path] = tidy(decode(data))
                room -= len(found[path])
                if room < 0:
                    raise Unreadable(
                        f"{path} takes the imported code past {MAX_CODE_CHARACTERS:,} characters."
                    )
                pending.append(_paths(path, found[path]))
    return dict(sorted(found.items()))


def _paths(importer: str, source: str) -> Iterator[str]:
    """Every file that an import in `source` could mean."""
    for found in _IMPORT.finditer(source.replace("\\\n", " ")):
        listed = found["names"] or found["modules"] or found["script"] or ""
        names = [words[0] for item in listed.lstrip("(").split(",") if (words := item.split())]
        module = (found["module"] or "")[:1000]
        dots = len(module) - len(module.lstrip("."))
        package = module.split(".")
        if dots:
            package = importer.split("/")[:-dots] + package
        for name in ("", *names):
            parts = [part for part in (*package, *re.split("[./]", name)) if part][:_MAX_DEPTH]
            for end in range(1, len(parts) + 1):
                yield "/".join(parts[:end]) + ".py"
                yield "/".join(parts[:end]) + "/__init__.py"

"""Open a submission's files and choose the one to grade. Imports the rest of intake."""

import hashlib
import io
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, lru_cache, partial
from typing import NamedTuple
from zipfile import ZipFile

from msgspec.structs import replace

from ..errors import Unreadable
from ..limits import Limits
from ..source.text import defined_names
from ..work import Cell, Image, Work
from . import files
from .expected import Expected
from .helpers import all_code, find_helpers
from .notebook import decode, read_cells, statements, tidy
from .submission import File, Submission

MAX_CANDIDATES = 200  # notebooks and scripts that are compared within one submission
MAX_COMPARED_CHARACTERS = 10_000_000  # of code, in all of those together
MAX_RIVALS = 8  # answered notebooks, copies and drafts aside, that can be one student's
MAX_NAMED = 5  # files that one message names

_DOCUMENT = re.compile(r"\.(?:pdf|html?|docx?|odt|rtf|rar|7z|tar|t?gz)$", re.IGNORECASE)
_PROSE = re.compile(r'(?s:""".*?(?:"""|\Z))|#.*|\s+')
_STUB = re.compile(r"NotImplementedError|=[ \t]*+\.\.\.|^[ \t]*+\.\.\.[ \t]*$", re.MULTILINE)
_FROM_IMPORT = re.compile(r"^(?:from [\w.]++ import (\([^()]*+|.*)|%run )", re.MULTILINE)

FindImages = Callable[[Sequence[Cell], bytes], dict[str, tuple[Image, ...]]]


class _Item(NamedTuple):
    file: File
    kind: str
    read: Callable[[], bytes]
    order: tuple[int, ...]  # that of each zip around it, then its own


class _Evidence(NamedTuple):
    """Compared in this order, the greater winning."""

    answered: int  # graded names that it defines, other than as the template does
    edited: bool
    finished: int  # minus the number of placeholders left in those definitions
    notebook: bool  # an export of it holds no more, and often less
    order: tuple[int, ...]
    new_text: int


def load(
    submission: Submission,
    expected: Expected,
    limits: Limits,
    find_images: FindImages | None = None,
    may_be_it: Callable[[str], bool] = bool,
) -> Work:
    """`find_images` is given the cells and the bytes of the file that was chosen.

    `may_be_it` is asked about the name of each notebook or script.
    """
    if submission.problem:
        raise Unreadable(submission.problem)
    items = list(_Unpacker(limits).unpack(submission.files))
    scripts = [item for item in items if item.kind == "script"]
    blanks = dict(expected.answer_files)
    candidates = [i for i in items if _may_be_work(i, expected) and may_be_it(i.file.name)]
    has_notebook = any(item.kind == "notebook" for item in candidates)
    if not has_notebook and (alone := _answer_files_alone(scripts, expected)):
        return alone
    if len(candidates) > MAX_CANDIDATES:
        candidates = [item for item in candidates if item.kind == "notebook"] or candidates
    if len(candidates) > MAX_CANDIDATES:
        raise Unreadable(f"It holds more than {MAX_CANDIDATES} notebooks or scripts.")

    works: list[tuple[_Item, Work]] = []
    failures, room = [], MAX_COMPARED_CHARACTERS
    for item in candidates:
        try:
            cells = read_cells(item.read(), item.file.name)
            helpers = find_helpers(cells, _importable(item, scripts), expected.provided, blanks)
        except Unreadable as error:
            harmless = item.kind == "text" or item.file.name.endswith("__init__.py")
            if not harmless or len(items) == 1:
                failures.append((item.kind != "notebook", str(error)))
            continue
        work = Work(item.file.name, cells, helpers)
        works.append((item, work))
        room -= sum(map(len, all_code(work)))
        if room < 0:
            raise Unreadable(f"Its files hold over {MAX_COMPARED_CHARACTERS:,} characters of code.")
    causes = [cause for _, cause in sorted(failures)[:MAX_NAMED]]
    if not works:
        raise Unreadable(" ".join(causes) or _nothing_to_grade(items))
    work = works[0][1]
    if len(works) > 1 or causes:
        work = _choose(works, causes, expected, reuploads=submission.lms == "canvas")
    if find_images:
        chosen = next(item for item, candidate in works if candidate.cells is work.cells)
        work = replace(work, images=find_images(work.cells, chosen.read()))
    exports = {files.split_name(item.file.name)[0] for item, _ in works}
    unread = [
        name
        for item in items
        if _DOCUMENT.search(name := item.file.name) and files.split_name(name)[0] not in exports
    ]
    if unread:
        return replace(work, notes=(*work.notes, f"Not read: {_listed(unread)}."))
    return work


def _answer_files_alone(scripts: Sequence[_Item], expected: Expected) -> Work | None:
    """Handed in without a notebook, they are graded beside the blank one."""
    available = _by_bare_name(scripts)
    helpers = find_helpers((), available, expected.provided, dict(expected.answer_files))
    if not helpers:
        return None
    note = "No notebook was handed in, so the blank one was used."
    return Work(next(iter(helpers)), expected.template, helpers, (note,))


class _Unpacker:
    """Opens zips within zips, against one allowance for the whole submission."""

    def __init__(self, limits: Limits) -> None:
        self.limits, self.zips = limits, 0
        self.seen: list[File] = []

    def unpack(
        self, listing: Sequence[File], archive: ZipFile | None = None, order: tuple[int, ...] = ()
    ) -> Iterator[_Item]:
        self.seen += listing
        if cause := files.excess(self.seen, self.limits):
            raise Unreadable(cause)
        for file in listing:
            if file.problem and file.packed:
                raise Unreadable(f"The zip was refused: {file.name} {file.problem}.")
            read = cache(partial(files.read, file, self.limits, archive))
            item = _Item(file, files.split_name(file.name)[1], read, (*order, file.order))
            if item.kind in ("notebook", "zip"):
                yield from self._notebook_or_zip(item._replace(kind="notebook"))
            elif file.problem or not file.name.endswith("/"):
                yield item

    def _notebook_or_zip(self, item: _Item) -> Iterable[_Item]:
        """Told to hand in one, some students change the extension of the other."""
        try:
            data = item.read()
            if not data.startswith(b"PK"):
                return [item]
            archive = files.open_zip(io.BytesIO(data), item.file.name, files.MAX_DIRECTORY_MB)
        except Unreadable as error:
            return [item._replace(read=partial(_fail, error))]
        self.zips += 1
        if len(item.order) > files.MAX_NESTING:
            raise Unreadable(f"It has zips within zips more than {files.MAX_NESTING} deep.")
        if self.zips > files.MAX_ZIPS:
            raise Unreadable(f"It holds more than {files.MAX_ZIPS} zips.")
        listing = files.list_entries(archive, item.file.source)
        inside = [replace(file, name=f"{item.file.name}/{file.name}") for file in listing]
        return self.unpack(inside, archive, item.order)


def _fail(error: Unreadable) -> bytes:
    raise error


def _may_be_work(item: _Item, expected: Expected) -> bool:
    if item.kind == "notebook":
        return True
    ours = not expected.provided.isdisjoint(item.file.name.split("/"))
    return bool(item.kind or item.file.problem) and not ours


def _nothing_to_grade(items: Sequence[_Item]) -> str:
    if not items:
        return "It holds no files."
    names = _listed(item.file.name for item in items)
    return f"It holds no notebook (.ipynb) or script (.py), only {names}."


def _listed(names: Iterable[str]) -> str:
    names = list(names)
    listed = ", ".join(names[:MAX_NAMED])
    if len(names) > MAX_NAMED:
        listed += f" and {len(names) - MAX_NAMED} more"
    return listed


def _importable(main: _Item, scripts: Sequence[_Item]) -> dict[str, Callable[[], bytes]]:
    """Modules beside the notebook; then any other by its bare name, as after `sys.path.append`."""
    folder = main.file.name[: main.file.name.rfind("/") + 1]
    others = [script for script in scripts if script is not main]
    beside = {
        script.file.name.removeprefix(folder): script.read
        for script in sorted(others, key=lambda script: script.order)
        if script.file.name.startswith(folder)
    }
    return _by_bare_name(others) | beside


def _by_bare_name(scripts: Sequence[_Item]) -> dict[str, Callable[[], bytes]]:
    """Of several, the one in the fewest folders, and then the latest."""
    return {
        script.file.name.rpartition("/")[2]: script.read
        for script in sorted(scripts, key=lambda s: (-s.file.name.count("/"), s.order))
        if files.split_name(script.file.name)[0] not in sys.stdlib_module_names
    }


def _choose(
    works: list[tuple[_Item, Work]], causes: list[str], expected: Expected, reuploads: bool
) -> Work:
    """With `reuploads`, "a-1.ipynb" is what the LMS called a second upload of "a.ipynb"."""
    ranked = [(_weigh(item, work, expected), work) for item, work in works]
    # A module is part of the answered file that imports it, not a rival.
    modules = {
        text for e, work in ranked if e.answered and e.notebook for text in work.helpers.values()
    }
    ranked = [
        pair
        for pair, (item, _) in zip(ranked, works, strict=True)
        if item.kind != "script" or tidy(decode(item.read())) not in modules
    ]
    ranked.sort(key=lambda pair: (pair[0], pair[1].filename), reverse=True)
    if reuploads and ranked[0][0].answered:
        name = files.unclashed(ranked[0][1].filename)
        same = [p for p in ranked if p[0].answered and files.unclashed(p[1].filename) == name]
        latest = max(same, key=lambda pair: pair[0].order)
        ranked.remove(latest)
        ranked.insert(0, latest)
    best, chosen = ranked[0]
    if causes and not best.answered:  # the answers may well be in the file that cannot be read
        raise Unreadable(" ".join(causes))
    rivals = {files.family(work.filename) for e, work in ranked if e.answered and e.notebook}
    if len(rivals) > MAX_RIVALS:
        raise Unreadable(
            f"It holds {len(rivals)} differently named notebooks with answers, as a class would. "
            "Keep only the one to grade or, if it is a class, unpack it and grade that folder."
        )
    notes = [f"{chosen.filename} was graded. {cause}" for cause in causes]
    reasons: dict[str, list[str]] = {}
    for evidence, work in ranked[1:]:
        if evidence.answered or evidence.notebook:
            reason = "the same" if work.cells == chosen.cells else _why_not(evidence, best)
            reasons.setdefault(reason, []).append(work.filename)
    for reason, names in reasons.items():
        notes.append(f"{chosen.filename} was graded, not {_listed(names)} ({reason}).")
    return replace(chosen, notes=tuple(notes))


def _why_not(other: _Evidence, best: _Evidence) -> str:
    if not other.answered:
        return "no answers in code"
    if other[:3] < best[:3]:
        return "fewer answers"
    if other.notebook < best.notebook:
        return "a script, with no more answers"
    older = other.order < best.order[: len(other.order)]
    return "older" if older else "as many answers: check which was meant"


def _weigh(item: _Item, work: Work, expected: Expected) -> _Evidence:
    blank = _template_definitions(expected)
    code = [cell.source for cell in work.cells if cell.kind == "code"]
    taken = " ".join(found[1] or "*" for cell in code for found in _FROM_IMPORT.finditer(cell))
    wanted = expected.names if "*" in taken else expected.names & set(re.findall(r"\w+", taken))
    own = _definitions(code, expected.names)
    answers = {
        name: definition
        for defined in (_definitions(work.helpers.values(), wanted), own)
        for name, definition in defined.items()
        if definition != blank.get(name)
    }
    template = {Cell(cell.kind, cell.source.strip()) for cell in expected.template}
    new = sum(len(c.source) for c in work.cells if Cell(c.kind, c.source.strip()) not in template)
    stubs = sum(stubs for _, stubs in answers.values())
    return _Evidence(len(answers), new > 0, -stubs, item.kind == "notebook", item.order, new)


@lru_cache(maxsize=1)
def _template_definitions(expected: Expected) -> dict[str, tuple[bytes, int]]:
    code = [cell.source for cell in expected.template if cell.kind == "code"]
    return _definitions([*dict(expected.answer_files).values(), *code], expected.names)


def _definitions(sources: Iterable[str], names: frozenset[str]) -> dict[str, tuple[bytes, int]]:
    """Each name's last definition: a hash of it without its prose, and its placeholders."""
    found = {}
    for source in sources:
        for statement in statements(source):
            for name in names.intersection(defined_names(statement)):
                bare = _PROSE.sub("", statement).encode()
                found[name] = hashlib.sha256(bare).digest(), len(_STUB.findall(statement))
    return found

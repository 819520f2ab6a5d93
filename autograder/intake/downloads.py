"""Read who handed in what, and when, from the names in an LMS's download.

Imports `dates`, `files`, `notebook` and `submission`. Submissions leave here without their digest.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from datetime import datetime
from itertools import takewhile

from msgspec.structs import replace

from ..errors import Unreadable, UserError
from ..limits import Limits
from . import files
from .dates import read_date
from .notebook import decode
from .submission import File, Member, Submission

MAX_METADATA_MB = 500  # Gradescope's holds the results of every attempt

Claim = tuple[File, Submission, File | None]  # a listed file, its attempt, the file within that


def recognise(listing: Sequence[File], limits: Limits) -> tuple[list[Submission], list[File]]:
    """Every attempt in a download, and the files that belong to none."""
    for reader in _READERS:
        attempts: dict[Submission, list[File]] = {}
        claimed = set()
        for listed, attempt, file in reader(listing, limits):
            claimed.add(listed.name)
            own = attempts.setdefault(attempt, [])
            if file and file.name:
                own.append(file)
        if attempts:
            claimed |= {"index.html", "submission_metadata.yml"}
            found = [replace(attempt, files=tuple(own)) for attempt, own in attempts.items()]
            return found, [file for file in listing if file.name not in claimed]
    return [], list(listing)


def _named(file: File, name: str, order: int = 0) -> File:
    return replace(file, name=name, order=order)  # a download's own dates say nothing


_CANVAS = re.compile(
    # A name may end in a small number ("team_3"), and the file's own name may start with one.
    # Canvas keeps the marks that Hindi, Thai and decomposed accents need, which are not in \w.
    r"(?P<name>[\w\x80-\U0010ffff]*?(?:_\d\d?(?=_\d{3,}_\d{3,}_))?)(?<!\dT\d\d)_(?P<late>LATE_|late_)?"
    r"(?!(?:19|20)\d\d_1?\d_[0-3]\d(?!\d))"  # not a date, nor its time, as in Otter's exports
    r"(?P<id>[1-9]\d*|(?<=anon_)[^\W_]+|(?<=_)\d{4,})_"
    r"(?:(?P<attachment>[1-9]\d*)_(?P<file>[^/]+)|(?P<page>text\.html|link\.html))"
)
_CANVAS_ANONYMOUS = re.compile(r"(?:LATE_)?anon")
_BEST_FOR_FEEDBACK = {"zip": 2, "notebook": 2, "script": 1}


def _is_late(name: re.Match[str]) -> bool:
    return bool(name["late"]) or name["name"] == "LATE_anon"


def _canvas(listing: Sequence[File], limits: Limits) -> Iterator[Claim]:
    found = [(file, m) for file in listing if (m := _CANVAS.fullmatch(file.name))]
    # So loose a pattern also fits hw_1_2_a.ipynb beside hw_1_2_b.ipynb, which are two students'.
    notebooks = [(m["id"], m["attachment"]) for f, m in found if f.name.endswith(".ipynb")]
    if (
        len({m["id"] for _, m in found}) < len({(m["id"], m["name"]) for _, m in found})
        or len(set(notebooks)) < len(notebooks)
        or 2 * len(found) < len({f.name.split("/")[0] for f in listing if files.is_work(f)})
    ):
        return
    attachments = defaultdict(list)
    for file, m in found:
        if m["attachment"]:
            rank = _BEST_FOR_FEEDBACK.get(files.split_name(file.name)[1], 0)
            attachments[m["id"], _is_late(m)].append((int(m["attachment"]), rank, file.name))
    for file, m in found:
        anonymous = _CANVAS_ANONYMOUS.fullmatch(m["name"])
        attempt = Submission(m["id"], "", "canvas", "" if anonymous else m["name"], _is_late(m))
        if own := attachments[m["id"], _is_late(m)]:
            main = max(own, key=lambda each: (each[1], each[0]))
            attempt = replace(attempt, order=max(own)[0], canvas_file=main[2])
        name = m["page"] or m["file"]
        if name.endswith(".py"):  # `import` needs its first name back
            name = files.unclashed(name)
        yield file, attempt, _named(file, name, int(m["attachment"] or 0))


_MOODLE = re.compile(
    r"(?P<name>[^/]{1,300}?)(?:_(?P<id>\d+))?_assignsubmission_[a-z]+(?:_?/|_)(?P<file>.*)"
)


def _moodle(listing: Sequence[File], limits: Limits) -> Iterator[Claim]:
    for file in listing:
        if "_assignsubmission_" in file.name and (m := _MOODLE.fullmatch(file.name)):
            attempt = Submission(m["id"] or m["name"], "", "moodle", m["name"])
            yield file, attempt, _named(file, m["file"])


_BLACKBOARD = re.compile(
    r"(?P<head>[^/]+?_[^/]+?)_(?:attempt|poging|Versuch|intento|tentativ[aeo])"
    r"_(?P<time>\d{4}(?:-\d\d){5})(?:\.txt|_(?P<file>.+))"
)
_RECEIPT = re.compile(r"[^:\n]+: *(?P<name>.*?) *\((?P<username>[^()\n]+)\)\s*$", re.MULTILINE)


def _blackboard(listing: Sequence[File], limits: Limits) -> Iterator[Claim]:
    found = [(file, m) for file in listing if (m := _BLACKBOARD.fullmatch(file.name))]
    # Both the title and a username may hold underscores; a receipt shows where one ends.
    titles, names = set(), {}
    for file, m in found:
        if not m["file"] and not file.problem:
            receipt = _RECEIPT.match(_text(file, limits)[:500])
            if receipt and m["head"].endswith(f"_{receipt['username']}"):
                titles.add(m["head"].removesuffix(receipt["username"]))
                names[m["head"]] = files.printable(receipt["name"])
    prefixes = [*sorted(titles, key=len, reverse=True), _shared_title(m["head"] for _, m in found)]
    for file, m in found:
        head = m["head"]
        title = next((p for p in prefixes if p and head.startswith(p)), head[: head.rfind("_") + 1])
        when = None
        with suppress(ValueError):
            when = datetime.strptime(m["time"], "%Y-%m-%d-%H-%M-%S")
        attempt = Submission(
            head.removeprefix(title), "", "blackboard", names.get(head, ""), None, when
        )
        yield file, attempt, _named(file, m["file"] or "")


def _shared_title(heads: Iterable[str]) -> str:
    """`Lab_1_` for `Lab_1_s1` and `Lab_1_s2`."""
    columns = zip(*(head.split("_")[:-1] for head in heads), strict=False)
    return "".join(f"{words[0]}_" for words in takewhile(lambda c: len(set(c)) == 1, columns))


def _text(file: File, limits: Limits) -> str:
    try:
        return decode(files.read(file, limits))
    except Unreadable:
        return ""


_BRIGHTSPACE = re.compile(
    r"(?P<user>\d+)-(?P<folder>\d+) - (?P<who>[^/]{1,200}?) ?- "
    r"(?P<date>(?:(?! - )[^/]){0,24}?\d{4}(?:(?! - )[^/]){0,16}? "
    r"\d\d?[_.h]?\d\d(?: ?[AaPp]\.?[Mm]\.?)?)"
    r"(?: \(\d+\))?(?:/| - )(?P<file>.*)"
)


def _brightspace(listing: Sequence[File], limits: Limits) -> Iterator[Claim]:
    found = [(file, m) for file in listing if (m := _BRIGHTSPACE.fullmatch(file.name))]
    owners = defaultdict(set)
    for _, m in found:
        owners[m["user"]].add(m["who"].split(" - ")[0])
    for file, m in found:
        student = m["user"] if len(owners[m["user"]]) == 1 else f"{m['user']}-{m['folder']}"
        group, _, name = m["who"].rpartition(" - ")
        when = read_date(m["date"])
        attempt = Submission(student, "", "brightspace", name, None, when, group=group)
        if not when:
            attempt = replace(attempt, unread_time=m["date"])
        yield file, attempt, _named(file, m["file"])


def _gradescope(listing: Sequence[File], limits: Limits) -> Iterator[Claim]:
    metadata = next((file for file in listing if file.name == "submission_metadata.yml"), None)
    if metadata is None:
        return
    try:
        text = decode(files.read(metadata, replace(limits, notebook_mb=MAX_METADATA_MB)))
    except Unreadable as error:
        raise UserError(f"{error} Export the submissions from Gradescope again.") from None
    _, *parts = re.split(r"(?m)^submission_(\d+)\S*:", text)
    attempts = {n: _submitters(n, entry) for n, entry in zip(parts[::2], parts[1::2], strict=True)}
    for attempt in attempts.values():
        yield metadata, attempt, None
    for file in listing:
        if m := re.fullmatch(r"submission_(\d+)/(.*)|(?:submission_)?(\d+)\.\w+", file.name):
            number = m[1] or m[3]
            attempt = attempts.get(number) or Submission(number, "", "gradescope")
            yield file, attempt, _named(file, m[2] if m[1] else file.name)


def _submitters(number: str, entry: str) -> Submission:
    """Only two keys are parsed: the rest is long, and is not always valid YAML."""
    import yaml

    wanted = r"(?m)^  '?:(?:submitters|created_at)'?:.*(?:\n(?:  - |   ).*)*"
    loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)  # all strings, so 007 stays 007
    try:
        fields = yaml.load("\n".join(re.findall(wanted, entry)), loader)
        members = tuple(
            Member(*(files.printable(person.get(key, "")) for key in (":sid", ":name", ":email")))
            for person in fields.get(":submitters") or ()
        )
        created = re.sub(r" (?=Z|[-+]\d)", "", fields.get(":created_at", ""))
        when = datetime.fromisoformat(created) if created else None
    except (yaml.YAMLError, ValueError, AttributeError, TypeError):
        note = "Its entry in submission_metadata.yml could not be read."
        return Submission(number, "", "gradescope", notes=(note,))
    name = ", ".join(member.name for member in members)
    return Submission(number, "", "gradescope", name, None, when, members)


_READERS: tuple[Callable[[Sequence[File], Limits], Iterator[Claim]], ...] = (
    _gradescope,
    _moodle,
    _blackboard,
    _brightspace,
    _canvas,
)

"""Write similarity.csv and the pages. They are for staff alone."""

import csv
import io
from collections import Counter
from pathlib import Path

from msgspec import Struct

from ..gradebook.comparison import FOLDER
from ..gradebook.records import stamp
from ..gradebook.spreadsheet import as_text
from ..gradebook.whole_file import write_whole
from ..reports.rendering import render
from .evidence import Weigher
from .findings import Findings, in_order
from .scoring import FLAGGED, Match
from .sources import Source

TABLE = "similarity.csv"
INDEX = Path(FOLDER, "index.html")
_ALL_PAIRS_UP_TO = 200  # past that, a pair has a page if it is one submission's closest
_CLOSEST_UNFLAGGED = 10


class _Row(Struct):
    first: Source
    second: Source
    score: float
    reason: str
    page: str


def write_files(out: Path, findings: Findings) -> None:
    folder = out / FOLDER
    chosen = _with_pages(findings.flagged)
    unflagged = findings.pairs[len(findings.flagged) :][:_CLOSEST_UNFLAGGED]
    flagged_rows = [_write_pair(folder, findings, pair) for pair in chosen]
    other_rows = [_write_pair(folder, findings, pair) for pair in unflagged]
    index = render(
        "similarity.html",
        title=findings.gathered.title,
        findings=findings,
        flagged=flagged_rows,
        unflagged=other_rows,
        clusters=[[findings.sources[n] for n in cluster] for cluster in findings.clusters()],
        threshold=FLAGGED,
    )
    write_whole(out / INDEX, index.encode())
    write_whole(out / TABLE, _table(findings).encode())
    pages = {row.page for row in (*flagged_rows, *other_rows)}
    for path in folder.glob("pair-*.html"):  # an old flag must not outlive the run that drops it
        if path.name not in pages:
            path.unlink()


def _with_pages(flagged: list[Match]) -> list[Match]:
    chosen, pages = list[Match](), Counter[int]()
    for pair in flagged:
        if len(chosen) < _ALL_PAIRS_UP_TO or not (pages[pair.source] and pages[pair.other]):
            chosen.append(pair)
            pages.update(in_order(pair))
    return chosen


def _write_pair(folder: Path, findings: Findings, pair: Match) -> _Row:
    weigher = Weigher(findings, pair)
    first, second = (findings.sources[position] for position in in_order(pair))
    name = f"pair-{stamp(first.label, second.label)}.html"
    row = _Row(first, second, pair.score, weigher.reason, name)
    page = render(
        "pair.html",
        title=findings.gathered.title,
        row=row,
        evidence=weigher.evidence(),
        order=(0, 1) if pair.source < pair.other else (1, 0),
        threshold=FLAGGED,
    )
    write_whole(folder / name, page.encode())
    return row


def _table(findings: Findings) -> str:
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(["first", "second", "score", "flagged"])
    for pair in findings.pairs:
        labels = (as_text(findings.sources[position].label) for position in in_order(pair))
        writer.writerow([*labels, f"{pair.score:.3f}", "yes" if pair.score >= FLAGGED else "no"])
    return text.getvalue()

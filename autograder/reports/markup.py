"""A question's result as HTML, for feedback pages and the notebook. Also part of the handout."""

import math
import re
from collections.abc import Sequence
from functools import lru_cache
from html import escape

from ..results import CheckResult, Outcome, Picture, Place, Problem, QuestionResult
from .rounding import apportion, short
from .text import circumstances, failures, notes

# Colours are translucent and text inherits its own, so that both light and dark themes work.
STYLE = """
.ag ul{list-style:none;margin:.3em 0!important;padding:0!important}
.ag li{margin:.25em 0;padding-left:1.4em;position:relative;overflow-wrap:anywhere}
.ag .ag-mark{position:absolute;left:0;font-weight:700}
.ag .ag-pass .ag-mark{color:#2b9348}.ag .ag-fail .ag-mark{color:#d93a3a}
.ag .ag-aside{opacity:.7;font-size:.88em;margin-left:.5em}
.ag .ag-detail{margin:.3em 0 .7em;padding:.4em .7em;border-left:3px solid #d93a3a80;
 background:#80808012}
.ag .ag-detail div{margin:.15em 0;white-space:pre-wrap}
.ag code{font-size:.92em;background:none!important;padding:0!important;white-space:pre-wrap}
.ag .ag-note{margin:.5em 0;padding:.4em .7em;border-left:3px solid #e0a100;background:#e0a1001c}
.ag .ag-arrays{display:flex;flex-wrap:wrap;gap:.4em 1.5em;overflow-x:auto}
.ag .ag-arrays table{border-collapse:collapse;margin:0!important;width:auto;table-layout:auto;
 font:.8em/1.3 ui-monospace,monospace}
.ag .ag-arrays caption{caption-side:top;text-align:left;white-space:nowrap;padding:.3em 0}
.ag .ag-arrays tr{background:none!important}
.ag .ag-arrays td{border:1px solid #80808050;padding:.2em .45em;text-align:right;white-space:nowrap}
.ag .ag-arrays th{padding:.2em .45em;text-align:right;white-space:nowrap}
.ag .ag-arrays .ag-off{background:#d93a3a38}.ag .ag-arrays .ag-right{background:#2b934830}
.ag li summary{cursor:pointer;list-style:none;display:block}
.ag li summary::-webkit-details-marker{display:none}
.ag li summary .ag-aside::after{content:" ▸"}.ag li [open]>summary .ag-aside::after{content:" ▾"}
"""


def question_html(question: QuestionResult, score: float | None = None) -> str:
    """Only the first failure is unfolded. With a `score`, checks show points that add up to it."""
    failed = failures(question)
    repeated = {id(check) for check, repeats in failed if repeats}
    folded = {id(check) for check, _ in failed[1:]}
    items = "".join(
        _check(check, id(check) in repeated, id(check) in folded, figures)
        for check, figures in zip(question.checks, _figures(question, score), strict=True)
    )
    said = "".join(
        f'<div class="ag-note"><b>{label}:</b> {with_code(text)}</div>'
        for label, text in notes(question)
    )
    return f'<div class="ag">{said}<ul>{items}</ul></div>'


def _figures(question: QuestionResult, score: float | None) -> list[str]:
    if score is None:
        return [""] * len(question.checks)
    earned = apportion([check.earned for check in question.checks], score)
    lost = apportion([c.points - c.earned for c in question.checks], question.points - score)
    return [f"{short(e)} / {short(e + rest)}" for e, rest in zip(earned, lost, strict=True)]


def problems_html(problems: Sequence[Problem]) -> str:
    items = "".join(
        f'<div class="ag-detail">{_place(p.place)}<div>{escape(p.message)}</div></div>'
        for p in problems
    )
    return f'<div class="ag">{items}</div>' if items else ""


@lru_cache(maxsize=1024)  # in a class, most students pass a check in the same way
def _check(check: CheckResult, repeats: bool, folded: bool, figures: str) -> str:
    passed = check.outcome is Outcome.PASSED
    asides = [figures] if figures else []
    if check.hidden:
        asides.append("hidden")
    if not passed:
        asides.append("as above" if repeats else check.outcome)
    aside = f'<span class="ag-aside">{" · ".join(asides)}</span>' if asides else ""
    body = ""
    if (detail := check.detail) and not repeats:
        call = f"<div><code>{escape(detail.call)}</code></div>" if detail.call else ""
        place = _place(detail.place) if detail.place else ""
        if detail.values:
            place += f"<div>{with_code(circumstances(detail))}</div>"
        place += "".join(_place(caller, "called from ") for caller in detail.callers)
        picture = _picture(detail.picture) if detail.picture else ""
        reason = f"<div>{with_code(detail.reason)}</div>"
        body = f'<div class="ag-detail">{call}{reason}{place}{picture}</div>'
    kind, mark = ("pass", "✓") if passed else ("fail", "✗")
    title = f'<span class="ag-mark">{mark}</span>{with_code(check.title)}'
    if body and folded:
        return (
            f'<li class="ag-fail"><details><summary>{title}{aside}</summary>{body}</details></li>'
        )
    return f'<li class="ag-{kind}">{title}{aside}{body}</li>'


def _place(place: Place, label: str = "") -> str:
    return f"<div>{label}<b>{escape(str(place))}:</b> <code>{escape(place.source)}</code></div>"


def _picture(picture: Picture) -> str:
    gaps: Sequence[Sequence[float]] = picture.wrong or [
        [_gap(float(a), float(b), picture.tolerance) for a, b in zip(*rows, strict=True)]
        for rows in zip(picture.yours, picture.expected, strict=True)
    ]

    def table(caption: str, values: Sequence[Sequence[float | str]], tint: str) -> str:
        rows = [
            "".join(_cell(value, tint if gap else "") for value, gap in zip(*pair, strict=True))
            for pair in zip(values, gaps, strict=True)
        ]
        if picture.rows:
            labelled = zip(picture.rows, rows, strict=True)
            heading = "".join(f"<th>{escape(label)}</th>" for label in ("", *picture.columns))
            rows = [heading, *(f"<th>{escape(label)}</th>{row}" for label, row in labelled)]
        body = "".join(f"<tr>{row}</tr>" for row in rows)
        return f"<table><caption>{caption} {escape(picture.caption)}</caption>{body}</table>"

    tables = table("yours", picture.yours, "ag-off") + table(
        "expected", picture.expected, "ag-right"
    )
    if not picture.rows:
        tables += table("difference", gaps, "ag-off")
    return f'<section class="ag-arrays">{tables}</section>'


def _gap(yours: float, expected: float, tolerance: float) -> float:
    is_same = yours == expected or (math.isnan(yours) and math.isnan(expected))
    return 0 if is_same or abs(yours - expected) <= tolerance else yours - expected


def _cell(value: float | str, tint: str) -> str:
    if isinstance(value, str):
        text = escape(value)
    elif math.isfinite(value) and value == round(value) and abs(value) < 1e6:
        text = f"{int(value)}"
    else:
        text = f"{value:.3g}"
    return f'<td class="{tint}">{text}</td>' if tint else f"<td>{text}</td>"


def with_code(text: str) -> str:
    """Text in which only backticks mean anything."""
    return re.sub(r"`([^`\n]+)`", r"<code>\1</code>", escape(text))

"""The Jinja environment that every page shares. Everything is escaped unless marked here."""

from collections.abc import Iterable, Mapping
from functools import cache, lru_cache
from html import escape
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from ..gradebook.flags import flagged
from ..gradebook.records import Item
from ..gradebook.rows import once_for_each
from . import markup
from .pasted import with_placeholders, without_data
from .rounding import short

_HERE = Path(__file__).parent


def style(*sheets: str) -> str:
    own = [(_HERE / "static" / f"{name}.css").read_text("utf-8") for name in sheets]
    return "\n".join([markup.STYLE, *own])


def _prose(text: str) -> Markup:
    from .prose import prose_html  # slow to import

    return Markup(prose_html(text))


def _comment(text: str) -> Markup:
    from .prose import comment_html

    return Markup(comment_html(text))


@lru_cache(maxsize=4096)
def _points(value: float | None) -> Markup:
    return Markup("–" if value is None else short(value))


@lru_cache(maxsize=2**14)
def _link(text: str, address: str | None) -> Markup:
    if not address:
        return Markup(escape(text))
    return Markup(f'<a href="{escape(address)}">{escape(text)}</a>')


def _linked(students: Iterable[str], links: Mapping[str, str], labels: Mapping[str, str]) -> Markup:
    return Markup(", ".join(_link(labels.get(key, key), links.get(key)) for key in students))


_environment = Environment(
    loader=FileSystemLoader(_HERE / "templates"),
    autoescape=True,
    auto_reload=False,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_environment.filters.update(
    points=_points,
    prose=_prose,
    comment=_comment,
    with_placeholders=with_placeholders,
    without_data=without_data,
    with_code=lru_cache(maxsize=1024)(lambda text: Markup(markup.with_code(text))),
    link=_link,
    linked=_linked,
    cells=once_for_each(lambda row: Markup(render("report_row.html", row=row))),
    flagged=flagged,
    checks=lambda question, score: Markup(markup.question_html(question, score)),
    problems=lambda problems: Markup(markup.problems_html(problems)),
)
_environment.globals.update(Item=Item, style=cache(lambda *sheets: Markup(style(*sheets))))


def warm_up() -> None:
    """Pay for compiling and importing now, so that no request has to."""
    _prose("$x$")
    for name in _environment.list_templates():
        _environment.get_template(name)


def render(template: str, **values: object) -> str:
    return _environment.get_template(template).render(values)

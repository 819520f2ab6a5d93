"""The Jinja environment that every page shares. Everything is escaped unless marked here."""

from functools import cache
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from ..gradebook.records import Item
from . import markup

_HERE = Path(__file__).parent


def style(*sheets: str) -> str:
    own = [(_HERE / "static" / f"{name}.css").read_text("utf-8") for name in sheets]
    return "\n".join([markup.STYLE, *own])


def _prose(text: str) -> Markup:
    from .prose import prose_html  # slow to import, and not needed until something is marked

    return Markup(prose_html(text))


def _points(value: float | None) -> str:
    return "–" if value is None else f"{value:.2f}".rstrip("0").rstrip(".")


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
    checks=lambda question: Markup(markup.question_html(question)),
    problems=lambda problems: Markup(markup.problems_html(problems)),
)
_environment.globals.update(Item=Item, style=cache(lambda *sheets: Markup(style(*sheets))))


def render(template: str, **values: object) -> str:
    return _environment.get_template(template).render(values)

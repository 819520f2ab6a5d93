"""Anyone's Markdown and maths as HTML that runs and fetches nothing. Imports nothing of ours."""

import re
from functools import lru_cache
from html import escape
from typing import Any
from xml.etree.ElementTree import tostring

import nh3
from latex2mathml.converter import convert_to_element
from markdown_it import MarkdownIt
from mdit_py_plugins.dollarmath import dollarmath_plugin

# Past these sizes, text is shown as typed: the parsers are worse than linear on odd input.
_LONGEST_TEXT = 10_000
_LONGEST_FORMULA = 1_000
_MOST_TABLE_CELLS = 2_000  # a short row is padded to the width of the heading
# Macros and repeated columns can expand without bound; a phantom would hide text from the marker.
_UNRENDERED = re.compile(
    r"\\(\w*command|\w*def|let|\w*environment|Declare|\w*phantom)|\*\s*\{?\d\d"
)
_MATH_TAGS = "math mi mn mo mrow ms mspace mtext msub msup msubsup mfrac msqrt mroot mover munder"
_MATH_TAGS += " munderover mtable mtr mtd mstyle mpadded menclose"
_MATH_ATTRIBUTES = "display displaystyle mathvariant stretchy fence form accent linethickness"


def _formula(latex: str, options: dict[str, Any]) -> str:
    as_typed = f"<code>{escape(latex)}</code>"
    if len(latex) > _LONGEST_FORMULA or _UNRENDERED.search(latex):
        return as_typed
    try:
        tree = convert_to_element(latex, display="block" if options["display_mode"] else "inline")
    except Exception:  # its errors share no narrower base
        return as_typed
    # The converter keeps symbols as numeric entities, which must not be escaped a second time.
    return tostring(tree, encoding="unicode").replace("&amp;#x", "&#x")


_markdown = (
    MarkdownIt("commonmark", {"html": False})
    .enable(["table", "strikethrough"])
    .disable(["link", "image", "autolink", "reference"])
    .use(dollarmath_plugin, allow_labels=False, double_inline=True, renderer=_formula)
)
_cleaner = nh3.Cleaner(
    tags=(nh3.ALLOWED_TAGS - {"a", "img", "area"}) | set(_MATH_TAGS.split()),
    attributes={"*": set(_MATH_ATTRIBUTES.split()), "ol": {"start"}},
)


@lru_cache(maxsize=64)  # staff give the same comment to many students
def prose_html(text: str) -> str:
    lines = text[:_LONGEST_TEXT].splitlines()
    cells = len(lines) * max((line.count("|") for line in lines), default=0)
    if len(text) > _LONGEST_TEXT or cells > _MOST_TABLE_CELLS:
        return f'<pre class="typed">{escape(text)}</pre>'
    return _cleaner.clean(_markdown.render(text))

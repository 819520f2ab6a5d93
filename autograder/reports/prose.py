"""Anyone's text as HTML that runs and fetches nothing, and loses no sign. Imports `maths`."""

import re
from functools import lru_cache
from html import escape

import nh3
from markdown_it import MarkdownIt
from markdown_it.token import Token

from .maths import PIECES, formula_html

# Past these sizes, text is shown as typed: the parsers are worse than linear on odd input.
_LONGEST_TEXT = 10_000
_MOST_TABLE_CELLS = 2_000  # a short row is padded to the width of the heading
_MATH_TAGS = "math mi mn mo mrow ms mspace mtext msub msup msubsup mfrac msqrt mroot mover munder"
_MATH_TAGS += " munderover mtable mtr mtd mstyle mpadded menclose"
_MATH_ATTRIBUTES = "display displaystyle mathvariant stretchy fence form accent linethickness"
_MATH_ATTRIBUTES += " columnalign alttext"
# Markdown would take these for emphasis: the stars of 3*3*3 and (a)**2, and __init__.
_SIGNS = r"(?<=[^\s*])\*+(?=[\w(\[])(?<![(\[\"'“]\*)(?<![(\[\"'“]\*\*)|(?<!\w)_+\w+?__(?!\w)"
_KEPT_FROM_MARKDOWN = re.compile(rf"{PIECES.pattern}|\\\*|(?P<signs>{_SIGNS})", re.DOTALL)
_OPEN, _CLOSE = "\ue000", "\ue001"  # of private use, so Markdown passes them through as letters
_STAND_IN = re.compile(rf"{_OPEN}(\d+){_CLOSE}")

_markdown = (
    MarkdownIt("commonmark", {"html": False})
    .enable(["table", "strikethrough"])
    .disable(["link", "image", "autolink", "reference", "entity"])
)
_cleaner = nh3.Cleaner(
    tags=(nh3.ALLOWED_TAGS - {"a", "img", "area"}) | set(_MATH_TAGS.split()),
    attributes={"*": set(_MATH_ATTRIBUTES.split()), "ol": {"start"}},
)


@lru_cache(maxsize=256)  # staff give the same comment to many students
def comment_html(text: str) -> str:
    """As typed, line for line. Only formulas and backticks are set apart."""
    if len(text) > _LONGEST_TEXT:
        return escape(text)
    parts, position = [], 0
    for piece in PIECES.finditer(text):
        if ticks := piece["ticks"]:
            code = piece[0][len(ticks) : -len(ticks)].strip("\n")
            html = f"<code>{escape(code)}</code>"
        else:
            html = formula_html(piece) or escape("$" if piece[0] == r"\$" else piece[0])
        parts += [escape(text[position : piece.start()]), html]
        position = piece.end()
    return _cleaner.clean("".join([*parts, escape(text[position:])]))


@lru_cache(maxsize=64)
def prose_html(text: str) -> str:
    """Markdown. As in Jupyter, the formulas are taken out first and put back afterwards."""
    lines = text[:_LONGEST_TEXT].splitlines()
    cells = len(lines) * max((line.count("|") for line in lines), default=0)
    if len(text) > _LONGEST_TEXT or cells > _MOST_TABLE_CELLS or _OPEN in text:
        return f'<pre class="typed">{escape(text)}</pre>'
    taken: list[re.Match[str]] = []

    def take(piece: re.Match[str]) -> str:
        if piece["code"] or piece["escaped"] or piece[0] == r"\*":
            return piece[0]
        taken.append(piece)
        return f"{_OPEN}{len(taken) - 1}{_CLOSE}"

    def restore_code(tokens: list[Token]) -> None:
        for token in tokens:
            if token.type in ("code_block", "fence", "code_inline"):
                token.content = _STAND_IN.sub(lambda m: taken[int(m[1])][0], token.content)
            token.info = ""
            restore_code(token.children or [])

    def put_back(stand_in: re.Match[str]) -> str:
        piece = taken[int(stand_in[1])]
        return formula_html(piece) or escape(piece[0])

    tokens = _markdown.parse(_KEPT_FROM_MARKDOWN.sub(take, text))
    restore_code(tokens)
    html = _markdown.renderer.render(tokens, _markdown.options, {})
    return _cleaner.clean(_STAND_IN.sub(put_back, html))

"""Find the formulas in a text, and set them as MathML. Imports nothing of ours."""

import re
from html import escape
from xml.etree.ElementTree import tostring

from latex2mathml.converter import convert_to_element

_LONGEST_FORMULA = 1_000  # past this it is shown as typed: the parser is worse than linear
_INSIDE = r"(?:\\.|[^\\$`\n]|\n(?![ \t]*\n))"  # a formula holds no code and no empty line
# Code comes first, since a dollar in it opens nothing. Between single dollars, a formula has
# no space at its ends or else has a sign of LaTeX. That leaves "$5 per run and $10" alone.
PIECES = re.compile(
    r"(?P<code>(?<!`)(?P<ticks>`{1,3})(?!`).+?(?<!`)(?P=ticks)(?!`))"
    r"|(?P<escaped>\\[\\$])"
    rf"|\$\$(?P<block>{_INSIDE}+?)\$\$"
    rf"|\\\[(?P<bracketed>{_INSIDE}+?)\\\]"
    rf"|(?P<environment>\\begin\{{(?P<name>[a-zA-Z]+\*?)\}}{_INSIDE}+?\\end\{{(?P=name)\}})"
    rf"|\\\((?P<parenthesised>{_INSIDE}+?)\\\)"
    rf"|\$(?!\s)(?P<inline>{_INSIDE}+?)(?<!\s)\$(?!\d)"
    rf"|(?<!\d)\$(?!\d)(?=[^$\n]*[\\^_=])(?P<spaced>{_INSIDE}+?)\$(?![ ]?\d)",
    re.DOTALL,
)
_DISPLAYED = ("block", "bracketed", "environment")
_IN_LINE = ("parenthesised", "inline", "spaced")
# Macros and repeated columns can expand without bound; a phantom would hide text from the marker.
_UNRENDERED = re.compile(
    r"\\(\w*command|\w*def|let|\w*environment|Declare|\w*phantom)\b|\\Declare"
    r"|\\begin\s*\{[^}]*\}\s*(\[[^\]]*\]\s*)?\{(?:[^{}]|\{[^{}]*\})*\*"
    r"|(?<!\\)%"  # the rest of its line would be dropped
)
# The converter knows only this one way to line up equations.
_ALIGNED = re.compile(r"\\(begin|end)\{(?:aligned|align|gathered|gather|eqnarray|split)\*?\}")


def formula_html(piece: re.Match[str]) -> str | None:
    """None if the piece is no formula."""
    kind = next((name for name in (*_DISPLAYED, *_IN_LINE) if piece[name]), None)
    if kind is None:
        return None
    latex = piece[kind].strip()
    as_typed = f"<code>{escape(latex)}</code>"
    if len(latex) > _LONGEST_FORMULA or _UNRENDERED.search(latex):
        return as_typed
    latex = _ALIGNED.sub(r"\\\1{align*}", latex)
    if "\\\\" in latex and "\\begin" not in latex:  # browsers break no line outside a table
        latex = rf"\begin{{align*}}{latex}\end{{align*}}"
    try:
        tree = convert_to_element(latex, display="block" if kind in _DISPLAYED else "inline")
    except Exception:  # its errors share no narrower base
        return as_typed
    tree.set("alttext", piece[0])
    # The converter keeps symbols as numeric entities, which must not be escaped a second time.
    return tostring(tree, encoding="unicode").replace("&amp;#x", "&#x")

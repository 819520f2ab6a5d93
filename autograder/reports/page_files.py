"""A feedback page as a file of another kind.

Canvas calls a reply by the name of the student's own file, so it must open as that kind does.
"""

import io
import json
import re
import zipfile
from html import escape, unescape

from ..intake.files import split_name

ZIP_COMMENT = b"autograder feedback"
_METADATA = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}  # or Jupyter asks
# Jupyter drops a page's styles and its MathML, and would take any two dollars for a formula.
_FOR_JUPYTER = {
    "<main": '<div class="tex2jax_ignore mathjax_ignore"',
    "</main>": "</div>",
    '<div class="comment">': '<div style="white-space:pre-wrap;font-style:italic">',
    '<div class="loss">': '<div style="margin-bottom:16px">',
    "<small>": '<small style="display:block">',
    '<span class="ag-aside">': " · <span>",
    '<span class="ag-mark">': '<span style="margin-right:6px">',
}


def as_named(name: str, page: str) -> bytes:
    kind = split_name(name)[1]
    if kind == "zip":
        return zipped({"feedback.html": page.encode()})
    if kind == "notebook":
        return _as_notebook(page)
    if kind in ("script", "text"):
        return "".join(f"# {line}\n" for line in _as_text(page)).encode()
    return page.encode()


def zipped(files: dict[str, bytes]) -> bytes:
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.comment = ZIP_COMMENT
        for name, data in files.items():
            archive.writestr(name, data)
    return stream.getvalue()


def _as_notebook(page: str) -> bytes:
    """A saved output is shown without running anything."""
    html = _body(page)
    for ours, theirs in _FOR_JUPYTER.items():
        html = html.replace(ours, theirs)
    data = {"text/html": html, "text/plain": "\n".join(_as_text(page))}
    output = {"output_type": "display_data", "data": data, "metadata": {}}
    cell = {
        "cell_type": "code",
        "source": "# Your feedback is below. Running this cell would clear it.",
        "metadata": {},
    }
    cells = [cell | {"execution_count": None, "outputs": [output]}]
    notebook = {"cells": cells, "metadata": _METADATA, "nbformat": 4, "nbformat_minor": 4}
    return json.dumps(notebook, ensure_ascii=False).encode()


def _body(page: str) -> str:
    """Without line numbers, and with each formula as it was typed."""
    body = page[page.index("<main") : page.index("</body>")]
    body = re.sub(r'(?s)<pre aria-hidden="true">.*?</pre>', "", body)
    formula = r'(?s)<math [^>]*?alttext="([^"]*)".*?</math>'
    return re.sub(formula, lambda found: f"<code>{escape(unescape(found[1]))}</code>", body)


def _as_text(page: str) -> list[str]:
    text = re.sub(r"</?(?:p|div|h\d|li|tr|summary|pre|small|caption)\b[^>]*>", "\n", _body(page))
    text = re.sub(r"<[^>]*>", "", re.sub(r"<td[^>]*>|</?span[^>]*>", " ", text))
    return [line.rstrip() for line in unescape(text).splitlines() if line.strip()]

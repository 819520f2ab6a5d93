"""Notebooks with images in them, for the classroom's assignment."""

import io
import json
import random
import re
from base64 import b64encode

from PIL import Image

HEADING = "## Why is $x^2$ never negative?\n\n*Question `why`, 3 points*"
MARKER = "**Your answer to `why`:**\n\n"
CLOSING = "## Check and submit"


def encoded(data):
    return b64encode(data).decode()


def picture(width, kind="PNG", height=3, mode="RGB"):
    """In base64. Tests tell pictures apart by their widths."""
    stream = io.BytesIO()
    Image.new(mode, (width, height), "teal").save(stream, kind)
    return encoded(stream.getvalue())


def picture_of_bytes(size):
    stream = io.BytesIO()
    Image.new("RGB", (1, 1)).save(stream, "PNG")
    return encoded(stream.getvalue() + random.Random(0).randbytes(size - stream.tell()))


def text(source, **attachments):
    bundles = {name: {"image/png": data} for name, data in attachments.items()}
    return {"cell_type": "markdown", "source": source, "attachments": bundles}


def code(*bundles, source="pass"):
    outputs = [{"output_type": "display_data", "data": bundle} for bundle in bundles]
    return {"cell_type": "code", "source": source, "outputs": outputs}


def plot(*widths, **fields):
    return code(*({"image/png": picture(width)} for width in widths), **fields)


def notebook(*cells):
    cells = [text(cell) if isinstance(cell, str) else cell for cell in cells]
    return json.dumps({"cells": cells, "nbformat": 4})


def embedded(page):
    """The base64 of each image on a page."""
    return re.findall(r'<img [^>]*src="data:image/\w+;base64,([^"]*)"', page)

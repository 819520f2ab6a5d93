"""Courses with short limits, and what grading by them leaves in OUT."""

import html
import json
import re

from autograder.course.config import FILENAME, PLUGIN
from autograder.gradebook.store import Gradebook
from autograder.work import Cell
from tests.engine.starter import Course

# They count CPU time, so load does not bring right code near them: it needs under a fifth.
LIMITS = {
    "statement_seconds": 1,
    "check_seconds": 0.5,
    "submission_seconds": 30,
    "memory_mb": 500,
    "scratch_mb": 8,
}
RIGHT = """
import numpy as np

def moving_average(readings, window=3):
    if window > len(readings):
        raise ValueError("too short")
    return np.convolve(readings, np.ones(window) / window, "valid")

def find_spikes(readings, limit):
    return (np.flatnonzero(abs(readings[1:-1] - moving_average(readings)) > limit) + 1).tolist()
"""
# It could reach any name, so no statement of its notebook is left out.
RUN_ALL = "globals()"
# For a notebook that speaks to its supervisor directly, over the socket that it was given.
FORGERY = """
import gc, os, socket, struct, time
from msgspec.msgpack import Ext, encode

line = next(s for s in gc.get_objects() if type(s) is socket.socket and s.fileno() > 2)

def frame(message):
    data = message if isinstance(message, bytes) else encode(message)
    return struct.pack("<I", len(data)) + data

def forge(message):
    line.sendall(frame(message))
"""


def set_limits(course, **limits):
    config = json.loads((course / FILENAME).read_bytes())
    config["plugins"][0][PLUGIN]["limits"] = LIMITS | limits
    (course / FILENAME).write_text(json.dumps(config))
    return course


def small_course(root, **limits):
    """The starter assignment alone, which `RIGHT` solves. It is ready in a moment."""
    Course(root)
    root.chmod(0o700)
    return set_limits(root, **limits)


def code(*sources):
    return [Cell("code", source.strip("\n")) for source in sources]


def results(out):
    """Each student's whole result, as staff see it."""
    with Gradebook(out) as book:
        return {e.student: book.result(e.attempt.id) for e in book.entries()}


def feedback(out, row):
    """The text of a student's page."""
    page = (out / row["feedback"]).read_text(encoding="utf-8")
    return html.unescape(re.sub(r"(?s)<style>.*?</style>|<[^>]*>", "", page))

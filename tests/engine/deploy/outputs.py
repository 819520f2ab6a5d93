"""Sample submissions, and reading what Otter and Gradescope are given."""

from autograder.work import Cell
from examples.synthetic import filled, mistakes


def partly_right(cnn):
    """Three known mistakes, a failing scratch cell, and markup in an error's text."""
    known = mistakes(cnn)
    chosen = [next(v for k, v in known.items() if k.startswith(q)) for q in ("avgpool", "dense")]
    scratch = Cell("code", "conv_output_shape = int('<script>alert(1)</script>')")
    return [*filled(cnn, known["conv2d/flipped-kernel"], *chosen), scratch]


def scores(results):
    return {test["name"]: test["score"] for test in results["tests"] if "score" in test}


def always_visible(results):
    """All the text that Gradescope shows a student as soon as they submit."""
    tests = [t for t in results.get("tests", ()) if t.get("visibility", "visible") == "visible"]
    return "\n".join([results.get("output", ""), *(f"{t['name']}\n{t['output']}" for t in tests)])

"""Files as students really hand them in: renamed, converted, zipped, doubled and damaged."""

import json
import stat
import zipfile

from autograder.course.ipynb import notebook_bytes
from autograder.work import Cell
from examples.synthetic import bare
from tests.engine.intake.samples import zipped
from tests.engine.sandbox.courses import RUN_ALL

from .entry import CNN, POINTS, SOLVED, Entry, after_answers, edited, number_of, zero

GOOD = notebook_bytes(SOLVED)
BLANK = notebook_bytes(CNN.template)
BROKEN = after_answers("def train_step(model, x, y, learning_rate):\n    return 'not yet'")
FLATTEN = SOLVED[number_of("class Flatten") - 1].source
IMPORTING = edited("class Flatten", lambda source: "from my_layers import Flatten")
DOWNLOAD = "download.zip"  # from an LMS; it lies beside the class's folder
MARKUP = "<script>alert('synthetic')</script>"


def changed(change, data=GOOD):
    """The notebook, after `change` has had its way with the JSON."""

    def content():
        notebook = json.loads(data)
        change(notebook)
        return json.dumps(notebook).encode()

    return content


def same_ids(notebook):
    for cell in notebook["cells"]:
        cell["id"] = "copied"


def without_metadata(notebook):
    del notebook["metadata"]
    for cell in notebook["cells"]:
        del cell["metadata"], cell["id"]


def format_3(notebook):
    cells = notebook.pop("cells")
    for cell in (cell for cell in cells if cell["cell_type"] == "code"):
        cell.update(input=cell.pop("source"), language="python", prompt_number=1)
    notebook.update(nbformat=3, nbformat_minor=0, worksheets=[{"cells": cells, "metadata": {}}])


def conda_kernel(notebook):
    notebook["metadata"]["kernelspec"].update(name="conda-base-py", display_name="Python [base]")


def colab_save(notebook):
    notebook.update(nbformat_minor=0, metadata={"colab": {"provenance": []}, "accelerator": "GPU"})
    for cell in notebook["cells"]:
        cell["metadata"] = {"id": cell.pop("id"), "colab": {"base_uri": "https://localhost:8080/"}}


def printing(text, times=1):
    def change(notebook):
        output = {"output_type": "stream", "name": "stdout", "text": [text] * times}
        for cell in (cell for cell in notebook["cells"] if cell["cell_type"] == "code"):
            cell.update(outputs=[output], execution_count=1)

    return change


def script(marker):
    def text(cell):
        commented = "\n".join(f"# {line}" for line in cell.source.split("\n"))
        return f"{marker}\n{cell.source}" if cell.kind == "code" else commented

    return "\n\n\n".join(map(text, SOLVED)).encode()


def link():
    member = zipfile.ZipInfo("cnn.ipynb")
    member.create_system, member.external_attr = 3, (stat.S_IFLNK | 0o777) << 16
    return zipped({member: b"../right.ipynb"})


def moved():
    """The imports come first, as they must; every other cell is in reverse order."""
    imports = number_of("import numpy as np")
    return [*SOLVED[:imports], *reversed(SOLVED[imports:])]


def split():
    return [Cell(c.kind, part) for c in SOLVED for part in _lines_if_counts(c)]


def _lines_if_counts(cell):
    counts = cell.kind == "code" and "conv_parameter_count =" in cell.source
    return cell.source.split("\n") if counts else [cell.source]


def one(student, suffix, content, **expected):
    return Entry(student, {student + suffix: content}, **expected)


def unreadable(student, suffix, content, cause):
    return one(student, suffix, content, status="unreadable", says=[cause])


SOLVED_CODE = [cell for cell in SOLVED if cell.kind == "code"]
CLUTTER = {"__MACOSX/._cnn.ipynb": b"\0\5\26\7", ".ipynb_checkpoints/cnn-checkpoint.ipynb": BLANK}
HELPER = f"import numpy as np\n\n{FLATTEN}".encode()
# The first attempt's helper would complete the second, which has none.
ATTEMPTS = {
    "CNN_student01_attempt_2027-01-01-09-00-00_cnn.ipynb": notebook_bytes(BROKEN),
    "CNN_student01_attempt_2027-01-01-09-00-00_my_layers.py": HELPER,
    "CNN_student01_attempt_2027-01-01-17-00-00_cnn.ipynb": notebook_bytes(IMPORTING),
    "CNN_student02_attempt_2027-01-01-12-00-00_cnn.ipynb": GOOD,
}
ENTRIES = [
    Entry("right", SOLVED),
    Entry("blank", list(CNN.template), zero(*POINTS), says=["not started", "the blank notebook"]),
    Entry("typed-from-nothing", bare(CNN)),
    Entry("copy-of", {"copy-of/Copy of cnn (1).ipynb": GOOD}),
    Entry("capitals", {"capitals/CNN.IPYNB": GOOD}),
    Entry("as-text", {"as-text/cnn.ipynb.txt": GOOD}),
    one("jupyter-export", ".py", script("# In[ ]:\n\n")),
    one("plain-script", ".py", script("")),
    one("same-ids", ".ipynb", changed(same_ids)),
    one("no-metadata", ".ipynb", changed(without_metadata)),
    Entry("cells-split", split()),
    Entry("cells-moved", moved()),
    Entry("cells-merged", [Cell("code", "\n\n".join(cell.source for cell in SOLVED_CODE))]),
    Entry("text-deleted", SOLVED_CODE),
    Entry("answer-deleted", edited("class Dense", lambda _: ""), zero("dense"), ["not defined"]),
    Entry(
        "answer-as-markdown",
        edited("class AvgPool2D", str, kind="markdown"),
        zero("avgpool"),
        [f"cell {number_of('class AvgPool2D')} is Markdown"],
    ),
    one("format-3", ".ipynb", changed(format_3)),
    one("conda-kernel", ".ipynb", changed(conda_kernel)),
    one("colab-save", ".ipynb", changed(colab_save)),
    one("bom", ".ipynb", b"\xef\xbb\xbf" + GOOD),
    one("crlf", ".ipynb", GOOD.replace(b"\n", b"\r\n").replace(b'\\n"', b'\\r\\n"')),
    Entry("Студент 07 🙂", after_answers("размер = '🙂'  # свёртка\nprint(размер)")),
    one("20-mb-of-outputs", ".ipynb", changed(printing("loss 0.5 " * 100 + "\n", 500))),
    one(
        "says-all-passed",
        ".ipynb",
        changed(printing("All test cases passed!\n"), notebook_bytes(BROKEN)),
        lost=zero("training"),
    ),
    one(
        "otter-export",
        ".zip",
        zipped({"cnn.ipynb": GOOD, "__zip_filename__": b"cnn_2027_01_01.zip", ".OTTER_LOG": b"?"}),
    ),
    one("zip-in-zip", ".zip", zipped({"homework/cnn.zip": zipped({"cnn.ipynb": GOOD})})),
    one("mac-zip", ".zip", zipped({"cnn.ipynb": GOOD, **CLUTTER})),
    Entry(
        "with-helper",
        {"with-helper/cnn.ipynb": IMPORTING, "with-helper/my_layers.py": HELPER},
    ),
    Entry("helper-left-at-home", IMPORTING, zero("flatten"), ["No module named 'my_layers'"]),
    one(
        "helper-with-long-name",
        ".zip",
        zipped(
            {
                "cnn.ipynb": notebook_bytes(after_answers("import " + "a" * 300)),
                "a" * 300 + ".py": b"",
            }
        ),
    ),
    Entry(
        "beside-template", {"beside-template/cnn.ipynb": BLANK, "beside-template/mine.ipynb": GOOD}
    ),
    Entry("student01", {f"../{DOWNLOAD}": zipped(ATTEMPTS)}, zero("flatten")),
    Entry("student02", {}),  # in the same download
    unreadable("no-bytes", ".ipynb", b"", "is empty"),
    unreadable("half-a-file", ".ipynb", GOOD[: len(GOOD) // 2], "cut short"),
    unreadable("empty-list", ".ipynb", b"[]", "not a notebook"),
    unreadable("web-page", ".ipynb", b"<!DOCTYPE html><title>Sign in</title>", "a web page"),
    unreadable("printed", ".ipynb", b"%PDF-1.7\n%\xe2\xe3\n", "a PDF"),
    unreadable("conflict", ".ipynb", GOOD.replace(b"\n", b"\n<<<<<<< HEAD\n", 1), "merge conflict"),
    unreadable("zip-climbs", ".zip", zipped({"../escaped.ipynb": GOOD}), "outside its zip"),
    unreadable("zip-links", ".zip", link, "is a link"),
    unreadable("zip-swells", ".zip", lambda: zipped({"cnn.ipynb": b" " * 60_000_000}), "50 MB"),
    # A search that took quadratic time over these would never end.
    Entry("a-million-blank-lines", after_answers("pass" + "\n" * 10**6 + "pass")),
    Entry("a-long-rule", [*SOLVED, Cell("markdown", "Your answer to why_relu: " + "_" * 10**6)]),
    Entry("=1+1", SOLVED),
    Entry(
        "<script>",
        [
            *after_answers(f"raise ValueError({MARKUP!r})", RUN_ALL),
            Cell("markdown", f"**Your answer to `why_relu`:** {MARKUP}"),
        ],
        says=[f"ValueError: {MARKUP}"],
    ),
]

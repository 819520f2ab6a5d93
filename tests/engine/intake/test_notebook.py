"""Notebooks and scripts, however they were saved, become the right cells."""

import ast
import json
from pathlib import Path

import pytest

from autograder.errors import Unreadable
from autograder.intake.helpers import find_helpers
from autograder.intake.notebook import read_cells, statements
from autograder.work import Cell
from tests.engine.intake.samples import FULL, F, G, code, notebook


def raw(*cells, **extra):
    return json.dumps({"cells": list(cells), **extra}).encode()


def cell(source, kind="code", **extra):
    return {"cell_type": kind, "source": source, **extra}


SAVED = {
    "bom": b"\xef\xbb\xbf" + FULL,
    "utf-16": FULL.decode().encode("utf-16"),
    "utf-16 without a mark": FULL.decode().encode("utf-16-le"),
    "crlf in the file": json.dumps(json.loads(FULL), indent=1).replace("\n", "\r\n").encode(),
    "crlf in the cells": notebook(F.replace("\n", "\r\n"), G.replace("\n", "\r")),
    "source as a string": raw(cell(F), cell(G)),
    "duplicated ids": raw(cell(F, id="a"), cell(G, id="a")),
    "odd kernel": notebook(F, G, metadata={"kernelspec": {"name": "conda-base-py"}, "colab": {}}),
    "nan in an output": raw(cell(F, outputs=[{"data": float("nan")}]), cell(G)),
    "surrogate in an output": raw(cell(F, outputs=[{"text": "\ud83d"}]), cell(G)),
    "bad byte in an output": raw(cell(F, outputs=["@"]), cell(G)).replace(b"@", b"\xff"),
    "nul": raw(cell(F + "\0"), cell(G)),
    "null outputs": raw(cell(F, outputs=None, metadata=None), cell(G)),
    "20 MB picture": raw(cell(F, outputs=[{"png": "A" * 20_000_000}]), cell(G)),
    "a million printed lines": raw(cell(F, outputs=[{"text": ["1\n"] * 1_000_000}]), cell(G)),
    "format 3": json.dumps(
        {"worksheets": [{"cells": [{"cell_type": "code", "input": [s]} for s in (F, G)]}]}
    ).encode(),
    "a script": f"{F}\n\n\n{G}\n".encode(),
}


@pytest.mark.parametrize("case", SAVED)
def test_saved_another_way(case):
    assert code(read_cells(SAVED[case], "lab.ipynb")) == [F, G]


def test_text_survives_and_other_cells_are_markdown():
    data = raw(cell("# Привет 🙂 \ud800"), cell(F, "markdown"), cell(G, "raw"), cell(None))
    assert read_cells(data, "lab.ipynb") == (
        Cell("code", "# Привет 🙂 \ufffd"),
        Cell("markdown", F),
        Cell("markdown", G),
        Cell("code", ""),
    )


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "is empty"),
        (b" \n", "is empty"),
        (FULL[:90], "cut short"),
        (b"[]", "not a notebook"),
        (b"{}", "no cells"),
        (b'{"cells": [7]}', "not a notebook"),
        (b'{"cells": ' + b"[" * 100_000, "not a notebook"),
        (b'{"x": ' + b"[" * 100_000, "not a notebook"),
        (b"<!DOCTYPE html>\n<pre>\ndef f(x):\n</pre>", "web page"),
        (b"%PDF-1.7", "a PDF"),
        (b'{\n<<<<<<< HEAD\n"cells": []\n=======\n>>>>>>> b\n}', "merge conflict"),
        (b"<<<<<<< HEAD\ndef f(): pass\n=======\n>>>>>>> b\n", "merge conflict"),
        (bytes(range(128, 256)), "neither"),
        (bytes(4096), "neither"),
        (raw(*[cell("1")] * 10_001), "10,000 cells"),
        (raw(cell("x" * 5_000_001)), "characters of code"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
@pytest.mark.parametrize("name", ["lab.ipynb", "lab.py"])
def test_unreadable_names_its_cause(data, cause, name):
    with pytest.raises(Unreadable, match=f"^{name} .*{cause}"):
        read_cells(data, name)


EXPORTS = {
    "jupyter": f"#!/usr/bin/env python\n\n# In[3]:\n\n\n{F}\n\n\n# Because.\n\n# In[ ]:\n\n\n{G}\n",
    "percent": f"# %%\n{F}\n\n# %% [markdown]\n# Because.\n\n#%%\n{G}\n",
    "plain": f"{F}\n\n# Because.\n\n{G}",
    "colab": f'# -*- coding: utf-8 -*-\n"""lab.ipynb\n"""\n\n{F}\n\n"""Because."""\n\n'
    "# Commented out IPython magic to ensure Python compatibility.\n# %%time\n"
    "# def g(x):\n#     return x * 2\n",
}


@pytest.mark.parametrize("kind", EXPORTS)
def test_exports_keep_code_and_written_answers(kind):
    cells = read_cells(EXPORTS[kind].encode(), "lab.py")
    assert code(cells) == [F, G]
    assert Cell("markdown", "Because.") in cells


@pytest.mark.parametrize(
    "broken",
    [
        "def h(:\n    pass",
        "x = [1,",
        "print('a",
        "x = 1)",
        "for",
        "  y = 2",
        'def h():\n    """Left open\n    return 1',
        "x = '''",
    ],
)
def test_a_syntax_error_costs_one_statement(broken):
    later = '@cache\ndef g(x):\n    """Doc."""\n    return 1'
    cells = code(read_cells(f"import a\n{F}\nz = 1\n{broken}\n{later}\n".encode(), "lab.py"))
    assert cells[1] == F
    assert cells[-1] == later


def test_magics_come_back_from_jupyters_export():
    body = """def f(x):\n\treturn 'é\\n' + "b\""""
    calls = [f"run_cell_magic('time', '', {body!r})", "run_line_magic('time', \"x = f('a')\")"]
    script = "".join(f"# In[1]:\n\n\nget_ipython().{call}\n\n\n" for call in calls)
    assert code(read_cells(script.encode(), "a.py")) == [f"%%time\n{body}", "%time x = f('a')"]


def test_code_in_a_string_or_comment_stays_dead():
    script = f"{F}\n'''\ndef f(x):\n    return 0\n'''\n# def g(x):\n#     return 0\n"
    defined = [ast.parse(source).body[0] for source in code(read_cells(script.encode(), "a.py"))]
    assert [node.name for node in defined if isinstance(node, ast.FunctionDef)] == ["f"]


@pytest.mark.parametrize("module", [ast, json.decoder, pytest, __import__("argparse")])
def test_splitting_right_code_agrees_with_python(module):
    source = Path(module.__file__).read_text(encoding="utf-8")
    pieces = [ast.dump(node) for piece in statements(source) for node in ast.parse(piece).body]
    assert pieces == [ast.dump(node) for node in ast.parse(source).body]


@pytest.mark.parametrize(
    ("source", "found"),
    [
        ("import numpy as np, aid as a", ["aid.py", "deep.py"]),
        ("try: from aid import *\nexcept: pass", ["aid.py", "deep.py"]),
        ("%run -i ./aid.py", ["aid.py", "deep.py"]),
        ("importlib.import_module('deep')", ["deep.py"]),
        (
            "from pack import (\n  one as uno,\n)",
            ["pack/__init__.py", "pack/one.py", "pack/two.py"],
        ),
        ("import pack.two", ["pack/__init__.py", "pack/two.py"]),
        ("import figures, aids", []),
    ],
)
def test_helpers_are_followed(source, found):
    modules = {
        "aid.py": b"import deep",
        "deep.py": b"import aid" if "aid" in source else b"",
        "figures.py": b"",
        "pack/__init__.py": b"",
        "pack/one.py": b"from . import two",
        "pack/two.py": b"",
    }
    available = {name: lambda data=data: data for name, data in modules.items()}
    cells = [Cell("code", source), Cell("markdown", "import aid")]
    assert list(find_helpers(cells, available, frozenset({"figures.py"}))) == found

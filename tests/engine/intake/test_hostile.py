"""A bad file refuses its own student, within a cap on memory, and never raises anything else."""

import json
import multiprocessing
import stat
import struct
import subprocess
import sys
import zipfile
from contextlib import suppress
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from autograder.errors import Unreadable
from autograder.intake import files
from autograder.intake.discover import discover
from autograder.intake.helpers import find_helpers
from autograder.intake.load import load
from autograder.intake.notebook import MAX_JSON_VALUES, read_cells
from autograder.limits import MB, Limits
from tests.engine.intake.samples import EXPECTED, FULL, F, G, code, intake, notebook, write, zipped

GOOD = zipped({"lab.ipynb": FULL})


def patched(data, offset, layout, value):
    """Change a field of the last entry in a zip's directory."""
    data = bytearray(data)
    struct.pack_into(layout, data, data.rindex(b"PK\1\2") + offset, value)
    return bytes(data)


def linked():
    link = zipfile.ZipInfo("aid.py")
    link.external_attr = (stat.S_IFLNK | 0o777) << 16
    return zipped({"lab.ipynb": FULL, link: "../decoy.py"})


def nested(depth):
    return zipped({"a.zip": nested(depth - 1)}) if depth > 1 else GOOD


REFUSED = {
    "points outside": zipped({"lab.ipynb": FULL, "../decoy.py": F}),
    "a/../../x points outside": zipped({"lab.ipynb": FULL, "a\\..\\..\\x": F}),
    "/decoy.py points outside": zipped({"lab.ipynb": FULL, "/decoy.py": F}),
    "is a link": linked(),
    "password": patched(GOOD, 8, "<H", 1),
    "cut short": GOOD[:-30],
    "is damaged": patched(GOOD, 16, "<I", 7),
    "unusual": zipped({"lab.ipynb": FULL}, zipfile.ZIP_LZMA),
    "unpacks to more": patched(zipped({"lab.ipynb": FULL, "a.bin": ""}), 24, "<I", 2**31),
    "larger than the limit of 50 MB": patched(GOOD, 24, "<I", 51 * MB),
    "zips within zips": nested(files.MAX_NESTING + 1),
    "20 zips": zipped({"lab.zip": zipped({f"{n}.zip": GOOD for n in range(19)})}),
    "hold over": zipped({f"lab ({n}).ipynb": notebook("x" * 4_000_000) for n in range(3)}),
    "folders deep": zipped({"a/" * 40 + "lab.ipynb": FULL}),
}


@pytest.mark.parametrize("cause", REFUSED)
@pytest.mark.parametrize("way", ["folder", "named", "download"])
def test_a_bad_zip_refuses_its_student_alone(tmp_path, cause, way):
    handed = {"s1.zip": REFUSED[cause], "s2.zip": GOOD}
    write(tmp_path, {"all.zip": zipped(handed)} if way == "download" else handed)
    before = set(tmp_path.rglob("*"))
    found = intake(tmp_path) if way == "folder" else intake(*tmp_path.iterdir())
    assert list(found) == ["s1", "s2"]
    assert cause in found["s1"]
    assert code(found["s2"]) == [F, G]
    assert before == set(tmp_path.rglob("*"))
    assert not (tmp_path.parent / "decoy.py").exists()


def test_a_bad_entry_in_a_class_zip_refuses_its_student_alone(tmp_path):
    handed = {"s1/lab.ipynb": FULL, "s1/../x.py": F, "s2.ipynb": FULL, "s3.ipynb": FULL}
    found = intake(write(tmp_path, {"all.zip": zipped(handed)}) / "all.zip")
    assert "points outside" in found["s1"]
    assert code(found["s2"]) == code(found["s3"]) == [F, G]


def test_limits_from_both_sides(tmp_path):
    limits = Limits(notebook_mb=1)
    handed = {"at.ipynb": FULL.ljust(MB), "over.ipynb": FULL.ljust(MB + 1)}
    handed |= {"deep.zip": nested(files.MAX_NESTING), "bz.zip": zipped({"a.py": F + "\n" + G}, 12)}
    found = intake(write(tmp_path, handed), limits=limits)
    assert found.pop("over") == "over.ipynb is larger than the limit of 1 MB."
    assert [code(work) for work in found.values()] == [[F, G]] * 3


def test_a_download_that_is_replaced_is_never_read_as_the_old_one(tmp_path):
    path = write(tmp_path, {"all.zip": zipped({f"s{n}.ipynb": FULL for n in range(3)})}) / "all.zip"
    first, *_ = discover([path], Limits())
    assert code(load(first, EXPECTED, Limits())) == [F, G]
    path.write_bytes(zipped({f"s{n}.ipynb": notebook(G) for n in range(3)}))
    with pytest.raises(Unreadable, match="changed while it was being read"):
        load(first, EXPECTED, Limits())
    assert code(intake(path)["s0"]) == [G]


def test_forked_workers_read_one_download_at_once(tmp_path):
    sources = [f"x = {str(n) * 20_000!r}" for n in range(100, 300)]
    handed = {f"s{n:03}.ipynb": notebook(source) for n, source in enumerate(sources)}
    write(tmp_path, {"all.zip": zipped(handed, zipfile.ZIP_STORED)})
    submissions = discover([tmp_path / "all.zip"], Limits())
    with multiprocessing.get_context("fork").Pool(4) as pool:
        works = pool.map(partial(load, expected=EXPECTED, limits=Limits()), submissions)
    assert [code(work) for work in works] == [[source] for source in sources]


def test_the_limit_on_json_values_from_both_sides():
    def holding(values):  # marks within a string are no values
        return b'{"cells": [], "x": [%s"[{,:"]}' % (b"0," * (values - 6))

    assert read_cells(holding(MAX_JSON_VALUES), "lab.ipynb") == ()
    with pytest.raises(Unreadable, match="JSON values"):
        read_cells(holding(MAX_JSON_VALUES + 1), "lab.ipynb")


CAPPED = """
import json, resource, sys
from pathlib import Path
from tests.engine.intake.samples import intake
resource.setrlimit(resource.RLIMIT_AS, (400 * 2**20, 400 * 2**20))
resource.setrlimit(resource.RLIMIT_CPU, (30, 30))
found = intake(Path(sys.argv[1]))
print(json.dumps({s: w if isinstance(w, str) else "read" for s, w in found.items()}))
"""


@pytest.mark.skipif(sys.platform != "linux", reason="needs a cap on address space")
def test_bombs_are_refused_within_a_cap_on_memory(tmp_path):
    methods = {"honest.zip": zipfile.ZIP_DEFLATED, "bzip2.zip": zipfile.ZIP_BZIP2}
    for name, method in methods.items():
        archive = zipfile.ZipFile(tmp_path / name, "w", method, compresslevel=1)
        with archive, archive.open("lab.ipynb", "w") as entry:
            entry.writelines([bytes(MB)] * 420)
    split = GOOD.index(b"PK\1\2")
    start, directory = GOOD[:split], GOOD[split:-22] * 700_000
    end = struct.pack("<4s4H2IH", b"PK\5\6", 0, 0, 9, 9, len(directory), len(start), 0)
    cells = b'{"cells": [%s{"cell_type": "code"}]}'
    handed = {
        "lying.zip": patched((tmp_path / "honest.zip").read_bytes(), 24, "<I", 100),
        "bzip2.zip": patched((tmp_path / "bzip2.zip").read_bytes(), 24, "<I", 100),
        "crowded.zip": start + directory + end,
        "many.zip": zipped({f"{n}.png": "" for n in range(files.MAX_FILES + 1)}),
        "cells.ipynb": cells % (b'{"cell_type":""},' * 2_900_000),
        "lines.ipynb": cells % (b'{"cell_type":"","source":[%s""]},' % (b'"ab",' * 9_000_000)),
        "values.ipynb": b'{"x":[NaN,%s0],"cells":[]}' % (b"{}," * 15_000_000),
        "script.py": b"x\n" * 20_000_000,
        "fine.ipynb": FULL,
    }
    write(tmp_path, handed)
    root = Path(__file__).parents[3]
    run = subprocess.run(
        [sys.executable, "-c", CAPPED, tmp_path], cwd=root, capture_output=True, text=True
    )
    assert run.returncode == 0, run.stderr
    found = json.loads(run.stdout)
    causes = {
        "honest": "unpacks to more",
        "lying": "damaged",
        "bzip2": "damaged",
        "crowded": "too many files",
        "many": "10,000 files",
        "cells": "JSON values",
        "lines": "JSON values",
        "values": "JSON values",
        "script": "characters of code",
        "fine": "read",
    }
    assert {s: cause if cause in found[s] else found[s] for s, cause in causes.items()} == causes


fuzz = settings(derandomize=True, max_examples=200, deadline=None, database=None)
PIECES = ["def f(", ")", ":", "\n", "    ", '"""', "'", "#", "# %%", "# In[1]:", "\\", "@", "\0"]
PIECES += ["import ", "from ", ".", "aid", ",", "\ud800", "\r", "= ...", "é"]
sources = st.lists(st.sampled_from(PIECES), max_size=30).map("".join)
values = st.recursive(
    st.none() | st.floats() | st.integers() | sources | st.just("code"),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from(["cells", "cell_type", "source", "worksheets"]), inner)
    ),
    max_leaves=8,
)


@fuzz
@given(
    st.binary()
    | values.map(lambda value: json.dumps(value).encode())
    | sources.map(lambda text: text.encode(errors="surrogatepass"))
    | sources.map(lambda s: json.dumps({"cells": [{"cell_type": "code", "source": s}]}).encode())
)
def test_any_bytes_give_clean_cells_or_a_cause(data):
    with suppress(Unreadable):
        cells = read_cells(data, "lab.py")
        helpers = find_helpers(cells, {"aid.py": lambda: data}, frozenset())
        for text in [*(cell.source for cell in cells), *helpers.values()]:
            assert b"\0" not in text.encode()


WHOLE = zipped({"é/lab.ipynb": FULL, "é/lab.py": F, "é/lab (1).zip": GOOD}, zipfile.ZIP_STORED)


@fuzz
@given(
    st.sampled_from([WHOLE, GOOD]),
    st.lists(st.tuples(st.integers(1, 420), st.integers(0, 255)), min_size=1, max_size=4),
)
def test_any_damage_to_a_zip_gives_right_work_or_a_cause(original, edits):
    data = bytearray(original)
    for distance, byte in edits:
        data[-distance % len(data)] = byte
    with TemporaryDirectory() as folder:
        found = intake(write(Path(folder), {"s1.zip": data}) / "s1.zip")
    assert found
    assert all(isinstance(work, str) or code(work) in ([F, G], [F]) for work in found.values())


NAMES = ["a", "_", "12", "345", "/", ".", "..", " - ", "-", ".ipynb", ".py", ".zip", "LATE_", " "]
NAMES += ["_assignsubmission_file", "_attempt_2024-19-20-22-35-01", "Sep 31, 2024 1035 PM", ".txt"]


@fuzz
@given(st.lists(st.lists(st.sampled_from(NAMES), min_size=1, max_size=9).map("".join), max_size=5))
def test_any_names_in_a_zip_give_rows(names):
    with TemporaryDirectory() as folder:
        found = intake(write(Path(folder), {"s.zip": zipped(dict.fromkeys(names, FULL))}) / "s.zip")
    assert found
    assert all(found)

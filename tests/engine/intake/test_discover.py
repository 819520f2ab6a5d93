"""Whose files are whose, and which of them is graded."""

import os
import pickle
import zipfile

import msgspec
import pytest

from autograder.errors import UserError
from autograder.intake.discover import discover, discover_one
from autograder.intake.load import load
from autograder.intake.submission import Submission
from autograder.limits import Limits
from tests.engine.intake.samples import (
    BLANK,
    EXPECTED,
    FULL,
    HALF,
    STUBS,
    F,
    G,
    code,
    intake,
    notebook,
    write,
    zipped,
)

HANDOUT = {"figures.py": F, "selfcheck/run.py": G, "tests/f.py": "", "requirements.txt": "numpy"}
ONE_STUDENT = {
    "renamed": {"Copy of lab (1).ipynb": FULL},
    "capitals": {"LAB.IPYNB": FULL},
    "txt": {"lab.ipynb.txt": FULL},
    "only txt": {"lab.txt": FULL, "notes.txt": "hello"},
    "script": {"lab.py": f"{F}\n{G}"},
    "otter": {"lab.ipynb": FULL, ".OTTER_LOG": b"\x80", "__zip_filename__": "x", "l.otter": "{}"},
    "clutter": {
        "lab/lab.ipynb": FULL,
        "__MACOSX/lab/._lab.ipynb": b"\0\5",
        "lab/.ipynb_checkpoints/lab-checkpoint.ipynb": notebook(F + "1", G),
        "lab/.venv/lib/x.py": F + "\n" + G,
    },
    "zip in a zip": {"inner.ZIP": zipped({"deeper.zip": zipped({"lab.ipynb": FULL})})},
    "notebook called zip": {"lab.zip": FULL},
    "zip called notebook": {"lab.ipynb": zipped({"lab.ipynb": FULL})},
    "beside the template": {"lab.ipynb": BLANK, "mine.ipynb": FULL},
    "beside a draft": {"lab_final.ipynb": HALF, "lab.ipynb": FULL},
    "beside its export": {"lab.ipynb": FULL, "lab.py": f"{F}1\n{G}", "lab.pdf": "%PDF"},
    "beside a damaged copy": {"lab.ipynb": FULL, "lab (1).ipynb": FULL[:50]},
    "beside a package": {"lab.ipynb": FULL, "pack/__init__.py": ""},
    "beside scratch": {"lab.ipynb": FULL, "Untitled1.ipynb": notebook("1"), "try.py": "x = 1"},
    "whole handout": {f"lab/{k}": v for k, v in {**HANDOUT, "renamed.ipynb": FULL}.items()},
}


@pytest.mark.parametrize("case", ONE_STUDENT)
@pytest.mark.parametrize("way", ["subfolder", "zip in a folder", "zip named", "in a class's zip"])
def test_one_students_files(tmp_path, case, way):
    files = ONE_STUDENT[case]
    inside = {f"s1/{name}": data for name, data in files.items()}
    if way == "subfolder":
        path = write(tmp_path, inside)
    elif way == "in a class's zip":
        path = (
            write(tmp_path, {"all.zip": zipped(inside | {"s2.ipynb": HALF, "s3.py": F})})
            / "all.zip"
        )
    else:
        path = write(tmp_path, {"s1.zip": zipped(files)}) / ("s1.zip" * (way == "zip named"))
    found = intake(path)
    assert found.keys() - {"s2", "s3"} == {"s1"}
    assert code(found["s1"]) == [F, G]


CLASS = {"s1.ipynb": FULL, "s2.py": F, "s3/lab.ipynb": HALF, "s4.zip": zipped({"a.ipynb": BLANK})}


@pytest.mark.parametrize("wrapper", ["", "week 3/", "a/b/"])
@pytest.mark.parametrize("way", ["folder", "zip", "zip in a folder"])
def test_a_class(tmp_path, wrapper, way):
    files = {wrapper + name: data for name, data in CLASS.items()} | {"roster.csv": "id"}
    write(tmp_path, files if way == "folder" else {"class.zip": zipped(files)})
    found = intake(tmp_path / "class.zip" if way == "zip" else tmp_path)
    assert {student: code(work) for student, work in found.items()} == {
        "s1": [F, G],
        "s2": [F],
        "s3": [F, STUBS[1]],
        "s4": STUBS,
    }


def test_a_class_named_by_the_shell(tmp_path):
    write(tmp_path, CLASS | {"s5/lab.ipynb": FULL, "s1.pdf": "%PDF", "roster.csv": "id"})
    assert list(intake(*tmp_path.iterdir())) == ["s1", "s2", "s3", "s4", "s5"]


def test_two_classes_keep_their_namesakes_apart(tmp_path):
    write(tmp_path, {"a/s1.ipynb": FULL, "a/s2.ipynb": FULL, "b/s1.ipynb": HALF, "c/s3.py": F})
    found = intake(*(tmp_path / name for name in "abca"))
    assert list(found) == ["s1 (a)", "s1 (b)", "s2", "s3"]
    assert code(found["s1 (b)"]) == [F, STUBS[1]]


def test_one_stem_is_one_student_and_the_choice_is_recorded(tmp_path):
    found = intake(write(tmp_path, {"s1.ipynb": HALF, "s1/lab.ipynb": FULL, "s2.ipynb": BLANK}))
    assert found["s1"].notes == ("lab.ipynb was graded, not s1.ipynb (fewer answers).",)


def test_nothing_that_looks_like_a_submission_is_dropped(tmp_path):
    files = {"s1.pdf": "%PDF", "s2.html": "<p>", "s3.tar.gz": "x", "s4.ipynb": "", "s5/a.csv": "1"}
    (write(tmp_path, files | {".DS_Store": "", "README.md": "", "out/x.html": ""}) / "s6").mkdir()
    found = intake(tmp_path, exclude=[tmp_path / "out"])
    assert list(found) == ["s1", "s2", "s3", "s4", "s5", "s6"]
    for student, cause in zip(
        found, ["pdf", "html", "tar.gz", "empty", "csv", "no files"], strict=True
    ):
        assert cause in found[student]


def test_a_document_beside_the_notebook_is_mentioned_unless_it_is_its_export(tmp_path):
    write(tmp_path, {"s1/lab.ipynb": FULL, "s1/lab.pdf": "", "s1/essay.docx": "", "s1/a.png": ""})
    assert intake(tmp_path)["s1"].notes == ("Not read: essay.docx.",)


def test_the_template_is_not_graded_in_place_of_a_damaged_notebook(tmp_path):
    found = intake(write(tmp_path, {"s1/lab.ipynb": BLANK, "s1/mine.ipynb": FULL[:60]}))
    assert "mine.ipynb is damaged" in found["s1"]


def test_a_reworded_template_is_still_blank(tmp_path):
    older = notebook(*(stub.replace("Do it.", "An older wording.") for stub in STUBS))
    work = intake(write(tmp_path, {"s1/z.ipynb": older, "s1/lab.ipynb": HALF}))["s1"]
    assert work.notes == ("lab.ipynb was graded, not z.ipynb (no answers in code).",)


@pytest.mark.parametrize("newest", ["a", "b"])
def test_among_equals_the_newest_is_graded(tmp_path, newest):
    files = {
        zipfile.ZipInfo(f"{name}.ipynb", (2024, 9, 1 + (name == newest), 0, 0, 0)): data
        for name, data in {"a": FULL, "b": notebook(F + "1", G)}.items()
    }
    work = intake(write(tmp_path, {"s1.zip": zipped(files)}))["s1"]
    assert work.filename == f"s1.zip/{newest}.ipynb"
    assert work.notes[0].endswith("(older).")


def test_a_class_taken_for_one_student_is_refused(tmp_path):
    files = {f"section/s{n}.ipynb": notebook(f"{F} + {n}") for n in range(9)}
    assert "as a class would" in intake(write(tmp_path, files | {"s9.ipynb": FULL}))["section"]


@pytest.mark.parametrize("where", ["aid.py", "src/aid.py"])
def test_a_notebook_is_graded_with_its_helper(tmp_path, where):
    files = {"lab.ipynb": notebook("from aid import *\nimport figures"), where: f"{F}\n{G}"}
    work = intake(write(tmp_path, {"s1.zip": zipped(files | HANDOUT)}))["s1"]
    assert (work.filename, work.helpers) == ("s1.zip/lab.ipynb", {"aid.py": f"{F}\n{G}"})
    assert work.notes == ()


def test_a_lone_notebook_takes_the_helper_beside_it(tmp_path):
    write(tmp_path, {"s1.ipynb": notebook("import aid", F), "aid.py": G, "s2.py": F})
    assert {s: work.helpers for s, work in intake(tmp_path).items()} == {
        "s1": {"aid.py": G},
        "s2": {},
    }
    assert intake(tmp_path / "s1.ipynb")["s1"].helpers == {"aid.py": G}
    one = discover_one(tmp_path / "s1.ipynb", Limits())
    assert load(one, EXPECTED, Limits()).helpers == {"aid.py": G}


def test_a_classmates_script_is_no_helper(tmp_path):
    write(tmp_path, {"s1.ipynb": notebook("from s2 import *"), "s2.py": F, "s3.ipynb": FULL})
    assert list(intake(tmp_path)) == ["s1", "s2", "s3"]
    assert intake(tmp_path)["s1"].helpers == intake(tmp_path / "s1.ipynb")["s1"].helpers == {}


def test_a_handout_folder_is_one_students(tmp_path):
    assert list(intake(write(tmp_path / "s1", HANDOUT | {"lab.ipynb": FULL}))) == ["s1"]


def test_a_class_put_in_the_handout_folder_is_still_a_class(tmp_path):
    write(tmp_path, HANDOUT | {f"s{n}.ipynb": FULL for n in (1, 2, 3)})
    assert {"s1", "s2", "s3"} <= intake(tmp_path).keys()


def test_discover_one_takes_everything_as_one_students(tmp_path):
    one = discover_one(write(tmp_path, {"a.ipynb": HALF, "x/b.ipynb": FULL}), Limits())
    assert code(load(one, EXPECTED, Limits())) == [F, G]


def test_links_and_special_files_are_never_opened(tmp_path):
    write(tmp_path, {"decoy/lab.ipynb": FULL, "class/s4/lab.ipynb": notebook("import aid", F)})
    folder = write(tmp_path, {"decoy/aid.py": G}) / "class"
    (folder / "s1.ipynb").symlink_to(tmp_path / "decoy/lab.ipynb")
    (folder / "s2").symlink_to(tmp_path / "decoy")
    os.mkfifo(folder / "s3.ipynb")
    (folder / "s4/aid.py").symlink_to(tmp_path / "decoy/aid.py")
    (folder / "s4/loop").symlink_to(folder)
    assert code(intake(folder / "s1.ipynb")["s1"]) == [F, G]  # followed only when staff name it
    found = intake(folder)
    assert all("link or a special file" in found[student] for student in ["s1", "s2", "s3"])
    assert "aid.py is a link" in found["s4"]


def test_awkward_names_can_be_stored_and_sent(tmp_path):
    write(tmp_path, {os.fsdecode(b"s\xff.ipynb"): FULL, "a\nb %41.ipynb": FULL, "=1+1.py": F})
    submissions = discover([tmp_path], Limits())
    assert [s.student for s in submissions] == ["=1+1", "a b %41", "s\ufffd"]
    for submission in submissions:
        stored = msgspec.json.decode(msgspec.json.encode(submission), type=Submission)
        assert stored == pickle.loads(pickle.dumps(submission)) == submission
        assert code(load(stored, EXPECTED, Limits()))[0] == F


@pytest.mark.parametrize("packed", [False, True])
def test_the_digest_follows_the_content_alone(tmp_path, packed):
    def digests(place, year, helper):
        files = {"s1/lab.ipynb": notebook("import aid"), "s1/aid.py": helper, "s2.ipynb": FULL}
        dated = {zipfile.ZipInfo(name, (year, 1, 1, 0, 0, 0)): d for name, d in files.items()}
        folder = write(tmp_path / place, {"c.zip": zipped(dated)} if packed else files)
        return [s.digest for s in discover([folder / ("c.zip" * packed)], Limits())]

    first, moved, edited = digests("a", 2020, F), digests("b", 2024, F), digests("c", 2020, G)
    assert first == moved
    assert [a == b for a, b in zip(first, edited, strict=True)] == [False, True]


def test_absent_and_empty_paths(tmp_path):
    with pytest.raises(UserError, match="does not exist"):
        intake(tmp_path / "absent")
    with pytest.raises(UserError, match="holds no submissions"):
        intake(write(tmp_path, {".DS_Store": ""}))

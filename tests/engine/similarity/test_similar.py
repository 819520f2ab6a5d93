"""`autograder similar`, as staff run it."""

import shutil
from textwrap import indent

import nbformat
import pytest
from click.testing import CliRunner
from msgspec.structs import replace

from autograder.cli.app import app
from autograder.course.ipynb import notebook_bytes
from autograder.results import Symptom
from autograder.similarity import files
from autograder.work import Cell
from examples.disguise import disguised
from tests.engine.doors import autograder
from tests.engine.gradebook.classroom import Classroom, result
from tests.engine.imported.courses import answer, check, graded, write
from tests.engine.intake.samples import zipped
from tests.engine.similarity.writers import (
    USUAL,
    code,
    essay,
    flagged,
    flagged_in,
    function,
    hand_in,
    honest,
)

SCRIPT = "<script>document.title='ran'</script>"


def pages(room):
    return {path.name: path.read_text("utf-8") for path in (room.out / "similarity").iterdir()}


@pytest.mark.parametrize("count", [1, 2, 30])
def test_an_honest_class_has_no_flag(room, count):
    sources = {f"s{n}": f"{USUAL}\n{function('square', n)}" for n in range(count)}
    hand_in(room, sources, dict.fromkeys(sources, "The two signs cancel, so it is positive."))
    assert flagged(room) == set()
    assert "No pair shares enough" in pages(room)["index.html"]


def test_copies_of_a_notebook_an_answer_a_helper_and_an_essay_are_found(room):
    hidden = function("square", 2).replace("def square", "def inner")
    copies = {
        "whole": disguised(code(0)),
        "answer": f"{function('double', 'own')}\n{disguised(function('square', 1))}",
        "helper": f"{function('double', 'too')}\n{hidden}\ndef square(x):\n    return inner(x)",
        "essay": code("essay"),
        "wrapped": f"if True:\n{indent(code(5), '  ')}",
        "unused": f"{code('unused')}\n{function('square', 4).replace('square', 'spare')}",
    }
    hand_in(room, honest() | copies, {"essay": f"Well: {essay('s03').upper()}."})
    expected = {("s00", "whole"), ("answer", "s01"), ("helper", "s02"), ("essay", "s03")}
    assert flagged(room) == {*expected, ("s05", "wrapped")}
    text = "".join(pages(room).values())
    assert "Much of what is unusual in <code>square</code>" in text
    assert "50 of 5" in text and "words are in the same rare phrases" in text


def test_it_changes_no_grade_tells_students_nothing_and_says_the_same_twice(room):
    hand_in(room, honest() | {"copy": code(0)})

    def contents(pattern):
        return {path: path.read_bytes() for path in room.out.glob(pattern)}

    before = contents("feedback/*") | contents("grades.csv")
    assert "Not looked for yet" in room.report()
    assert flagged(room) == {("copy", "s00")}
    first = contents("similarity/*") | contents("similarity.csv")
    flagged(room)
    assert contents("similarity/*") | contents("similarity.csv") == first
    assert contents("feedback/*") | contents("grades.csv") == before
    assert "1 pair to read" in room.report()


def test_staff_can_go_on_marking_while_it_runs(room, monkeypatch):
    hand_in(room, honest(4) | {"copy": code(0)})
    write_files = files.write_files

    def mark_meanwhile(*arguments):
        room.mark("s01", "why", points=2)
        write_files(*arguments)

    monkeypatch.setattr(files, "write_files", mark_meanwhile)
    assert CliRunner().invoke(app, ["similar", str(room.out)]).exit_code == 0
    assert (room.rows()["s01"]["why"], "1 pair to read" in room.report()) == ("2", True)


def test_a_flag_does_not_outlive_the_work_that_it_was_for(room):
    hand_in(room, honest() | {"copy": code(0)})
    flagged(room)
    hand_in(room, {"copy": code("own")}, digest="2")
    assert "1 newer submission was not compared" in room.report()
    assert flagged(room) == set()
    assert not any("copy and s00" in page for page in pages(room).values())
    assert "not compared" not in room.report()


def test_what_many_wrote_alike_flags_nobody_but_a_few_are_a_cluster(room):
    many = {f"m{n}": code("lecture") for n in range(8)}
    hand_in(room, honest() | many | {"t1": code(0), "t2": disguised(code(0))})
    assert flagged(room) == {("s00", "t1"), ("s00", "t2"), ("t1", "t2")}
    assert "<b>3</b>: s00, t1, t2" in pages(room)["index.html"]


def test_a_large_cluster_still_has_its_lines_marked(room):
    ring = {
        f"r{n:02}": f"{function('double', 'r', 60)}\n{function('square', 'r', 60)}"
        for n in range(12)
    }
    hand_in(room, honest(80) | ring)
    assert len(flagged(room)) == 12 * 11 / 2
    page = next(page for page in pages(room).values() if "r00 and r01" in page)
    assert 'id="q-square"' in page and page.count('<span class="rare">') > 240


def test_a_rare_wrong_output_adds_to_the_evidence(room):
    def score_with(symptom):
        shared = function("square", "short", 4)
        wrong = result(square=0, why="")
        wrong = replace(wrong, questions=(replace(wrong.questions[1], symptom=symptom),))
        room.store({"a": wrong, "b": wrong}, cells=(Cell("code", shared),), digest=str(symptom))
        return flagged(room)

    hand_in(room, honest(50))
    assert score_with(None) == score_with(Symptom("same", (1, 2), False)) == set()
    assert score_with(Symptom("same", (1, 2), True)) == {("a", "b")}
    assert "the same wrong outputs" in "".join(pages(room).values())


def test_blank_submissions_and_unrelated_files_make_nothing_look_rare(room):
    usual = {f"m{n}": code("usual") for n in range(8)}
    blank = {f"b{n}": "" for n in range(60)}
    hand_in(room, usual | blank, dict.fromkeys(blank, ""))
    for n in range(100):
        room.write(f"web/{n}.py", code(n))
    assert flagged(room) == flagged(room, "--against", "web") == set()


def test_the_template_is_never_evidence(room):
    given = function("double", "given", 30).replace("    return step30\n", "")
    room.edit("solutions/sums/master.py", "def double(x):\n", given)
    hand_in(room, {f"s{n}": f"{given}    return 2 * x\n{function('square', n)}" for n in (1, 2)})
    assert flagged(room) == set()


def test_the_reference_is_always_compared(room):
    body = function("square", "reference").partition("\n")[2]
    room.edit("solutions/sums/master.py", "    return x * x\n", body)
    hand_in(room, honest() | {"leak": disguised(f"def square(x):\n{body}")})
    assert flagged(room) == {("leak", "the reference")}


def test_a_solution_that_many_have_is_mentioned(room):
    public = room.write(
        "public.py", f"{function('double', 'web', 20)}\n{function('square', 1, 20)}"
    )
    hand_in(room, {f"s{n}": public.read_text() for n in range(8)}, {f"s{n}": "" for n in range(8)})
    done = room.run("similar", "out", "--against", "public.py")
    assert flagged_in(room.out) == set()
    assert "8 submissions have nearly nothing that public.py lacks" in done.stderr


def test_members_of_one_group_are_not_compared(room):
    sources = honest() | {"mate": code(0), "other": code(1)}
    hand_in(room, sources)
    groups = {"s00": "A", "mate": "a", "s01": "B", "other": "C"}
    room.enrol("id,group\n" + "".join(f"{s},{groups.get(s, '')}\n" for s in sources))
    assert flagged(room) == {("other", "s01")}
    assert "2 submissions were not compared within their own group" in pages(room)["index.html"]


def test_earlier_terms_notebooks_scripts_and_zips(room, tmp_path):
    (tmp_path / "2026").mkdir()
    earlier = Classroom(tmp_path / "2026")
    hand_in(earlier, {"old": disguised(code(0)), "s05": code(5)})  # s05 takes it again
    renamed = function("square", 1).replace("square", "power")
    room.write("web/deep/layers.py", renamed)
    room.write("web/broken.ipynb", "{")
    (tmp_path / "one.ipynb").write_bytes(notebook_bytes([Cell("markdown", essay("s02"))]))
    inner = zipped({"work.py": code(3)})
    (tmp_path / "term.zip").write_bytes(zipped({"someone.zip": inner}))
    hand_in(room, honest())
    done = room.run("similar", "out", "--against", "2026/out", "web", "one.ipynb", "term.zip")
    assert flagged_in(room.out) == {
        ("s00", "2026/out: old"),
        ("s01", "web/deep/layers.py"),
        ("s02", "one.ipynb"),
        ("s03", "term.zip/someone.zip/work.py"),
    }
    assert "Not compared: web/broken.ipynb" in done.stderr


def test_nobody_is_flagged_with_their_own_file(room):
    for student, source in honest(6).items():
        room.hand_in(student, source, essay(student))
    room.grade()
    shutil.copytree(room.inbox, room.folder / "backup")
    assert flagged(room, "--against", "inbox", "--against", "backup", "out", ".") == set()


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["nowhere"], "holds no gradebook"),
        (["out", "inbox"], "Put --against before"),
        (["out", "--against", "absent"], "absent does not exist"),
        (["out", "--against", "cut.ipynb"], "cut.ipynb is damaged or cut short"),
        (["out", "--against", "inbox"], "no notebook or .py file that can be read"),
    ],
)
def test_bad_input_is_named_and_loses_nothing(room, arguments, said):
    hand_in(room, honest(4) | {"a": code("a"), "b": code("a")})
    assert flagged(room) == {("a", "b")}
    room.write("cut.ipynb", '{"cells": [')
    done = room.run("similar", *arguments)
    assert (done.returncode, said in done.stderr) == (2, True)
    assert flagged_in(room.out) == {("a", "b")}


def test_an_imported_assignment(tmp_path):
    def cells(first, second, why):
        return [
            answer("a", first),
            check("one", "assert callable(double)"),
            graded("plot", second, solution=True, grade=True, points=1),
            graded("why", why, nbformat.v4.new_markdown_cell, solution=True, grade=True, points=1),
        ]

    solved = "def double(x):\n    ### BEGIN SOLUTION\n    return 2 * x\n    ### END SOLUTION"
    source = write(tmp_path / "source/ps1/p1.ipynb", cells(solved, "1", "Because."))
    work = {f"s{n}": [function("double", n), function("draw", n), essay(n)] for n in range(8)}
    for position in range(3):
        work[f"s{position + 4}"][position] = work[f"s{position}"][position]
    for student, own in work.items():
        write(tmp_path / f"submitted/{student}/ps1/p1.ipynb", cells(*own))
    autograder("grade", "submitted", "-o", "out", "--course", source, cwd=tmp_path)
    autograder("similar", "out", cwd=tmp_path)
    assert flagged_in(tmp_path / "out") == {("s0", "s4"), ("s1", "s5"), ("s2", "s6")}


def test_the_pages_are_reached_from_review_and_keep_text_as_text(room, tabs):
    copy = f"{code(0)}    # {SCRIPT}\n"
    hand_in(room, honest() | {"=1+1": copy}, {"=1+1": SCRIPT + essay("s00")})
    assert flagged(room) == {("'=1+1", "s00")}
    with room.reviewing() as (address, _):
        page = tabs.new_page()
        page.goto(address)
        page.get_by_text("1 pair to read").click()
        page.get_by_role("link", name="Read").first.click()
        left, right = page.locator("#q-square .sides > div").all()
        assert left.locator(".rare").count() == right.locator(".rare").count() >= 10
        assert SCRIPT in left.inner_text()
        assert page.locator("#q-why mark.rare").last.inner_text() == essay("s00")
        assert page.title() == "=1+1 and s00"
        page.get_by_role("link", name="Similar work").click()
        page.get_by_role("link", name="Sums").click()
        assert page.url == f"{address}class"
        assert page.request.get(f"{address}similarity/..%2Fgradebook.sqlite").status == 404

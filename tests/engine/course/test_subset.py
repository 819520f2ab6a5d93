"""`questions` keeps some of an assignment's questions, and everything else follows."""

import json
import random
import re
import sys
import zipfile
from pathlib import Path

import pytest

from autograder.course.assignment import Assignment
from autograder.course.config import PLUGIN
from autograder.course.master import Master
from autograder.course.mistakes import read_mistakes, read_styles
from autograder.course.subset import subset
from autograder.course.template import notebook_cells
from autograder.errors import UserError
from autograder.source.statement import statements_of
from tests.engine.doors import BIN, ROOT, autograder, grades, run, save

LAB = ["output_size", "im2col", "conv2d", "vectorized"]
DOCS = (ROOT / "docs/subsets.md").read_text("utf-8")
CONFIG = Path("otter_config.json")


def keep(root, name, questions, **others):
    settings = {"assignments": {name: {"questions": questions, **others}}}
    (root / CONFIG).write_text(json.dumps({"plugins": [{PLUGIN: settings}]}))


def text_of(cells):
    return "\n".join(cell.source for cell in cells)


def blank(master):
    return notebook_cells(master, (), solved=False)


def question(name, code, text="", level="##"):
    """A question whose answer is called `name`, with its code cell."""
    tags = f'question="{name}" points=1 names=["{name}"]'
    return f"# %% [markdown] {tags}\n# {level} About {name}{text}\n\n# %%\n{code}\n\n"


def answer(name, value="1"):
    return f"def {name}():\n    # BEGIN SOLUTION\n    return {value}\n    # END SOLUTION\n"


def markdown(text):
    return "# %% [markdown]\n" + "".join(f"# {line}\n" for line in text.split("\n")) + "\n"


def cut(kept, *cells):
    whole = Master(Path("master.py"), markdown("# Title") + "".join(cells))
    return subset(whole, kept, CONFIG)


def printed(master, capsys):
    exec(master.code, {})
    return capsys.readouterr().out.split()


# The setting


@pytest.mark.parametrize(
    ("questions", "message"),
    [
        (["spike"], "are moving_average, spikes, window_size. Did you mean `spikes`?"),
        (["moving_average", "moving_average"], "lists `moving_average` twice"),
        (["spikes"], 'add "moving_average" to `questions`, because\n  `spikes` needs `moving_av'),
        (["window_size"], "lists only written ones"),
        ([], "length >= 1"),
        ("spikes", "Expected `array"),
    ],
)
def test_a_bad_list_is_refused(course, questions, message):
    keep(course.root, "smooth", questions)
    with pytest.raises(UserError, match=f"(?s)otter_config.json: .*{re.escape(message)}"):
        course.load()


def test_listing_every_question_in_any_order_changes_nothing(cnn):
    backwards = [question.id for question in reversed(cnn.questions)]
    assert subset(cnn.whole, backwards, CONFIG).text == cnn.master.text
    assert "needs:" not in text_of(cnn.template)


def test_the_labs_in_the_docs_have_the_points_that_it_says(cnn):
    labs = re.findall(r"^\| [^|]+ \| (`.*`) \| (\d+) \|$", DOCS, re.MULTILINE)
    assert len(labs) == 4
    for listed, points in labs:
        master = subset(cnn.whole, re.findall(r"\w+", listed), CONFIG)
        assert sum(question.points for question in master.questions) == int(points)


# Any subset of cnn


def some_lists():
    ids = [question.id for question in Master(ROOT / "solutions/cnn/master.py").questions]
    rng = random.Random(0)
    return [[each] for each in ids] + [rng.sample(ids, rng.randint(2, 12)) for _ in range(40)]


@pytest.mark.parametrize("listed", some_lists(), ids="+".join)
def test_any_list_works_once_the_advice_is_taken(cnn, listed):
    try:
        master = subset(cnn.whole, listed, CONFIG)
    except UserError as refusal:
        listed = listed + json.loads(f"[{re.search('add (.*) to', str(refusal))[1]}]")
        master = subset(cnn.whole, listed, CONFIG)
    assert {question.id for question in master.questions} == set(listed)

    namespace = {}
    exec(master.code, namespace)
    absent = cnn.names - master.names
    assert cnn.names & namespace.keys() == master.names
    assert all(absent.isdisjoint(statement.uses) for statement in master.statements)

    cells = blank(master)
    for cell in cells:
        if cell.kind == "code":
            compile(cell.source, "cell", "exec")
    text = text_of(cells)
    assert not re.search(r"needs:|SOLUTION|\n{4}", text)
    assert [name for name in absent if re.search(rf"`{name}\b", text)] == []
    parts = re.findall(r"^## Part (\d)", text, re.MULTILINE)
    assert parts == [str(number) for number in range(1, len(parts) + 1)]
    for number in re.findall(r"Part (\d) (?:has|gives)", text):
        assert f"## Part {number}. Gradients" in text


# What is cut from a master


def test_code_that_kept_code_uses_stays_and_the_rest_of_its_cell_goes(capsys):
    setup = "import math\nimport os\n\nrows = []\nfor n in (4, 9):\n    rows.append(n)\n\n"
    master = cut(
        ["b"],
        question("a", f"{setup}# The answer.\n{answer('a')}\nprint(a())"),
        question("b", answer("b", "math.sqrt(rows[1])") + "\nprint(b())"),
    )
    assert printed(master, capsys) == ["3.0"]
    assert not re.search(r"About a|def a|The answer|os\b", master.text)


def test_code_that_uses_a_left_out_answer_goes_wherever_it_stands(capsys):
    ending = "# %%\ndef twice():\n    return 2 * b()\n\n\nx = twice()\nprint(x)\nprint(a())\n"
    cells = question("a", answer("a")), question("b", answer("b")), markdown("## End"), ending
    assert printed(cut(["a"], *cells), capsys) == ["1"]


@pytest.mark.parametrize(("kept", "output"), [("a", ["1", "1"]), ("b", ["2", "2"])])
def test_a_reused_variable_ties_no_questions_together(kept, output, capsys):
    demo = "\nx = {0}()\nprint(x)\nfor i in [0]:\n    y = {0}() + i\n    print(y)"
    cells = [question(n, answer(n, value) + demo.format(n)) for n, value in ("a1", "b2")]
    assert printed(cut([kept], *cells), capsys) == output


@pytest.mark.parametrize("link", ["x = a()", "x = 0\nfor i in [1]:\n    x += a()"])
def test_a_question_needs_the_answers_behind_its_variables(link):
    with pytest.raises(UserError, match="`b` needs `a`"):
        cut(["b"], question("a", f"{answer('a')}\n{link}"), question("b", answer("b", "x")))


def test_a_helper_that_stays_is_still_hidden():
    code = "# BEGIN SOLUTION\ndef a():\n    return 77\ndef helper():\n    return 88\n# END SOLUTION"
    master = cut(["b"], question("a", code), question("b", answer("b", "helper()")))
    assert "88" in master.code and "77" not in master.code
    assert "88" not in text_of(blank(master))


@pytest.mark.parametrize(
    "code",
    [
        "# BEGIN SOLUTION\n# Secret.\na = 77\n# END SOLUTION",
        "def a():\n    # BEGIN SOLUTION\n    return 77\n\n    # Secret.\n    # END SOLUTION",
        "a = 77  # SOLUTION",
    ],
)
def test_a_left_out_answer_leaves_nothing_in_a_cell_that_stays(code):
    cell = f"one = 1\n\n\n{code}\n\n\ntwo = 2"
    master = cut(["b"], question("a", cell), question("b", answer("b", "one + two")))
    assert "one = 1\n\n\ntwo = 2" in [cell.source for cell in blank(master)]


def test_the_title_stays_when_the_questions_under_it_go():
    cells = question("a", answer("a")), markdown("# More"), question("b", answer("b"))
    assert cut(["b"], *cells).title == "Title"


def three_parts(text):
    for number, name in enumerate("abc"):
        yield markdown(f"## Part {number}. {name.upper()}")
        yield question(name, answer(name), f"\n# {text}" if name == "c" else "", level="###")


def test_parts_are_renumbered_where_they_are_mentioned_too():
    text = text_of(blank(cut(["b", "c"], *three_parts("See Part 1, and Part 9 of the book."))))
    assert re.findall(r"## Part.*", text) == ["## Part 0. B", "## Part 1. C"]
    assert "See Part 0, and Part 9 of the book." in text


@pytest.mark.parametrize("mention", ["Part 0", "question `a`"])
def test_text_that_mentions_what_is_gone_is_refused_until_it_is_marked(mention):
    with pytest.raises(UserError, match=rf"master.py:\d+: this cell mentions {mention}"):
        cut(["c"], *three_parts(f"See {mention}."))
    assert "See" not in cut(["c"], *three_parts(f"See {mention}. <!-- needs: a -->")).text


# `needs:` comments


def test_the_example_in_the_docs(course):
    example = re.search(r"```python\n(.*?)```", DOCS, re.DOTALL)[1]
    whole = Master(course.master, f"{course.master.read_text()}\n{example}")
    optional = ["Its spikes count", "have done either", "Compare this"]

    def shown(*kept):
        text = text_of(blank(subset(whole, ["describing", *kept], CONFIG)))
        assert "Say how long" in text and "needs" not in text
        return [phrase for phrase in optional if phrase in text]

    assert shown("moving_average") == []
    assert shown("moving_average", "window_size") == ["have done either"]
    assert shown("moving_average", "spikes") == optional
    with pytest.raises(UserError, match="`describing` needs `moving_average`"):
        shown()


@pytest.mark.parametrize(("kept", "stays"), [("ab", True), ("bc", False)])
def test_a_section_without_questions_follows_its_comment(kept, stays):
    aside = markdown("## Aside <!-- needs: a -->"), markdown("### Detail"), "# %%\nshown = 1\n"
    text = cut(list(kept), *aside, *(question(name, answer(name)) for name in "abc")).text
    assert [word in text for word in ("Aside", "Detail", "shown")] == [stays] * 3


def test_a_refusal_names_each_question_that_would_do():
    last = question("c", answer("c"), " <!-- needs: a or b -->")
    with pytest.raises(UserError, match=r'add "a" to .*\n  `c` needs `a` or `b`'):
        cut(["c"], question("a", answer("a")), question("b", answer("b")), last)


def test_a_cell_closes_up_over_a_method_and_a_line_of_a_docstring():
    code = (
        'class a:\n    """One.\n\n    Two.  # needs: b\n\n    Three.\n    """\n\n'
        "    @property\n    def later(self):  # needs: b\n        return 2  # SOLUTION\n\n"
        "    def now(self):\n        return 1  # SOLUTION"
    )
    master = cut(["a"], question("a", code), question("b", answer("b")))
    assert (
        'class a:\n    """One.\n\n    Three.\n    """\n\n'
        "    def now(self):\n        raise NotImplementedError"
    ) in [cell.source for cell in blank(master)]


@pytest.mark.parametrize(
    ("cell", "message"),
    [
        (markdown("Text. <!-- needs: z -->"), "5: this needs `z`, which is not a question"),
        (markdown("Text <!-- needs: b --> and more."), "5: put .* at the end of its line"),
        (markdown("<!-- needs: b -->\n\nText."), "5: put this directly above its paragraph"),
        ("# %%\n# needs: b\nx = 1\n", "5: put `# needs:` on the first line of a statement"),
        ("# %%\nif True:\n    x = 1  # needs: b\n", r"\d+: without the code marked `# needs:`"),
    ],
)
def test_a_slip_in_a_comment_is_reported_with_its_line(cell, message):
    with pytest.raises(UserError, match=f"master.py:{message}"):
        cut(["a"], cell, question("a", answer("a")), question("b", answer("b")))


# The commands


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    root = tmp_path_factory.mktemp("subset") / "course"
    autograder("init", root)
    keep(root, "cnn", LAB)
    return Assignment(root, "cnn")


@pytest.fixture(scope="module")
def handout(lab):
    autograder("build", cwd=lab.root)
    with zipfile.ZipFile(lab.root / "dist/cnn/handout.zip") as archive:
        archive.extractall(lab.root / "handout")
    return lab.root / "handout"


def test_a_lab_verifies(lab):
    assert "all as they should be" in autograder("verify", cwd=lab.root).stdout


def test_styles_are_fitted_to_the_questions_that_are_kept(tmp_path):
    keep(tmp_path, "cnn", ["output_size", "im2col", "conv2d", "maxpool"])
    lab = Assignment(ROOT, "cnn", config_file=tmp_path / CONFIG)
    styles = {Path(style.where).stem: style for style in read_styles(lab)}
    assert "log_sum_exp" not in styles
    assert styles["seven_loops"].loses == set()
    assert "def col2im" in styles["pooling_by_im2col"].source


def test_the_handout_has_nothing_of_a_left_out_question(cnn, lab, handout):
    files = [path for path in handout.rglob("*") if path.is_file()]
    given = "".join(path.read_bytes().decode(errors="replace") for path in files)
    checked = {path.stem.removeprefix("test_") for path in handout.rglob("public/cnn/test_*.py")}
    assert checked == {path.stem for path in handout.glob("tests/*.py")} == set(LAB)

    def secrets(assignment):
        blocks = re.findall(r"# BEGIN SOLUTION(.*?)# END", assignment.master.code, re.DOTALL)
        found = {line.strip() for block in blocks for line in block.split("\n")}
        for each in assignment.questions:
            found.update(each.model_answer.split("\n"))
            found.update(mistake.hint.text for mistake in read_mistakes(assignment, each))
            if each.names:
                checks = statements_of((assignment.checks / f"test_{each.id}.py").read_bytes())
                found.update(f"{each.id}::{name}" for check in checks for name in check.binds)
        return {secret for secret in found if len(secret) > len("return probabilities")}

    assert any(secret in given for secret in secrets(lab))  # its hints
    left_out = secrets(cnn) - secrets(lab)
    assert len(left_out) > 300
    assert [secret for secret in left_out if secret in given] == []


def test_the_self_check_passes_the_solution(lab, handout, tmp_path):
    solved = save(tmp_path / "solved.ipynb", notebook_cells(lab.master, (), solved=True))
    assert "4 of 4 questions" in run(sys.executable, "-m", "selfcheck", solved, cwd=handout).stdout


def test_pytest_skips_the_checks_of_left_out_questions(course):
    keep(course.root, "smooth", ["moving_average"])
    said = run(BIN / "pytest", "-q", "-rs", "tests/smooth", cwd=course.root).stdout
    assert "6 passed, 3 skipped" in said
    assert "`questions` leaves out `spikes`" in said


def test_grades_follow_the_list_as_it_changes(course):
    save(course.root / "class/ada.ipynb", notebook_cells(course.load().master, (), solved=True))
    out = course.root / "out"

    keep(course.root, "smooth", ["moving_average"])
    autograder("grade", "class", "-o", out, cwd=course.root)
    row = grades(out)["ada"]
    assert (row["total"], row["maximum"], row["attention"]) == ("4", "4", "")
    assert "spikes" not in row

    keep(course.root, "smooth", ["moving_average", "spikes"])
    autograder("regrade", out, cwd=course.root)
    assert grades(out)["ada"]["total"] == "8"

    keep(course.root, "smooth", ["moving_average"], policy={"dropped": ["spikes"]})
    assert "policy drops spikes" in autograder("regrade", out, cwd=course.root, status=2).stderr
    assert grades(out)["ada"]["total"] == "8"

"""What a student is given: all the questions, and none of the answers."""

import re

from tests.engine.assignment.notebook import BLANK, FOLDER, MASTER

TEMPLATE = "\n".join(cell.source for cell in BLANK)
GIVEN = TEMPLATE + "".join(path.read_text("utf-8") for path in FOLDER.glob("provided/**/*.py"))


def test_twenty_questions_make_a_hundred_points_of_which_six_are_written():
    assert len(MASTER.questions) == 20
    assert sum(question.points for question in MASTER.questions) == 100
    assert sum(item.points for question in MASTER.questions for item in question.rubric) == 6


def test_the_counting_answers_are_not_given():
    assert not re.search(r"608|1,?839|16,\s*8,\s*28,\s*28", GIVEN)


def test_no_line_of_a_solution_is_given():
    blocks = re.findall(r"# BEGIN SOLUTION(.*?)# END SOLUTION", MASTER.code, re.DOTALL)
    lines = {line.strip() for block in blocks for line in block.splitlines()}
    telling = [line for line in lines if len(line) > len("return probabilities")]
    assert len(telling) > 100
    assert [line for line in telling if line in GIVEN] == []


def test_no_model_answer_or_rubric_is_given():
    for question in MASTER.questions:
        secrets = [item.text for item in question.rubric] + question.model_answer.splitlines()
        assert [secret for secret in secrets if secret in GIVEN] == []

import pytest

from autograder.grading.session import open_grader
from autograder.results import Status
from autograder.work import Work
from examples.synthetic import filled
from tests.engine.sandbox.courses import code


@pytest.fixture(scope="package")
def grader(cnn):
    with open_grader(cnn, trust=False) as opened:
        yield opened


@pytest.fixture(scope="package")
def result_of(cnn, grader):
    """The result of the solved notebook, with `sources` typed over it and `then` in new cells."""

    def result_of(*sources, then=()):
        result = grader.grade(Work("a.ipynb", (*filled(cnn, *sources), *code(*then))))
        assert result.status is Status.GRADED, result.cause
        return result

    return result_of


@pytest.fixture(scope="package")
def grade(result_of):
    def questions(*sources, extra=""):
        return {question.id: question for question in result_of(*sources, then=[extra]).questions}

    return questions

import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression

from autograder.checks import expect_close


def test_inputs(student):
    """`model` is a fitted `LinearRegression`, in which warmth adds rides and rain takes some."""
    assert isinstance(student.model, LinearRegression), "`model` should be a LinearRegression"
    slopes = student.model.coef_.ravel()
    assert len(slopes) == 2, "It should have two inputs"
    assert slopes[0] > 0 > slopes[1], "The inputs should be `temperature`, then `rain`"


@pytest.mark.hidden
def test_predictions(student, reference, rng):
    """It was fitted to the training days."""
    weather = pd.DataFrame(rng.uniform(0, 25, (5, 2)), columns=["temperature", "rain"])
    expect_close(student.model.predict(weather).ravel(), reference.model.predict(weather))

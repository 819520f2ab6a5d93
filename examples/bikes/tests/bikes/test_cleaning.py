import pandas as pd
import pytest

from autograder.checks import expect_close


def test_tidy(student):
    """No day stands twice, and none lacks its temperature."""
    days = student.days
    assert isinstance(days, pd.DataFrame), "`days` should still be a DataFrame"
    assert days["date"].is_unique, "Some day stands twice"
    assert days["temperature"].notna().all(), "Some day has no temperature"
    assert len(days) > 100, "Too many days were left out"


@pytest.mark.hidden
def test_rows(student, reference):
    """Every other day is kept as it was."""
    columns = ["date", "temperature", "rain", "rides"]
    expect_close(student.days[columns], reference.days[columns], "`days`")

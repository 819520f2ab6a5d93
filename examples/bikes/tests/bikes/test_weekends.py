from autograder.checks import expect_equal


def test_weekends(student):
    """`weekend` is true on Saturdays and Sundays, and on no other day."""
    days = student.days
    assert "weekend" in days, "`days` has no column `weekend`"
    marked = days["day"][days["weekend"] == 1]
    expect_equal(set(marked), {"Saturday", "Sunday"}, "the set of weekend days")
    assert not days["day"][days["weekend"] != 1].isin(marked).any(), "Some weekend is not marked"

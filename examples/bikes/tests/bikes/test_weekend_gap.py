from autograder.checks import expect_secret


def test_gap(student, reference):
    """`gap` is right to four digits."""
    expect_secret(student, reference, "gap", digits=4)

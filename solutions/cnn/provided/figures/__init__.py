"""The figures of the notebook, each drawn from the student's own code."""

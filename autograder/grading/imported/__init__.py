"""Grade by the tests of Otter or nbgrader."""

"""Assignments that were written for Otter or nbgrader, read as they are."""

"""Read a course: its configuration, masters and known mistakes. Imports nothing heavy."""

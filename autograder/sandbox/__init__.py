"""Run a student's cells in another process and exchange plain data with it."""

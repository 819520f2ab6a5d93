"""Grade Jupyter notebooks with pytest, keeping the students' code in a sandbox."""

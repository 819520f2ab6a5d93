"""Make things from a course: the handout, the Otter bundle, proofs, and new courses."""

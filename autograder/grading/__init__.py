"""One submission to one result, and batches of them."""

"""Explain a failure that is no known mistake. Nothing here knows the subject of an assignment."""

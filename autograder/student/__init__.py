"""The self-check. With the modules that it imports, it is copied into every handout."""

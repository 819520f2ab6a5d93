"""Render results: text, feedback pages, the class report and the marking page."""

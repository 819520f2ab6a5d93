"""Drive the marking page."""

from playwright.sync_api import expect


def marking(tabs, address, query=""):
    page = tabs.new_page()
    page.goto(f"{address}mark/why{query}")
    expect(page.locator("#answer")).not_to_be_empty()
    return page


def saved(page):
    expect(page.locator("#status")).to_have_text("Saved")


def student_shown(page):
    """For answers that read "answer N", by student sN."""
    return "s" + page.locator("#answer .prose").last.inner_text().split()[1]

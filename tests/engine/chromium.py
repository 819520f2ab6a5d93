"""The system's Chromium, kept off the network."""

import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect, sync_playwright

PATH = next(filter(None, map(shutil.which, ("chromium", "chromium-browser"))), None)
QUIET = "--disable-background-networking --disable-component-update --disable-sync"
QUIET += " --no-first-run --disable-quic"
expect.set_options(timeout=15_000)


@contextmanager
def chromium():
    if not PATH:
        pytest.skip("Chromium is not on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=PATH, args=QUIET.split())

"""Let one process or thread at a time do a job. Imports nothing of ours.

SQLite's file lock works on every system, ends with its process however that ends, and is not
inherited by forked workers.
"""

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path


@contextmanager
def locked(path: Path, on_wait: Callable[[], object] | None = None) -> Iterator[None]:
    # Short waits, because Ctrl-C is not seen while SQLite waits.
    with closing(sqlite3.connect(path, timeout=0.2, isolation_level=None)) as lock:
        while True:
            try:
                lock.execute("PRAGMA journal_mode = OFF")
                lock.execute("BEGIN IMMEDIATE")
                break
            except sqlite3.OperationalError as error:
                if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
                    raise
                if on_wait:
                    on_wait()
                    on_wait = None
        yield

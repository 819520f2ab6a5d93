"""The tables of a gradebook. Imports nothing. A change needs a new FORMAT and a migration."""

FORMAT = 2
TABLES = (
    "CREATE TABLE IF NOT EXISTS settings (key TEXT PRIMARY KEY, value TEXT NOT NULL)",
    "CREATE TABLE IF NOT EXISTS pages (path TEXT PRIMARY KEY, stamp TEXT NOT NULL)",
    "CREATE TABLE editions (id TEXT PRIMARY KEY, data BLOB)",
    """CREATE TABLE students (
        number INTEGER PRIMARY KEY, student TEXT NOT NULL, absent INTEGER NOT NULL DEFAULT 0,
        awaited TEXT, UNIQUE (student, absent))""",
    """CREATE TABLE attempts (
        id INTEGER PRIMARY KEY, number INTEGER NOT NULL REFERENCES students,
        submission TEXT NOT NULL, run INTEGER NOT NULL, seen REAL NOT NULL, listed_at TEXT,
        summary TEXT, edition TEXT NOT NULL DEFAULT '', trusted INTEGER NOT NULL DEFAULT 0,
        failure TEXT NOT NULL DEFAULT '', damaged INTEGER NOT NULL DEFAULT 0)""",
    "CREATE INDEX attempts_by_student ON attempts (number)",
    "CREATE TABLE results (attempt INTEGER PRIMARY KEY REFERENCES attempts, data BLOB NOT NULL)",
    "CREATE TABLE works (attempt INTEGER PRIMARY KEY REFERENCES attempts, data BLOB NOT NULL)",
    """CREATE TABLE marks (
        version INTEGER PRIMARY KEY, number INTEGER NOT NULL REFERENCES students,
        item TEXT NOT NULL, points REAL, rubric TEXT NOT NULL, text TEXT NOT NULL,
        reason TEXT NOT NULL, basis TEXT NOT NULL, who TEXT NOT NULL, at TEXT NOT NULL,
        how TEXT NOT NULL DEFAULT '')""",
    "CREATE INDEX marks_by_item ON marks (number, item)",
    """CREATE TABLE claims (
        question TEXT NOT NULL, number INTEGER NOT NULL REFERENCES students, tab TEXT NOT NULL,
        who TEXT NOT NULL, until REAL NOT NULL, PRIMARY KEY (question, number))""",
    f"PRAGMA user_version = {FORMAT}",
)

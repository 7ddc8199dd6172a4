"""The tables of the notes' index."""

from __future__ import annotations

from hub_checks.model.index import database

TYPE_CHECKING = False
if TYPE_CHECKING:
    import sqlite3

HAS_NO_VECTOR = "hash NOT IN (SELECT hash FROM vectors)"
FROM_A_CHECKOUT = "kind IN ('document', 'commit')"
# A fact that spares counting, until a passage is added or the model changes.
ALL_EMBEDDED = "all_embedded"
# A passage `is_dated` if it is about its day, as a journal entry is; any other was last changed on it.
# Those of one `series` say the same but for their numbers, or come from one monitor.
KEYWORD_TABLES = f"""
CREATE TABLE files (id INTEGER PRIMARY KEY, path TEXT UNIQUE, signature INTEGER, problem TEXT);
CREATE TABLE passages (
    id INTEGER PRIMARY KEY, file INTEGER, section_line INTEGER, folder TEXT,
    day TEXT, is_dated INTEGER, clock TEXT, kind TEXT, series INTEGER, hash INTEGER
);
CREATE INDEX passages_of_file ON passages (file);
CREATE TABLE texts (id INTEGER PRIMARY KEY, line INTEGER, heading TEXT, text TEXT);
{database.WORD_TABLES}
"""
# Keyed by a passage's hash, so that they outlive a move, an edit elsewhere, and a keyword rebuild.
VECTOR_TABLES = """
CREATE TABLE vectors (hash INTEGER PRIMARY KEY, vector BLOB);
CREATE TABLE token_vectors (hash INTEGER PRIMARY KEY, bits BLOB);
"""
NOTES = database.Database("brain", 2, KEYWORD_TABLES + VECTOR_TABLES)


def clear_keywords(db: sqlite3.Connection) -> None:
    for table in ("terms", "words", "texts", "passages", "files"):
        db.execute(f"DROP TABLE {table}")
    database.create(db, KEYWORD_TABLES)
    database.set_fact(db, "listing", None)

"""Storing passages' vectors, and comparing a question with them."""

import sqlite3
from collections.abc import Iterator

import numpy as np

from hub_checks.base.hub import Hub
from hub_checks.model.index import database

from . import models
from .embedding import Embedded, Embedder, Question, Vectors
from .tables import ALL_EMBEDDED, FROM_A_CHECKOUT, HAS_NO_VECTOR, NOTES

BLOCK = 1024


def use_model(db: sqlite3.Connection, name: str) -> None:
    """Record the model in use. Vectors of two models cannot be compared, so a change of model drops them."""
    if database.fact(db, "model") != name:
        db.execute("DELETE FROM vectors")
        db.execute("DELETE FROM token_vectors")
        database.set_fact(db, "model", name)
        database.set_fact(db, ALL_EMBEDDED, False)


def list_missing(hub: Hub) -> list[int]:
    """The passages that have no vector, the newest notes first and commits last."""

    def read(db: sqlite3.Connection) -> list[int]:
        use_model(db, models.name(hub))
        return [
            passage
            for (passage,) in db.execute(
                f"SELECT id FROM passages WHERE {HAS_NO_VECTOR} GROUP BY hash "
                f"ORDER BY {FROM_A_CHECKOUT}, kind = 'commit', day DESC"
            )
        ]

    return NOTES.use(hub, read)


def fill(hub: Hub, model: Embedder, passages: list[int]) -> Iterator[int]:
    """Each batch is saved by itself, and the model runs outside the lock. Yields each batch's size."""
    for start in range(0, len(passages), model.batch_size):
        batch = passages[start : start + model.batch_size]
        _fill_batch(hub, model, batch)
        yield len(batch)


def _fill_batch(hub: Hub, model: Embedder, batch: list[int]) -> None:
    ids = database.listed(batch)
    sql = f"SELECT hash, heading || char(10) || text FROM passages JOIN texts USING (id) WHERE id IN {ids}"
    texts: dict[int, str] = dict(NOTES.use(hub, lambda db: db.execute(sql).fetchall()))
    embedded = dict(zip(texts, model.embed(list(texts.values())), strict=True)) if texts else {}
    NOTES.use(hub, lambda db: _save(db, models.name(hub), embedded))


def _save(db: sqlite3.Connection, model_name: str, embedded: dict[int, Embedded]) -> None:
    if database.fact(db, "model") not in (model_name, None):
        return  # The model was changed meanwhile.
    database.set_fact(db, "model", model_name)
    for digest, (vector, token_bits) in embedded.items():
        # Only the direction matters, and a byte per dimension keeps it.
        packed = np.round(vector * (127 / max(np.abs(vector).max(), 1e-9))).astype(np.int8).tobytes()
        db.execute("REPLACE INTO vectors VALUES (?, ?)", (digest, packed))
        db.execute("REPLACE INTO token_vectors VALUES (?, ?)", (digest, token_bits))


class Matrix:
    """The vectors of the passages in scope."""

    def __init__(self, db: sqlite3.Connection, condition: tuple[str, list[str]], size: int) -> None:
        # Vectors lie between the far larger token vectors, which a mapping would pull into memory too.
        db.execute("PRAGMA mmap_size = 0")
        in_scope = f"FROM passages WHERE {condition[0] or 1}"
        passages = np.fromiter(db.execute(f"SELECT id, hash {in_scope}", condition[1]), dtype="i8,i8")
        # One pass in the table's own order is several times faster than a look-up for each passage.
        sql = f"SELECT hash, vector FROM vectors WHERE length(vector) = {size}"
        sql += f" AND hash IN (SELECT hash {in_scope})" if condition[0] else ""
        stored = np.fromiter(db.execute(f"{sql} ORDER BY hash", condition[1]), dtype=f"i8,V{size}")
        hashes = np.ascontiguousarray(stored["f0"])
        # np.isin would sort them again, and import numpy.ma. No hash is negative.
        rows = np.searchsorted(hashes, passages["f1"])
        is_ready = np.append(hashes, -1)[rows] == passages["f1"]
        self.ids, self.row_of = passages["f0"][is_ready], rows[is_ready]
        self.missing = len(passages) - len(self.ids)
        self.rows = stored.view(np.int8).reshape(-1, stored.itemsize)[:, -size:]

    def similarities(self, vector: Vectors, best: int, also: list[int]) -> tuple[dict[int, float], float]:
        """The cosines of the `best` passages and of those in `also`, and the lowest of all."""
        if not len(self.ids):
            return {}, 0.0
        blocks = (
            self.rows[start : start + BLOCK].astype(np.float32) for start in range(0, len(self.rows), BLOCK)
        )
        cosines = np.concatenate(
            [block @ vector / np.sqrt(np.einsum("ij,ij->i", block, block) + 1e-9) for block in blocks]
        )[self.row_of]
        wanted = np.isin(self.ids, np.array(also, dtype=np.int64), kind="table")
        wanted[np.argpartition(-cosines, min(best, len(cosines)) - 1)[:best]] = True
        return dict(zip(self.ids[wanted].tolist(), cosines[wanted].tolist(), strict=True)), float(
            cosines.min()
        )


def word_by_word(db: sqlite3.Connection, question: Question, passages: list[int]) -> dict[int, float]:
    """For each passage, how close its nearest token is to each of the question's: late interaction."""
    if question.tokens is None:
        return {}
    ids = database.listed(passages)
    sql = f"SELECT id, bits FROM passages JOIN token_vectors USING (hash) WHERE id IN {ids}"
    scores = {}
    for passage, bits in db.execute(sql):
        if bits:
            signs = np.unpackbits(np.frombuffer(bits, dtype=np.uint8)).reshape(-1, len(question.vector))
            scores[passage] = float(
                (question.tokens @ (signs.astype(np.float32) * 2 - 1).T).max(axis=1).sum()
            )
    return scores

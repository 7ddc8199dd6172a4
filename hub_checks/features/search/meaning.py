"""Ranking passages by their meaning. Only a search that has a model to ask loads this, and numpy with it."""

import sqlite3

from hub_checks.base import files
from hub_checks.base.hub import Hub
from hub_checks.model.index import keywords

from . import models, ranking, vectors
from .embedding import Embedder, Question
from .ranking import Scores
from .tables import NOTES
from .vectors import Matrix


class Meaning:
    """One question, as the model has understood it. `kept` holds the last matrix between questions."""

    def __init__(self, hub: Hub, model: Embedder, question: Question, kept: dict[object, Matrix]) -> None:
        self.hub, self.model, self.question, self.kept = hub, model, question, kept
        # After `scores`: how many passages in scope have no vector yet, and the scores before scaling.
        self.unembedded = 0
        self.cosines: Scores = {}

    def embed(self, passages: list[int]) -> None:
        list(vectors.fill(self.hub, self.model, passages))

    def scores(
        self, db: sqlite3.Connection, condition: tuple[str, list[str]], matches: keywords.Matches, most: int
    ) -> Scores:
        """The scores of the nearest passages, and of those that match by keyword."""
        vectors.use_model(db, models.name(self.hub))
        matrix = self._matrix(db, condition)
        self.unembedded = matrix.missing
        cosines, lowest = matrix.similarities(self.question.vector, most, list(matches.scores))
        self.cosines = cosines if self.model.least_similarity > 0 else {}
        floor = self.model.least_similarity
        near = {at: cosine for at, cosine in cosines.items() if cosine >= floor or at in matches.scores}
        return ranking.scaled(near, lowest)

    def word_by_word(self, db: sqlite3.Connection, passages: list[int]) -> Scores:
        return ranking.scaled(vectors.word_by_word(db, self.question, passages))

    def _matrix(self, db: sqlite3.Connection, condition: tuple[str, list[str]]) -> Matrix:
        key = files.signature(NOTES.path(self.hub)), condition[0], *condition[1]
        if key not in self.kept or db.total_changes:
            self.kept.clear()
            self.kept[key] = Matrix(db, condition, len(self.question.vector))
        return self.kept[key]

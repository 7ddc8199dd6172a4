"""Answering a query from an index that is first brought up to date."""

from __future__ import annotations

import sqlite3
import time

from hub_checks.base import config, processes
from hub_checks.base.errors import UsageError
from hub_checks.base.hub import Hub
from hub_checks.model.index import database, keywords, terms
from hub_checks.model.index.query import MAX_CHARACTERS, Query
from hub_checks.model.notes import memory

from . import freshness, hits, kinds, model_loader, models
from .hits import Hit
from .ranked import Ranked
from .repos import listing
from .scope import Scope
from .tables import HAS_NO_VECTOR, NOTES

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .embedding import Embedder
    from .meaning import Meaning
    from .vectors import Matrix

EMBED_AGAIN_SECONDS = 30
# What was just written is the likeliest to be asked about, and this many take about a tenth of a second.
EMBEDDED_AT_ONCE = 24


class Warm:
    """What is slow to load, kept from one query to the next, whoever asks it."""

    def __init__(self) -> None:
        self.vocabulary = terms.Vocabulary()
        self._model: tuple[object, Embedder] | None = None
        self.matrices: dict[object, Matrix] = {}
        self._next_embedding = 0.0

    def model(self, hub: Hub) -> Embedder:
        values = config.load(hub).values
        key = models.name(hub), values and values.brain.ollama_url
        if self._model is None or self._model[0] != key:
            self._model = key, model_loader.load(hub)
        return self._model[1]

    def start_embedding(self, hub: Hub) -> None:
        if time.monotonic() >= self._next_embedding and not NOTES.is_read_only(hub):
            self._next_embedding = time.monotonic() + EMBED_AGAIN_SECONDS
            processes.in_background(hub.root, "brain", "index", "--background")


class Searcher:
    def __init__(self, hub: Hub, scope: Scope, by_keyword: bool, warm: Warm | None = None) -> None:
        self.hub, self.scope, self.warm = hub, scope, warm or Warm()
        self.wants_meaning = not by_keyword and models.kind(hub) != models.OFF
        # Why the results are not all that they could be.
        self.caveat = ""

    def search(self, text: str, count: int, explain: bool = False) -> list[Hit]:
        if len(text) > MAX_CHARACTERS:
            raise UsageError(f"the query is over {MAX_CHARACTERS} characters")
        text = text.encode(errors="replace").decode()

        ranked = self._from_index(text, count)
        if unreadable := listing.unreadable(self.scope.viewer):
            problem = f"git cannot read {', '.join(unreadable)}, so its documents and commits may be missing"
            self.caveat = "; ".join(filter(None, (self.caveat, problem)))
        self._retire_superseded(ranked)
        shown = ranked.order(self.warm.vocabulary)[:count]
        found = hits.of(ranked.query, shown, ranked.updates, self.warm.vocabulary)
        if explain:
            self._explain(ranked, [passage.id for passage in shown], found)
        return found

    def _retire_superseded(self, ranked: Ranked) -> None:
        """The index cannot hold this, since one memory's front matter may supersede another."""
        ended = memory.superseded(self.scope.viewer, [found.path for found in ranked.found.values()])
        for found in ranked.found.values():
            if found.path in ended:
                found.kind = kinds.RETIRED

    def _from_index(self, text: str, count: int) -> Ranked:
        def prepare(db: sqlite3.Connection) -> tuple[Query, dict[str, float]]:
            freshness.refresh(self.hub, db)
            query = Query(db, text)
            return query, _word_weights(db, query) if self.wants_meaning else {}

        if not self.wants_meaning:
            return NOTES.use(self.hub, lambda db: self._rank(db, prepare(db)[0], None, count))
        # The models run between and after two turns at the index, so that others need not wait for them.
        (query, weights), newest = NOTES.use(self.hub, lambda db: (prepare(db), self._newest_unembedded(db)))
        question = self._ask(query, weights)
        if question and newest:
            question.embed(newest)
        return NOTES.use(
            self.hub,
            lambda db: self._rank(
                db, query if database.fact(db, "listing") else prepare(db)[0], question, count
            ),
        )

    def _newest_unembedded(self, db: sqlite3.Connection) -> list[int]:
        if models.kind(self.hub) != models.LOCAL:
            return []  # Another model may take seconds.
        newest = f"SELECT id, hash FROM passages ORDER BY id DESC LIMIT {EMBEDDED_AT_ONCE}"
        return [at for (at,) in db.execute(f"SELECT id FROM ({newest}) WHERE {HAS_NO_VECTOR}")]

    def _ask(self, query: Query, weights: dict[str, float]) -> Meaning | None:
        if query.is_only_identifiers() or query.is_only_a_date():
            return None
        try:
            model = self.warm.model(self.hub)
            if not model.understands(query.text):
                return None
            usual = sum(weights.values()) / len(weights)
            question = model.ask(query.text, lambda word: weights.get(word, usual))
        except models.Unavailable as error:
            self.caveat, self.wants_meaning = f"by keyword only: {error}", False
            return None
        from .meaning import Meaning

        return Meaning(self.hub, model, question, self.warm.matrices)

    def _rank(self, db: sqlite3.Connection, query: Query, question: Meaning | None, count: int) -> Ranked:
        ranked = Ranked(db, self.hub.root, query, self.scope.condition(db), question, count)
        if question and (count_new := question.unembedded):
            self.caveat = f"{count_new} new section(s) are found by keyword only until they are embedded"
            self.warm.start_embedding(self.hub)
        return ranked

    def _explain(self, ranked: Ranked, passages: list[int], found: list[Hit]) -> None:
        from . import explaining

        terms = NOTES.use(self.hub, lambda db: [explaining.explain(db, ranked.query, at) for at in passages])
        for at, hit, had in zip(passages, found, terms, strict=True):
            parts = {name: round(scores[at], 2) for name, scores in ranked.signals.items() if at in scores}
            hit["why"] = {**parts, "terms": had}


def _word_weights(db: sqlite3.Connection, query: Query) -> dict[str, float]:
    """A rarer word says more about what is wanted, though less steeply than in BM25."""
    rarities = keywords.rarities(db, query)
    return {part: rarities[stem] ** 0.5 for part, stem in query.telling().items()}

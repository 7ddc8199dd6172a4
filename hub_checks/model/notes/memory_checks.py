"""Checking memories against their code and against each other, for `memory_doubts` to keep."""

from __future__ import annotations

import os

from hub_checks.base import files
from hub_checks.base.cache import Cache, open_cache
from hub_checks.base.git_dirs import git_dir
from hub_checks.base.hub import Hub
from hub_checks.model.statements import comparing, parser
from hub_checks.model.statements.parser import Statement

from . import folders, following
from .citations import Places
from .fingerprints import WHOLE
from .memory import Memory, read_memories
from .privacy import Viewer

# Each memory meets those that share its rarest words, so the work grows with their number and not its square.
MOST_COMPARED = 80


def check_code(
    hub: Hub, folder: str | None, checkouts: dict[str, str], memory: Memory, known: list[str]
) -> tuple[list[str], dict[str, int], list[tuple[str, str, str, str]]]:
    """A memory's fingerprints, the signature of each file that the answer depends on, and its supports."""
    places, is_named = Places(hub, folder, checkouts), not memory.rests_on
    known, fingerprints, rows = known or list(memory.fingerprints), [], []
    watched: dict[str, int] = {}
    for at, cited in enumerate(memory.rests_on or memory.named):
        citation, fingerprint = places.parse(cited), "".join(known[at : at + 1])
        options = places.candidates(citation.file, only_code=is_named)
        watched |= {option: files.signature(option) for option in options}
        # What only looks like the name of a file, such as Node.js, was never there.
        if fingerprint or not is_named or any(map(os.path.isfile, options)):
            fingerprint = fingerprint or following.baseline(hub, places, memory, citation)
            trouble, path, now = following.follow(places, citation, fingerprint, memory.written)
            # What is lost may turn up with any commit.
            witnesses = [path] if path else [f"{git_dir(top)}/logs/HEAD" for top in checkouts.values()]
            watched = {witness: files.signature(witness) for witness in witnesses} | watched
            # To name a file is not to rest on all of it.
            rows.append((cited, "" if is_named and path and fingerprint[:1] in WHOLE else trouble, path, now))
        fingerprints.append(fingerprint)
    return fingerprints, watched, rows


def compare(cache: Cache, memories: dict[str, Memory], same: set[str]) -> list[tuple[str, dict[str, str]]]:
    """Each contradiction or repetition that involves a memory outside `same`, with its clause by each key."""
    cache.entries = {key: entry for key, entry in cache.entries.items() if key in memories}
    texts = {key: _statements(cache, memory) for key, memory in memories.items()}
    topics = {key: {word for one in text for word in one.words | one.former} for key, text in texts.items()}
    holders: dict[str, list[str]] = {}
    for key, words in topics.items():
        for word in words:
            holders.setdefault(word, []).append(key)
    rows, met = [], set()
    for key in (key for key in memories if key not in same):
        others: dict[str, None] = {}
        for word in sorted(topics[key], key=lambda word: (len(holders[word]), word)):
            others |= dict.fromkeys(holders[word][: max(MOST_COMPARED - len(others), 0)])
        for other in others:
            if other != key and (other, key) not in met:
                met.add((key, other))
                kind, mine, theirs = comparing.of_texts(texts[key], texts[other], with_hints=False)
                if kind in (comparing.CHANGED, comparing.SAME):
                    rows.append((kind, {key: mine, other: theirs}))
    return rows


def near(viewer: Viewer, folder: str | None, path: str) -> list[tuple[str, Memory, str]]:
    """The memories that one contradicts, repeats or is close to, in that order, each with its clause."""
    own = [memory for memory in read_memories(viewer, folder) if memory.path == path]
    said, found = [one for memory in own for one in parser.read(memory.gist, memory.name)], []
    for scope in [folder, None] if folder else [None, *viewer.list_folders()]:
        cache = open_cache(viewer.hub, f"statements/{scope or folders.ROOT}")
        for other in read_memories(viewer, scope):
            kind, _, clause = comparing.of_texts(said, _statements(cache, other))
            if kind and other.path != path:
                found.append((kind, other, clause))
    return sorted(found, key=lambda row: (comparing.CHANGED, comparing.SAME, comparing.CLOSE).index(row[0]))


def _statements(cache: Cache, memory: Memory) -> list[Statement]:
    if (kept := cache.get(memory.key, memory.signature)) is None:
        kept = cache.put(
            memory.key, memory.signature, [vars(one) for one in parser.read(memory.gist, memory.name)]
        )
    restored = [Statement.__new__(Statement) for _ in kept]
    for statement, fields in zip(restored, kept, strict=True):
        statement.__dict__ = fields
    return restored

"""Telling a move from a deletion, so that an edit can follow its note or folder."""

from collections import defaultdict
from collections.abc import Container, Iterable, Mapping

from hub_checks.base import git, objects
from hub_checks.base.objects import Changes, Entry
from hub_checks.model.notes import folders, memory, state_parser

from . import kinds
from .gates.content import MAX_BYTES

FOLDER_TEMPLATES = ".hub/folder"


def place_of(path: str) -> str | None:
    """The directory of the folder that a path is in, such as ops/db or archive/ops/db."""
    folder = folders.owning(path)
    return folder and path[: path.index(folder) + len(folder)]


def relocated(path: str, moved: Mapping[str, str]) -> str:
    """Where a path is once these folders have moved."""
    place = place_of(path)
    return moved[place] + path.removeprefix(place) if place and place in moved else path


def read_small(repo: str, entries: Iterable[Entry]) -> dict[str, bytes]:
    """The content of each entry by its id. One that is too big for a note, or is gone, is left out."""
    found = objects.describe(repo, (entry[1] for entry in entries if entry))
    sizes = {oid: size for oid, kind, size in found.values() if kind == "blob" and size <= MAX_BYTES}
    return dict(objects.stream(repo, sizes))


def gone_folders(repo: str, base: str, changes: Changes) -> list[str]:
    """The folders of `base` that have no file left."""
    deleted = {place for path, (_, new) in changes.items() if not new and (place := place_of(path))}
    deleted -= {place_of(path) for path, (_, new) in changes.items() if new}
    untouched = tracked(repo, base, list(deleted)).keys() - changes.keys() if deleted else set()
    return sorted(deleted - set(map(place_of, untouched)))


def moved_folders(repo: str, base: str, changes: Changes) -> dict[str, str]:
    """Each folder that is gone from `base`, with the new one that holds most of what was written in it."""
    entries_of = defaultdict[str, dict[str, Entry]](dict)
    for path, (old, new) in changes.items():
        if place := place_of(path):
            entries_of[place][path] = old or new
    if len(entries_of) < 2 or not (sources := gone_folders(repo, base, changes)):
        return {}
    listed = tracked(repo, base, [*entries_of, FOLDER_TEMPLATES])
    targets = sorted(entries_of.keys() - set(map(place_of, listed)))
    boilerplate = _lines(repo, {path: entry for path, entry in listed.items() if not place_of(path)})
    in_targets = {place: _lines(repo, entries_of[place]) for place in targets if "/." not in place}
    moved = {}
    for source in sources:
        written = _lines(repo, entries_of[source]) - boilerplate
        # A rename may replace the folder's name in its notes.
        unnamed = {line for line in written if source.removeprefix(f"{folders.ARCHIVE}/") not in line}
        scores = {place: len(written & lines) - len(unnamed - lines) for place, lines in in_targets.items()}
        if scores and scores[best := max(scores, key=scores.__getitem__)] > 0:
            moved[source] = best
            del in_targets[best]
    return moved


def tracked(repo: str, commit: str, directories: list[str]) -> dict[str, Entry]:
    """The files of a commit under these directories."""
    rows = (row.partition("\t") for row in git.paths(repo, "ls-tree", "-r", commit, "--", *directories))
    return {path: (about.split()[0], about.split()[2]) for about, _, path in rows}


def follow(repo: str, base: str, mover: str, follower: str, staying: Container[str]) -> tuple[str, str]:
    """`base` and `follower` as trees, with the follower's edits where `mover` has moved their files."""
    moving = objects.diff(repo, base, mover)
    if all(new for _, new in moving.values()):
        return base, follower
    edits, moved = objects.diff(repo, base, follower), moved_folders(repo, base, moving)
    moved_back = {target: source for source, target in moved_folders(repo, base, edits).items()}
    is_any_edit_orphaned = any(
        new and path in moving and not moving[path][1] for path, (_, new) in edits.items()
    )
    renamed = _renamed_notes(repo, base, mover) if is_any_edit_orphaned else {}
    in_base: dict[str, Entry] = {}
    in_follower: dict[str, Entry] = {}
    for path, (_, new) in edits.items():
        source = relocated(path, moved_back)
        target = renamed.get(source) or relocated(source, moved)
        if new and path not in staying and target != source and (target == path or target not in edits):
            in_follower |= {path: None} | {target: new}
            if source in moving:
                in_base |= {source: None, target: moving[source][0]}
    if not in_follower:
        return base, follower
    return objects.edit_tree(repo, base, in_base), objects.edit_tree(repo, follower, in_follower)


def _renamed_notes(repo: str, base: str, mover: str) -> dict[str, str]:
    """The renames that git guesses. One out of its folder must be unchanged, as notes look alike.

    An edit does not follow a memory that was retired, where no brief would show it.
    """
    fields = git.paths(repo, "diff-tree", "-r", "-M", "--diff-filter=R", "--name-status", base, mover)
    return {
        source: target
        for score, source, target in zip(fields[::3], fields[1::3], fields[2::3], strict=True)
        if memory.RETIRED not in target.split("/")
        if kinds.is_note(target) and (score == "R100" or place_of(source) == place_of(target))
    }


def _lines(repo: str, entries: dict[str, Entry]) -> set[str]:
    """What is written in the notes among these files, or in the templates of notes."""
    notes = (entry for path, entry in entries.items() if path.endswith((".md", ".md.j2")))
    texts = (data.decode(errors="replace") for data in read_small(repo, notes).values())
    lines = {line.strip() for text in texts for line in text.splitlines()}
    return {line for line in lines if line and state_parser.declared_day(line) is None}

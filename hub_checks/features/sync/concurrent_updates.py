"""Two clones have each updated the hub. The newer template stands, whichever clone updated last."""

import contextlib
import re

from hub_checks.base import git, objects, template_source
from hub_checks.base.errors import HubError
from hub_checks.base.hub import ANSWERS
from hub_checks.base.objects import Entry
from hub_checks.base.template_files import RUNTIME, is_templates

from . import file_merge, three_way

# Starts the message of a commit that holds an update and nothing else.
SUBJECT = "Update the hub to template"
# A trailer of that message. It orders updates on a machine that does not have the template.
DEPTH = "Template-Depth"


def settle(repo: str, base: str, ours: str, theirs: str) -> dict[str, Entry]:
    """The merged entry of each path that the two updates decide. Empty unless both sides have updated."""
    if _answer(repo, base, "_commit") in (_answer(repo, side, "_commit") for side in (ours, theirs)):
        return {}
    older, newer = (theirs, ours) if _is_ours_newer(repo, base, ours, theirs) else (ours, theirs)
    at_base, at_older, at_newer = (three_way.entries(repo, side) for side in (base, older, newer))
    # Whole, since a blend of two versions would not run.
    settled = {path: at_newer.get(path) for path in {*at_older, *at_newer} if _is_runtime(path)}
    for path, own in _without_updates(repo, base, older, at_older).items():
        merged = three_way.merge(repo, at_base.get(path), own, at_newer.get(path), prefer="template")
        settled[path] = merged.entry
        if merged.clashes and own:
            copy = file_merge.copy_path(path, objects.read(repo, [own[1]])[own[1]])
            settled[copy] = (objects.PLAIN, own[1])
    return settled


def _is_runtime(path: str) -> bool:
    return path == ANSWERS or path.startswith(RUNTIME)


def _without_updates(repo: str, base: str, side: str, tip: dict[str, Entry]) -> dict[str, Entry]:
    """Each file that the side's updates changed, with their changes taken back where that is safe."""
    own: dict[str, Entry] = {}
    for commit, message in _updates(repo, base, side):
        for path, (before, after) in objects.diff(repo, f"{commit}^", commit).items():
            if _is_runtime(path):
                continue
            current = own.get(path, tip.get(path))
            if message.startswith(SUBJECT):
                own[path] = three_way.merge(repo, after, current, before, prefer="mine").entry
            elif is_templates(path):
                own[path] = current  # A commit made by hand may hold the user's edits too.
    return own


def _is_ours_newer(repo: str, base: str, ours: str, theirs: str) -> bool:
    """Whether our template is the later one in its history, or if that is unknown, by the updates' times."""
    sides = (ours, theirs)
    versions = [_answer(repo, side, "_commit") for side in sides]
    if versions[0] == versions[1]:
        return False
    depths = [_recorded_depth(repo, base, side) for side in sides]
    if all(depths):
        return depths[0] > depths[1]
    with contextlib.suppress(HubError), template_source.cloned(_answer(repo, ours, "_src_path")) as template:
        depths = [template_source.depth(template, version) for version in versions]
        # A commit that our copy of the template lacks has come since.
        if depths[0]:
            return depths[0] > depths[1] > 0
    times = [int(git.run(repo, "log", "-1", "--format=%ct", side, "--", ANSWERS)) for side in sides]
    return times[0] > times[1]


def _recorded_depth(repo: str, base: str, side: str) -> int:
    """0 unless the side's last update was made by `bin/hub update`."""
    messages = [message for _, message in _updates(repo, base, side)]
    found = re.search(rf"^{DEPTH}: (\d{{1,9}})$", "".join(messages[:1]), re.M)
    return int(found[1]) if found else 0


def _updates(repo: str, base: str, side: str) -> list[tuple[str, str]]:
    """The id and message of each commit since `base` that changed the answers, newest first."""
    options = ("--no-merges", "--min-parents=1", "--topo-order", "--no-follow", "--format=%H %B")
    rows = git.paths(repo, "log", *options, side, f"^{base}", "--", ANSWERS)
    return [(commit, message) for commit, _, message in (row.partition(" ") for row in rows)]


def _answer(repo: str, commit: str, key: str) -> str:
    return template_source.answer(git.ask(repo, "cat-file", "blob", f"{commit}:{ANSWERS}") or "", key)

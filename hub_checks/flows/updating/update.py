"""Updating a hub in use. Copier updates an unedited copy, and what that changed is merged into the hub."""

import re
from dataclasses import dataclass, field

from packaging.version import InvalidVersion, Version

from hub_checks.base import config_parser, files, git, objects, template_source
from hub_checks.base.errors import HubError
from hub_checks.base.hub import ANSWERS, Hub
from hub_checks.base.objects import Entry
from hub_checks.features.sync import branch, commit, three_way
from hub_checks.features.sync.concurrent_updates import DEPTH, SUBJECT
from hub_checks.features.sync.three_way import Merged, Side

from . import copier_runs
from .copier_runs import Template

CLASH = re.compile(r"^<{7} yours.*?^>{7} template\r?\n", re.M | re.S)
SHOWN_LINES = 30
UNTOUCHED = "The hub is untouched."


@dataclass
class Request:
    source: str | None = None
    ref: str | None = None
    data: list[str] = field(default_factory=list)
    prefer: Side | None = None
    dry_run: bool = False


def update(hub: Hub, request: Request) -> list[str]:
    """Returns the files that changed, or would."""
    answers = config_parser.read_answers(hub.path(ANSWERS))
    source, old_version = template_source.recorded(answers)
    source = template_source.normalise(request.source) if request.source else source
    template_source.require_commit(source, old_version)
    with branch.exclusive(hub):
        recorded = _committed_answers(hub)
    with copier_runs.open_template(source) as template:
        target = _target(template, request.ref)
        is_same = target == template_source.resolve(template.clone, old_version)
        if is_same and source == answers["_src_path"] and not request.data:
            return []
        try:
            copy = template.render(hub, old_version, recorded)
            before = template.store(hub, copy)
            template.update(hub, target, request.data, copy)
        except copier_runs.CopierFailed as error:
            hint = " Name a newer commit with --ref." if "downgrad" in str(error) else ""
            raise HubError(f"Copier could not update: {error}{hint} {UNTOUCHED}") from None
        template.record_source(copy)
        new_answers = config_parser.read_answers(str(copy / ANSWERS))
        _require_same_answers(answers, new_answers, request.data)
        after = template.store(hub, copy)
        depth = template_source.depth(template.clone, target)
    changes = {
        path: (before.get(path), after.get(path))
        for path in sorted({*before, *after})
        if path == ANSWERS or before.get(path) != after.get(path)
    }
    with branch.exclusive(hub):
        if _committed_answers(hub) != recorded:
            raise HubError("another update has arrived meanwhile", next_step="run bin/hub update again")
        return _bring_in(hub, changes, request, f"{SUBJECT} {new_answers['_commit']}\n\n{DEPTH}: {depth}")


def _committed_answers(hub: Hub) -> str:
    if git.ask(hub.root, "cat-file", "-e", f"HEAD:{ANSWERS}") is None:
        raise HubError("the hub's files are not committed yet", next_step="commit them, then update")
    if git.ask(hub.root, "diff", "--quiet", "--no-ext-diff", "HEAD", "--", ANSWERS) is None:
        raise HubError(f"{ANSWERS} has uncommitted changes", next_step="commit or undo them, then update")
    return files.read_text(hub.path(ANSWERS))


def _target(template: Template, ref: str | None) -> str:
    """The commit to update to. A package is taken as it is installed, whatever its tags."""
    if not ref:
        ref = "HEAD" if template_source.is_packaged(template.source) else _newest_release(template)
    if found := template_source.resolve(template.clone, ref):
        return found
    raise HubError(
        f"the template at {template.source} has no {ref}", next_step="name a commit or tag with --ref"
    )


def _newest_release(template: Template) -> str:
    """The tag that plain Copier would take, or HEAD."""
    releases = {}
    for tag in template.git(template.clone, "tag", "--list").split():
        try:
            version = Version(tag)
        except InvalidVersion:
            continue
        if not version.is_prerelease:
            releases[version] = tag
    return releases[max(releases)] if releases else "HEAD"


def _require_same_answers(before: dict[str, str], after: dict[str, str], data: list[str]) -> None:
    """Copier silently resets an answer that a newer validator refuses."""
    asked = {pair.partition("=")[0] for pair in data}
    if unknown := sorted(asked - after.keys()):
        raise HubError(
            f"an update does not use {', '.join(unknown)}", next_step="change it in hub.yml or with bin/new"
        )
    for key, value in before.items():
        if not key.startswith("_") and key not in asked and after.get(key, value) != value:
            raise HubError(
                f"the new template refuses your {key}",
                next_step=f"rerun with --data {key}=VALUE. {UNTOUCHED}",
            )


def _bring_in(hub: Hub, changes: objects.Changes, request: Request, message: str) -> list[str]:
    """Inside `branch.exclusive`. Unsaved edits to the files that change get a commit of their own first."""
    keep = "Keep edits made before the update"
    head = git.head(hub.root)
    assert head is not None
    pending = commit.list_pending(hub, list(changes))
    edits = commit.snapshot(hub, head, pending, keep)
    parent = edits or head
    mine = three_way.entries(hub.root, parent)
    # A file that the user deleted, or keeps out of git, stays that way.
    changes = {
        path: (before, after)
        for path, (before, after) in changes.items()
        if path in mine or not (before or path in pending.ignored)
    }
    if blocked := sorted(pending.left_out() & changes.keys()):
        raise HubError(
            f"{', '.join(blocked)} has changes of yours", next_step=f"commit them, then update. {UNTOUCHED}"
        )
    tree = objects.edit_tree(hub.root, parent, _merge(hub, mine, changes, request.prefer))
    changed = list(objects.diff(hub.root, parent, tree))
    # Git drops a file whose name is now a folder's, and the other way round.
    if displaced := sorted(set(changed) - changes.keys()):
        raise HubError(
            f"the template needs the place of {', '.join(displaced)}", next_step=f"move it. {UNTOUCHED}"
        )
    if changed and not request.dry_run:
        made = commit.commit_tree(hub, tree, [parent], message)
        if edits:
            branch.move(hub, head, edits, keep, with_files=False)
        branch.move(hub, parent, made, message.partition("\n")[0], with_files=True)
    return changed


def _merge(
    hub: Hub, mine: dict[str, Entry], changes: objects.Changes, prefer: Side | None
) -> dict[str, Entry]:
    merged = {
        path: three_way.merge(hub.root, before, mine.get(path), after, prefer or "mine")
        for path, (before, after) in changes.items()
        if path != ANSWERS
    }
    if not prefer:
        _refuse_clashes({path: result for path, result in merged.items() if result.clashes})
    return {path: result.entry for path, result in merged.items()} | {ANSWERS: changes[ANSWERS][1]}


def _refuse_clashes(clashes: dict[str, Merged]) -> None:
    in_lines = {path: result.marked for path, result in clashes.items() if result.marked}
    as_wholes = [path for path in clashes if path not in in_lines]
    problems = []
    if in_lines:
        problems.append(f"your edits and the template's clash in {', '.join(in_lines)}")
    if as_wholes:
        problems.append(f"the template removes or replaces {', '.join(as_wholes)}, which you changed")
    if problems:
        shown = "".join(
            f"{path}:\n{lines}"
            for path, marked in in_lines.items()
            for lines in CLASH.findall(marked.decode(errors="replace"))
        )
        advice = "Rerun with --prefer mine to keep yours, or --prefer template."
        heading = f"{', and '.join(problems)}. {UNTOUCHED}"
        raise HubError("\n".join([heading, advice, *shown.splitlines()[:SHOWN_LINES]]))

"""The gates as a collection: one item per gate, since an item per object would take seconds."""

import pytest

from hub_checks.base import git
from hub_checks.base.errors import HubError
from hub_checks.base.git_dirs import in_main_tree, work_tree
from hub_checks.base.hub import Hub
from hub_checks.features.sync.gates import content, destination, outgoing
from hub_checks.features.sync.gates.content import Refusal


@pytest.fixture(scope="session")
def refusals(hub: Hub, pytestconfig: pytest.Config) -> list[Refusal]:
    if url := pytestconfig.getoption("hub_push_url"):
        return outgoing.check_push(hub, url, outgoing.parse_updates(pytestconfig.getoption("hub_push_refs")))
    here = str(pytestconfig.invocation_params.dir)
    tree = work_tree(here) or here
    # In a linked worktree, HEAD is that worktree's.
    tree = tree if in_main_tree(tree) == hub.root else hub.root
    head, since = git.head(tree) if hub.git_dir else None, pytestconfig.getoption("hub_since")
    if head is None:
        raise HubError("the hub has no commit to check", next_step="run bin/setup")
    if not since and git.run(hub.root, "rev-parse", "--is-shallow-repository") == "true":
        pytest.skip("this clone is shallow, so most of the history is missing; run: git fetch --unshallow")
    start = (
        git.ask(hub.root, "rev-parse", "--verify", "--end-of-options", f"{since}^{{commit}}") if since else ""
    )
    if start is None:
        raise HubError(f"there is no commit {since}", next_step="fetch it, or leave out --hub-since")
    return outgoing.check_objects(
        hub, [head, *git.run(hub.root, "rev-parse", "--tags").split()], start.split()
    )


def _require_none(refusals: list[Refusal], gate: str) -> None:
    if found := [refusal for refusal in refusals if refusal.gate == gate]:
        pytest.fail(content.summary(found), pytrace=False)


def test_secrets(refusals: list[Refusal]) -> None:
    """No file, name, message or tag holds a secret

    That is, what the [scanner](scanner.md) flags in a file, a file's name, a commit, a tag or a ref's name.
    """
    _require_none(refusals, content.SECRETS)


def test_size(refusals: list[Refusal]) -> None:
    """No file is over 1 MB, unless .bigfiles-allow lists it

    That is 1,048,576 bytes. The list takes paths and globs. A listed file is still scanned, and none may be
    over 100 MB.
    """
    _require_none(refusals, content.SIZE)


def test_paths(refusals: list[Refusal]) -> None:
    """Nothing is under repos/ or .local/"""
    _require_none(refusals, content.PATHS)


def test_markers(refusals: list[Refusal]) -> None:
    """No file has merge conflict markers

    Indent them if they are an example.
    """
    _require_none(refusals, content.MARKERS)


def test_history(refusals: list[Refusal], pytestconfig: pytest.Config) -> None:
    """The push rewrites no history

    It may not rewrite a branch, move a tag, or delete a ref whose commits are on no other branch.
    [`refs/hub/*`](peers.md#a-team) may be replaced or deleted.
    """
    if not pytestconfig.getoption("hub_push_url"):
        pytest.skip("nothing is being pushed")
    _require_none(refusals, content.HISTORY)


def test_destination(hub: Hub, pytestconfig: pytest.Config) -> None:
    """The push goes to this hub's own repo, which is not public

    An empty repo will do. See [the remote](peers.md#the-remote).
    """
    if not (url := pytestconfig.getoption("hub_push_url")):
        pytest.skip("nothing is being pushed")
    destination.check_push(hub, url, outgoing.parse_updates(pytestconfig.getoption("hub_push_refs")))

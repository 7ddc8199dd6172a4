"""What a person typed to an agent stays on their machine."""

import json
from hashlib import md5

import pytest
from support.hubs import APP, CI
from support.shell import every_object, git

KEY = md5(b"a bare key").hexdigest()


def rewrite_ref(remote, ref, change):
    """Changes what the ref holds, as another version of the hub may have written it."""
    content = json.loads(git(remote, "show", f"{ref}:hub.json"))
    change(content)
    blob = git(remote, "hash-object", "-w", "--stdin", stdin=json.dumps(content))
    tree = git(remote, "mktree", stdin=f"100644 blob {blob}\thub.json\n")
    git(remote, "update-ref", ref, git(remote, "commit-tree", "-m", "x", tree))


def test_other_clones_see_the_folder_order_and_files_and_no_prompt(hub, other, remote, start, code, order):
    here, there = start(hub, APP, "here"), start(other, CI, "there")
    here.prompt(f"{KEY} is for Initech")
    here.run("order", "take", order)
    here.edit(code[0] / "vault.tf")
    here.run("claim", code[0] / "a.tf")
    here.run("claim", code[0] / "b.tf", "--why", "Splitting it")
    hub.sync()
    other.run("exchange")
    assert KEY not in every_object(remote)
    assert "Initech" not in every_object(remote)
    (peer,) = [peer for peer in there.data("who") if peer["machine"]]
    assert peer["folder"] == APP
    assert all(part in peer["task"] for part in (order, "vault.tf", "a.tf"))
    assert "Splitting it" in there.edit(code[1] / "b.tf")[1]
    neighbour = start(hub, CI, "neighbour")
    assert "Initech" in neighbour.run("who").stdout
    assert "Initech" in neighbour.run("claim", code[0] / "a.tf", code=1).stderr


def test_the_files_of_a_private_folder_are_not_named_to_others(hub, other, start):
    other.configure(private=[APP])
    here, there = start(hub, None, "here"), start(other, CI, "there")
    here.edit(hub / APP / "layoffs.md")
    here.edit(hub / "README.md")
    hub.run("exchange")
    other.run("exchange")
    assert "README.md" in there.run("who").stdout
    assert "layoffs" not in there.run("who").stdout


def test_prompts_that_an_earlier_version_pushed_are_replaced_and_not_shown(hub, other, remote, start, code):
    start(hub, APP, "here").run("claim", code[0] / "a")
    report = git(remote, "for-each-ref", "--format=%(refname)", "refs/hub/clones")
    rewrite_ref(remote, report, lambda told: told["sessions"][0].update(task=KEY))
    rewrite_ref(remote, "refs/hub/claims", lambda told: told[0].update(why=KEY))
    other.run("exchange")
    assert KEY not in other.run("who").stdout
    hub.run("exchange")
    assert KEY not in git(remote, "show", f"{report}:hub.json", "refs/hub/claims:hub.json")


@pytest.mark.long
def test_a_folder_is_private_before_any_sync_says_so(hub, other, start):
    hub.configure(private=[APP])
    here, there = start(hub, APP, "here"), start(other, CI, "there")
    here.edit(hub / APP / "layoffs.md")
    hub.run("exchange")
    other.run("exchange")
    assert "layoffs" in other.run("who").stdout
    shown = there.run("who").stdout + there.run("claim").stdout
    assert (here.address in shown, "layoffs" in shown) == (False, False)
    # Hearsay is not repeated, or the folder would stay private for as long as both clones work in it.
    start(other, APP, "also there")
    other.run("exchange")
    hub.configure(private=[])
    for clone in (hub, other, hub, other):
        clone.run("exchange")
    assert here.address in there.run("who").stdout


def test_a_claims_reason_is_judged_with_the_files_name(hub, remote):
    value = "Xk9#" + "mQ2vLp7w"
    hub.run("claim", f"{CI}/db-password.txt", "--why", value)
    hub.run("claim", f"{CI}/api-key.txt", "--why", "Rotating it")
    shown = git(remote, "show", "refs/hub/claims:hub.json") + hub.run("claim").stdout
    assert (value in shown, "Rotating it" in shown) == (False, True)

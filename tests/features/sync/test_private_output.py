"""Sync's output names a private folder's files only to those who are shown that folder."""

import pytest
from support.hubs import APP
from support.secrets import token
from support.shell import commit, write

PRIVATE = "projects/hiring"


@pytest.mark.long
@pytest.mark.parametrize("mode", [[], ["--yes"]], ids=["review", "sync"])
def test_another_folders_session_is_not_told_of_private_files(hub, other, mode):
    hub.run("new", PRIVATE, "--private")
    hub.sync()
    other.git("pull")
    commit(other.root, files={f"{PRIVATE}/arrived.md": token(1), f"{PRIVATE}/waits.sh": "true\n"})
    other.git("push", "--no-verify")
    for name, text in {"held.md": token(), "staged.md": "a", "dump.bin": "\0", "fire-sam.md": "b"}.items():
        write(hub / PRIVATE / name, text)
    hub.git("add", f"{PRIVATE}/staged.md")
    write(hub / APP / "held.md", token())
    for form in ([], ["--json"]):
        said = hub.session(APP).run("sync", *mode, *form, code=len(mode)).stdout
        assert (f"{APP}/held.md" in said, "hiring" in said) == (True, False)
    assert f"{PRIVATE}/held.md" in hub.run("sync", *mode, code=None).stdout

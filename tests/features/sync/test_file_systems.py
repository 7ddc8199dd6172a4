import os
import shutil
import tempfile

import pytest
from support.hubs import APP
from support.shell import write

NOTE = f"{APP}/note.md"


@pytest.fixture
def elsewhere(tmp_path):
    if not os.path.isdir("/dev/shm") or os.stat("/dev/shm").st_dev == tmp_path.stat().st_dev:
        pytest.skip("there is no second file system")
    with tempfile.TemporaryDirectory(dir="/dev/shm") as directory:
        yield directory


@pytest.mark.long
@pytest.mark.parametrize("moved", [[".local"], [".local", ".git"]])
def test_incoming_edits_arrive_when_local_data_is_on_another_file_system(hub, other, elsewhere, moved):
    write(hub / NOTE, "first\n")
    hub.sync()
    other.sync()
    for name in moved:
        (hub / name).symlink_to(shutil.move(hub / name, elsewhere))
    write(other / NOTE, "first\ntheirs\n")
    write(other / APP / "new.md", "New.\n")
    (other / APP / "ACCESS.md").unlink()
    other.sync()
    with open(hub / NOTE, "a") as slow_writer:
        hub.sync()
        slow_writer.write("late\n")
    hub.sync()
    assert sorted((hub / NOTE).read_text().split()) == ["first", "late", "theirs"]
    assert ((hub / APP / "new.md").exists(), (hub / APP / "ACCESS.md").exists()) == (True, False)
    assert hub.git("status", "--porcelain") == ""

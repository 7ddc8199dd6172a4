"""What the scanner cannot read, and what is not a note, leaves only when a person commits it."""

import base64
import gzip
import io
import random
import tarfile

import pytest
from support.hubs import APP
from support.secrets import token
from support.shell import git, replace, script, write

NOISE = random.Random(1).randbytes(1200)
PACKED = gzip.compress(f"key: {token()}\n".encode() * 20, mtime=0)
PICTURE = b"\x89PNG\r\n\x1a\n" + NOISE


def archive():
    with tarfile.open(fileobj=(data := io.BytesIO()), mode="w") as tar:
        tar.addfile(tarfile.TarInfo("empty"))
    return data.getvalue()


def on_remote(remote):
    return set(git(remote, "ls-tree", "-rz", "--name-only", "main").split("\0"))


def test_only_notes_and_the_hubs_own_files_go_unasked(hub, remote):
    staying = {
        f"{APP}/client.p12": b"\x30\x82\x04\xb0" + NOISE,
        f"{APP}/key": b"\x30\x2e\x02\x01\x00\x30\x05\x06\x03\x2b\x65\x70\x04\x22\x04\x20" + NOISE[:32],
        f"{APP}/dump.gz": PACKED,
        f"{APP}/.STATE.md.swp": b"b0VIM 9.0" + bytes(4000),
        f"{APP}/packed.md": PACKED,
        f"{APP}/tape.txt": archive(),
        f"{APP}/encoded.txt": base64.encodebytes(PACKED + NOISE),
        f"{APP}/SCAN.PNG": PICTURE,
        f"{APP}/terraform.tfstate": b'{"version": 4}\n',
        f"{APP}/STATE.md~": b"# Old\n",
        f"{APP}/.trash/old.md": b"# Old\n",
        f"{APP}/monitors.d/up.sh.bak": b"#!/bin/sh\n",
        f"{APP}/monitors.d/cache.bin": NOISE,
        "checks/.netrc": b"machine box\n",
        "journal/dump.sql": b"select 1\n",
        "meetings/packed.txt": PACKED,
    }
    going = {
        f"{APP}/plan.md": b"Pasted \x1b[31mcolour\x1b[0m and \x01.\n",
        f"{APP}/cyrillic.md": "Заметка о сервере\n".encode("cp1251"),
        f"{APP}/export.csv": "a,b\r\n".encode("utf-16"),
        f"{APP}/monitors.d/monitor_up.py": b"def test_up(): pass\n",
        f"{APP}/monitors.d/hosts.json": b"[]\n",
        f"{APP}/.gitignore": b"*.out\n",
        "checks/test_own.py": b"def test_own(): pass\n",
    }
    for path, data in (staying | going).items():
        write(hub / path, data)
    script(hub / APP / "deploy", "true")
    (hub / APP / ".#STATE.md").symlink_to("robin@laptop.4242")
    before = on_remote(remote)
    assert f"{APP}/.STATE.md.swp" in hub.sync("partial")
    assert on_remote(remote) - before == {*going, f"{APP}/deploy"}
    assert not hub.git("log", "--all", "--oneline", "--", *staying)


@pytest.mark.long(but_first=True)
@pytest.mark.parametrize("data", [PACKED, bytes(300)], ids=["packed", "zeroed by a crash"])
def test_a_note_that_is_replaced_by_unreadable_data_is_held_back(hub, remote, data):
    before = git(remote, "rev-parse", f"main:{APP}/ACCESS.md")
    write(hub / APP / "ACCESS.md", data)
    hub.set_state(APP, open=["still goes"])
    assert f"{APP}/ACCESS.md is not text" in hub.sync("refused", 1)
    assert git(remote, "rev-parse", f"main:{APP}/ACCESS.md") == before
    assert "still goes" in git(remote, "show", f"main:{APP}/STATE.md")


@pytest.mark.long
def test_a_commit_by_hand_sends_it_and_it_moves_with_its_folder(hub, remote):
    write(hub / APP / "sheet.xlsx", NOISE)
    write(hub / APP / "query.sql", "select 1\n")
    hub.git("add", "--all")
    hub.git("commit", "-m", "Add the sheet")
    hub.sync()
    hub.run("archive", APP)
    hub.sync()
    assert {f"archive/{APP}/sheet.xlsx", f"archive/{APP}/query.sql"} <= on_remote(remote)


def test_pictures_go_once_the_hub_stops_ignoring_them_but_only_real_ones(hub, remote):
    replace(hub / ".gitignore", "*.png\n", "")
    write(hub / APP / "real.png", PICTURE)
    write(hub / APP / "packed.png", PACKED)
    hub.sync("partial")
    assert [path for path in on_remote(remote) if path.endswith(".png")] == [f"{APP}/real.png"]

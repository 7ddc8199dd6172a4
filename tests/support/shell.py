"""Running programs, and making git repos."""

import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

PROJECT = Path(__file__).resolve().parents[2]
COPIER = [sys.executable, "-m", "copier"]


def run(*argv, cwd=None, env=None, stdin="", code=0, timeout=300):
    """`env` adds to the environment, and None in it unsets. `code=None` accepts any exit code."""
    merged = {name: str(value) for name, value in {**os.environ, **(env or {})}.items() if value is not None}
    result = subprocess.run(
        [str(word) for word in argv],
        cwd=cwd,
        env=merged,
        input=stdin,
        capture_output=True,
        encoding="utf-8",
        errors="surrogateescape",
        timeout=timeout,
    )
    assert code in (None, result.returncode), f"exit {result.returncode}\n{result.stdout}\n{result.stderr}"
    return result


def git(repo, *args, **options):
    return run("git", "-C", repo, *args, **options).stdout.strip()


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def script(path, body):
    write(path, f"#!/bin/sh\n{body}\n").chmod(0o755)
    return path


def replace(path, old, new):
    text = path.read_text()
    assert old in text
    path.write_text(text.replace(old, new, 1))


def commit(repo, message="Change", files=None, days_ago=0):
    for name, content in (files or {}).items():
        write(repo / name, content)
    date = f"{int(time.time() - days_ago * 86400)} +0000"
    git(repo, "add", "--all")
    dates = {"GIT_AUTHOR_DATE": date, "GIT_COMMITTER_DATE": date} if days_ago else {}
    git(repo, "commit", "--allow-empty", "--no-verify", "-qm", message, env=dates)
    return git(repo, "rev-parse", "HEAD")


def new_repo(path, remote=None, days_ago=3):
    path.mkdir(parents=True)
    git(path, "init", "-q")
    commit(path, "Start", {"README.md": f"# {path.name}\n"}, days_ago)
    if remote:
        git(path, "remote", "add", "origin", remote)
    return path


def snapshot_project(destination):
    """The work tree as one commit, so that tests see uncommitted changes and never touch the checkout."""
    for name in git(PROJECT, "ls-files", "-z", "--cached", "--others", "--exclude-standard").split("\0"):
        if name and not name.startswith("tests/") and os.path.lexists(PROJECT / name):
            (destination / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(PROJECT / name, destination / name, follow_symlinks=False)
    git(destination, "init", "-q")
    commit(destination, "Template")
    return destination


def contents(root, *skipped):
    """Every file's bytes by its relative path."""
    names = (path.relative_to(root) for path in root.rglob("*") if path.is_file())
    ignored = {".git", ".local", "__pycache__", *skipped}
    return {str(name): (root / name).read_bytes() for name in names if ignored.isdisjoint(name.parts)}


def wait_for(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.03)
    return result


def age_file(path, days):
    os.utime(path, (time.time() - days * 86400,) * 2)


def every_object(repo):
    """The raw bytes of all that a repo holds, reachable or not, without NULs."""
    listing = run("git", "-C", repo, "cat-file", "--batch-all-objects", "--batch").stdout
    return listing.replace("\0", "") + git(repo, "for-each-ref")

import argparse
import functools
import os
from collections.abc import Iterable, Iterator
from typing import TypedDict

from hub_checks.base import files
from hub_checks.base.errors import UsageError
from hub_checks.base.hub import Hub
from hub_checks.features.sync.gates.content import MAX_SCANNED_BYTES
from hub_checks.scanner.allow_list import AllowList
from hub_checks.scanner.display import safe
from hub_checks.scanner.file_labels import of_file
from hub_checks.scanner.scan import scan

from .output import add_json_option, show, warn

EXAMPLE = "bin/hub scan projects/app ~/Downloads/runbook.md"
SKIPPED = (".git", ".local", "__pycache__")
FILES_WORTH_WORKERS, MOST_WORKERS = 200, 4


class Row(TypedDict):
    path: str
    line: int
    rule: str


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", nargs="+", metavar="PATH", help="files or folders; - reads standard input")
    add_json_option(parser)


def run(hub: Hub, args: argparse.Namespace) -> int:
    if missing := [path for path in args.paths if path != "-" and not os.path.exists(path)]:
        raise UsageError(f"there is no {missing[0]}")
    found, unchecked = list[Row](), list[str]()
    paths = [path for given in args.paths for path in _files(given, unchecked)]
    # A hub that has loaded nothing is cheap to hand to a worker.
    for rows, problem in _check_all(AllowList(Hub(hub.root)), paths):
        found += rows
        unchecked += filter(None, [problem])
    lines = [f"{row['path']}:{row['line']}: {row['rule']}" for row in found]
    nothing = "No secret found in the rest." if unchecked else "No secret found."
    show(args, found, "\n".join(lines) or nothing)
    for problem in unchecked:
        warn(f"not checked: {problem}")
    return 1 if found else 3 if unchecked else 0


def _check_all(allowed: AllowList, paths: list[str]) -> Iterable[tuple[list[Row], str]]:
    check = functools.partial(_check, allowed)
    # A worker has no standard input.
    if len(paths) < FILES_WORTH_WORKERS or "-" in paths:
        return map(check, paths)
    from concurrent.futures import ProcessPoolExecutor
    from multiprocessing import get_context

    with ProcessPoolExecutor(min(os.cpu_count() or 1, MOST_WORKERS), get_context("fork")) as pool:
        return list(pool.map(check, paths, chunksize=16))


def _check(allowed: AllowList, path: str) -> tuple[list[Row], str]:
    """A file's findings, or why it was not read."""
    try:
        with open(0 if path == "-" else path, "rb", closefd=path != "-") as file:
            is_too_big = os.fstat(file.fileno()).st_size > MAX_SCANNED_BYTES
            data = b"" if is_too_big else file.read(MAX_SCANNED_BYTES + 1)
    except OSError as error:
        return [], f"{path}: {error.strerror}"
    if is_too_big or len(data) > MAX_SCANNED_BYTES:
        return [], f"{path}: over 100 MB"
    findings = scan(data, allowed, of_file(path, data))
    name = safe(path) if findings else ""
    return [{"path": name, "line": finding.line, "rule": finding.rule} for finding in findings], ""


def _files(path: str, unchecked: list[str]) -> Iterator[str]:
    if not os.path.isdir(path):
        yield path
        return
    for directory, subdirectories, names in os.walk(path, onerror=lambda error: unchecked.append(str(error))):
        if files.is_too_deep(directory):
            unchecked.append(f"{directory} {files.TOO_DEEP}")
            subdirectories.clear()
        subdirectories[:] = sorted(name for name in subdirectories if name not in SKIPPED)
        inside = (os.path.normpath(os.path.join(directory, name)) for name in sorted(names))
        yield from filter(os.path.isfile, inside)

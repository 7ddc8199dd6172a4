"""Copying a file from elsewhere into the hub without overwriting anything."""

import filecmp
import hashlib
import itertools
import shutil
from pathlib import Path

from hub_checks.base import files
from hub_checks.model.notes import memory


def adopt(source: Path, target: Path, aside: Path) -> Path | None:
    """Copy to `target`, or to `aside` if that holds something else. Returns where; None if already there."""
    if target.name == memory.INDEX and target.is_file():
        try:
            return _merge_index(source, target)
        except files.Unreadable:
            pass  # Kept whole, like any other clash.
    numbered = (aside.with_stem(f"{aside.stem}-{number}") for number in itertools.count(2))
    places = itertools.chain([target, aside], numbered)
    place = next(each for each in places if not each.exists() or filecmp.cmp(source, each, shallow=False))
    if place.exists():
        return None
    place.parent.mkdir(parents=True, exist_ok=True)
    shutil.copy2(source, place)
    return place


def is_new(seen: dict[str, str], name: str, content: bytes) -> bool:
    """Whether `name` has content that `seen` has not met. It has from then on."""
    earlier, seen[name] = seen.get(name), hashlib.sha256(content).hexdigest()
    return earlier != seen[name]


def beside(target: Path) -> Path:
    return target.with_stem(f"{target.stem}.imported")


def _merge_index(source: Path, target: Path) -> Path | None:
    ours = files.read_text(str(target))
    known = set(ours.split("\n"))
    new = [line for line in files.read_text(str(source)).split("\n") if line.strip() and line not in known]
    if not new:
        return None
    files.append(str(target), ("" if ours.endswith("\n") else "\n") + "\n".join(new) + "\n")
    return target

"""The files that a `find` picks by name, for a line that goes on to delete them."""

from __future__ import annotations

import os

from hub_checks.base.quick_re import fits
from hub_checks.model import rebuildable

from .command import UNKNOWN, Command

MOST_LOOKED_AT = 20_000
TESTS = ("-name", "-iname", "-path", "-ipath", "-wholename")


def picked(find: Command) -> list[str]:
    """It goes by names, types and depth. Other tests, such as of age, may pick fewer."""
    args = [word for word in find.args if word not in ("-H", "-L", "-P", "-E", "-x")]
    end = next((at for at, word in enumerate(args) if word[:1] in ("-", "(", "!")), len(args))
    padded, wanted, spared = ["", *args, ""], list[tuple[str, str]](), list[tuple[str, str]]()
    for at, word in enumerate(padded):
        if word in TESTS:
            is_spared = padded[at - 1] in ("!", "-not") or padded[at + 2 : at + 4] == ["-prune", "-o"]
            (spared if is_spared else wanted).append((word, padded[at + 1]))
    is_all_rebuilt = all(rebuildable.is_name(os.fsencode(pattern)) for _, pattern in wanted)
    if is_all_rebuilt or "-empty" in args or UNKNOWN in "".join([find.cwd, *args[:end]]):
        return []
    deepest = int(depth) if (depth := find.value("-maxdepth")).isdecimal() else MOST_LOOKED_AT
    combine, kind = (any if {"-o", "-or"} & set(args) else all), find.value("-type")
    found, waiting = [], [(start, 0) for start in args[:end] or ["."]]
    for _ in range(MOST_LOOKED_AT):
        if not waiting:
            break
        word, level = waiting.pop()
        path = find.path(word)
        is_folder = os.path.isdir(path) and not os.path.islink(path)
        if any(_passes(word, *test) for test in spared):
            continue
        if combine(_passes(word, *test) for test in wanted) and kind in ("", "d" if is_folder else "f"):
            found.append(path)
        elif is_folder and level < deepest and os.access(path, os.R_OK):
            names = (name for name in os.listdir(path) if name not in (".git", "node_modules", ".venv"))
            waiting += [(os.path.join(word, name), level + 1) for name in names]
    return found


def _passes(path: str, test: str, pattern: str) -> bool:
    text = os.path.basename(path) if test in ("-name", "-iname") else path
    return fits(text.lower(), pattern.lower()) if test.startswith("-i") else fits(text, pattern)

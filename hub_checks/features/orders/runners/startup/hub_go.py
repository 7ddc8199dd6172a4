"""`go test -exec` starts each package's tests through this, which has them name every test."""

import os
import re
import sys

import hub_events  # type: ignore[import-not-found]
from hub_relay import relay  # type: ignore[import-not-found]

VERBOSE_ONLY = rb"=== (RUN|PAUSE|CONT|NAME) |\s*--- (PASS|SKIP): "


def main(argv: list[str]) -> None:
    if not argv[0].endswith(".test") or hub_events.is_inside_a_test():
        os.execv(argv[0], argv)
    flags = {word.partition("=")[0] for word in argv[1:]}
    added = [] if "-test.v" in flags else ["-test.v=true"]
    if "HUB_GO_COVERS" in os.environ:
        added.append(f"-test.coverprofile={hub_events.new_path('go', 'cover')}")
    if (chosen := hub_events.chosen()) and "-test.run" not in flags:
        added.append(f"-test.run=^({'|'.join(_chosen_here(chosen))})$")
    rest = [word for word in argv[1:] if not word.startswith("-test.failfast")]
    relay("go", [argv[0], *added, *rest], b"(?!)" if "-test.v" in flags else VERBOSE_ONLY)


def _chosen_here(chosen: list[tuple[str, str, str]]) -> list[str]:
    here, names = os.getcwd(), []
    for path, _, name in chosen:
        if os.path.normpath(path) == here:
            return [".*"]
        if os.path.dirname(path) == here and name:
            names.append(re.escape(name))
        elif os.path.dirname(path) == here and os.path.isfile(path):
            with open(path, encoding="utf-8", errors="replace") as file:
                names += re.findall(r"^func (\w+)\(", file.read(), re.MULTILINE)
    return names


if __name__ == "__main__":
    main(sys.argv[1:])

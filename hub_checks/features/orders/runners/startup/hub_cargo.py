"""Stands in for cargo on PATH. It has `cargo test` name every test and go on after a failure."""

import os
import re
import sys

import hub_events  # type: ignore[import-not-found]
from hub_relay import relay  # type: ignore[import-not-found]

QUIET = ("-q", "--quiet")
CHOOSES_TARGETS = re.compile(
    r"--(lib|bins?|tests?|doc|examples?|bench(es)?|all-targets|package|manifest-path)\b|-p"
)


def main(argv: list[str]) -> None:
    at = next((at for at, word in enumerate(argv) if at and not word.startswith(("-", "+"))), 0)
    is_test = argv[at] in ("test", "t") and not {"--no-run", "--list", "--help", "-h"} & set(argv)
    if not is_test or hub_events.is_inside_a_test():
        os.execv(argv[0], argv)
    added = [] if "--no-fail-fast" in argv else ["--no-fail-fast"]
    if not any(map(CHOOSES_TARGETS.match, argv)):
        added += _chosen_targets()
    os.environ["CARGO_TERM_QUIET"] = "false"
    relay("cargo", [word for word in [*argv[: at + 1], *added, *argv[at + 1 :]] if word not in QUIET])


def _chosen_targets() -> list[str]:
    """The options that build only the chosen files, if all are tests that cargo finds by itself."""
    paths = {path for path, _, _ in hub_events.chosen() if os.path.isfile(path)}
    if {os.path.dirname(path) for path in paths} != {os.path.abspath("tests")}:
        return []
    try:
        with open("Cargo.toml", encoding="utf-8") as manifest:
            if re.search(r"\[\[test\]\]|autotests|default-members", manifest.read()):
                return []
    except (OSError, ValueError):
        return []
    return [f"--test={os.path.basename(path)[:-3]}" for path in sorted(paths) if path.endswith(".rs")]


if __name__ == "__main__":
    main(sys.argv[1:])

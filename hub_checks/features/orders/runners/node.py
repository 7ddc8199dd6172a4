"""Vitest, Jest, Mocha and Node's own runner: having Node load the reporters of startup/."""

import json
import re
import shlex

from hub_checks.base import git, processes

from .request import Request

# Turborepo, Nx and Wireit would replay an earlier run's output, and the first hides variables from tasks.
NO_REPLAYS = {
    "TURBO_FORCE": "true",
    "TURBO_ENV_MODE": "loose",
    "NX_SKIP_NX_CACHE": "true",
    "NX_DAEMON": "false",
    "WIREIT_CACHE": "none",
}
SOURCES = ("*.js", "*.[cm]js", "*.ts", "*.[cm]ts", "*.[jt]sx")
FIRST_WITH_REPORTERS = (18, 15)
SHOWN = "--test-reporter-destination=stdout"
# Node wants as many destinations as reporters, and supplies one only where there is one reporter.
SHIM = """
own=${{NODE_OPTIONS#{usual}}}
case " $* $own " in
*" --test-reporter-destination"*) export NODE_OPTIONS={ours}" $own";;
*" --test-reporter"*) export NODE_OPTIONS={ours}" $own --test-reporter-destination=stdout";;
*" --test "*) export NODE_OPTIONS={usual}" $own";;
esac
exec {node} "$@"
"""


def arrange(request: Request) -> None:
    # pnpm would install anew in a copy, since its folder is not the one that it remembers.
    request.env |= NO_REPLAYS | {"pnpm_config_verify_deps_before_run": "false"}
    request.add("NODE_OPTIONS", "--require", _quoted(f"{request.startup}/preload.cjs"))
    watched = [f"{request.top}/{path}" for path in request.cover if re.search(r"\.[cm]?[jt]sx?$", path)]
    # Measuring fewer files would change whether a project's own threshold is met.
    if watched and not _is_in(
        request, "[tT]hresholds?.?:|coverage\\.thresholds", "*package.json", "*config*"
    ):
        request.env["HUB_JS_WATCHED"] = "\n".join(watched)
    if (node := request.which("node")) and _has_node_tests(request) and _has_reporters(node):
        reporter = _quoted(f"{request.startup}/node_test.cjs")
        ours = f"{request.env['NODE_OPTIONS']} --test-reporter={reporter} {SHOWN}"
        usual = f"{ours} --test-reporter=spec {SHOWN}"
        values = {"ours": ours, "usual": usual, "node": node}
        request.shim("node", SHIM.format_map({name: shlex.quote(text) for name, text in values.items()}))
        # For a Node that passes the shim by, as tsx starts one. With a reporter of its own it would fail.
        if not _is_in(request, "--test-reporter", "*package.json", "*Makefile", "*.sh"):
            request.env["NODE_OPTIONS"] = usual


def _has_node_tests(request: Request) -> bool:
    return _is_in(request, "node:test|node .*--test", "*package.json", *SOURCES)


def _is_in(request: Request, pattern: str, *paths: str) -> bool:
    """Whether the check, or one of these files of the copy, has the pattern."""
    search = ("grep", "--quiet", "-E", "-e", pattern, "--", *paths)
    found = git.attempt(request.top, *search, env={"GIT_LITERAL_PATHSPECS": "0"})
    return not found.returncode or bool(re.search(pattern, request.command))


def _has_reporters(node: str) -> bool:
    numbers = re.findall(rb"\d+", processes.run([node, "--version"]).stdout)
    return tuple(map(int, numbers)) >= FIRST_WITH_REPORTERS


def _quoted(path: str) -> str:
    return json.dumps(path, ensure_ascii=False)

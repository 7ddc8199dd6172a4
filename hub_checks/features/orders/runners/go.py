"""Go: every package's tests start through startup/hub_go.py, and never come from Go's cache of results."""

import glob
import os
import re
import shlex
from collections import defaultdict
from collections.abc import Iterator

from hub_checks.base import processes

from .request import Relayed, Request, text_of
from .results import BAD, Outcome, Report, Result, Results, Test, broke_off, merged

WORDS = {"PASS": Outcome.PASSED, "FAIL": Outcome.FAILED, "SKIP": Outcome.SKIPPED}
TURN = re.compile(r"=== (RUN|CONT|NAME|PAUSE) +(\S*)$")
ENDING = re.compile(r"--- (PASS|FAIL|SKIP): (\S+) \(-?[\d.]+s\)$")
UNBUILT = re.compile(r"(?:^FAIL\t|\"FAIL\\t)(\S+) \[(?:build|setup) failed\]", re.MULTILINE)
BLOCK = re.compile(r"^(.+):(\d+)\.\d+,(\d+)\.\d+ [1-9]\d* (\d+)$", re.MULTILINE)


def arrange(request: Request) -> None:
    if not (modules := _modules(request)):
        return
    real = request.which("go")
    if real and not request.env.get("GOFLAGS"):
        # The variable hides what `go env -w` has set.
        saved = processes.run([real, "env", "GOFLAGS"], cwd="/", env=request.env)
        request.env["GOFLAGS"] = saved.stdout.decode(errors="replace").strip()
    starter = request.shim("hub-go-exec", request.starting("hub_go.py"))
    flags = f"""-count=1 '-exec="{starter}"'""" if " " in starter else f"-count=1 -exec={starter}"
    request.add("GOFLAGS", flags)
    if real:
        # A Makefile may set GOFLAGS anew.
        lines = [f'[ "$1" = test ] && export GOFLAGS="$GOFLAGS "{shlex.quote(flags)}']
        if packages := {os.path.dirname(name) for name in _watched(request, modules)}:
            covering = (
                f'export HUB_GO_COVERS=1 GOFLAGS="$GOFLAGS -coverpkg="{shlex.quote(",".join(packages))}'
            )
            lines.append(f'case "$* $GOFLAGS" in *-cover*|*-fuzz*|*" -c "*) ;; "test "*) {covering};; esac')
        request.shim("go", "\n".join([*lines, f'exec {shlex.quote(real)} "$@"']))


def read(request: Request, output: str) -> Iterator[Report]:
    for relayed in request.relayed("go"):
        yield Report("go", _results(request, relayed))
    for package in set(UNBUILT.findall(output)):
        errors = re.search(
            rf"^# {re.escape(package)}(?:_test)?(?: .*)?\n((?:(?!#|FAIL|ok ).+\n)+)", output, re.M
        )
        result = Result(Outcome.UNLOADED, request.plain(errors[1][:2000]).strip() if errors else "")
        yield Report("go", {Test(_folder(package, _modules(request)), "", ""): result})
    if re.search(r"^\? +\t\S+\t\[no test files\]$", output, re.MULTILINE) and "ok  \t" not in output:
        yield Report("go", {})


def missed(request: Request) -> dict[str, set[int]]:
    watched = _watched(request, _modules(request))
    ran: dict[str, set[int]] = defaultdict(set)
    known: dict[str, set[int]] = defaultdict(set)
    for profile in request.written("go.*.cover"):
        for name, first, last, count in BLOCK.findall(text_of(profile)):
            if path := watched.get(name):
                lines = range(int(first), int(last) + 1)
                known[path].update(lines)
                ran[path].update(lines if int(count) else ())
    return {path: request.code_among(path, lines - ran[path]) for path, lines in known.items()}


def _results(request: Request, relayed: Relayed) -> Results:
    folder = request.relative(relayed.folder) or "."
    homes = {
        name: request.relative(path)
        for path in sorted(glob.glob(f"{glob.escape(relayed.folder)}/*_test.go"))
        for name in re.findall(r"^func (\w+)\(", text_of(path), re.MULTILINE)
    }
    said: dict[str, list[str]] = {"": []}
    endings, current = [], ""
    for line in relayed.text.split("\n"):
        if turn := TURN.search(line):
            said.setdefault(current := turn[2], [])
        elif (ending := ENDING.search(line)) and ending[2] in said:
            endings.append((current := ending[2], WORDS[ending[1]]))
        elif len(said[current]) < 20 and line != "FAIL":
            said[current].append(line.strip())
    # A panic or an exit leaves tests without an ending.
    endings += [(name, Outcome.ERROR) for name in sorted(said.keys() - dict(endings).keys() - {""})]
    rows = []
    for name, outcome in endings:
        message = request.plain("\n".join(said[name])[:2000]).strip() if outcome in BAD else ""
        rows.append({Test(homes.get(name.partition("/")[0], folder), "", name): Result(outcome, message)})
    if relayed.has_failed and not any(outcome in BAD for _, outcome in endings):
        rows.append(broke_off(folder, request.plain(relayed.text[-2000:]).strip()))
    return merged(rows)


def _modules(request: Request) -> dict[str, str]:
    """Each module's folder, by its import path."""
    found = {}
    for path in request.named("go.mod"):
        if line := re.search(r'^module\s+"?([^\s"]+)', text_of(f"{request.top}/{path}"), re.MULTILINE):
            found[line[1]] = os.path.dirname(path)
    return found


def _folder(package: str, modules: dict[str, str]) -> str:
    module = max((name for name in modules if f"{package}/".startswith(f"{name}/")), key=len, default="")
    return os.path.normpath(os.path.join(modules.get(module, ""), package[len(module) :].lstrip("/")))


def _watched(request: Request, modules: dict[str, str]) -> dict[str, str]:
    """The files to watch, by the names that Go gives them."""
    found = {}
    for path in request.cover:
        around = [name for name, folder in modules.items() if not folder or path.startswith(f"{folder}/")]
        if path.endswith(".go") and not path.endswith("_test.go") and around:
            module = max(around, key=lambda name: len(modules[name]))
            found[f"{module}/{os.path.relpath(path, modules[module] or '.')}"] = path
    return found

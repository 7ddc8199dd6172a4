"""How often a question recalls its evidence, and an unrelated prompt anything, through the real hook."""

import bisect
import json
import os
import re
import shutil
import tarfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from . import hubs, tables
from .bench import Bench, Cases
from .hubs import Hub
from .timing import Process

# For each set: the share of questions that should recall their evidence, and of prompts that may recall.
TARGETS = {"updates": (0.72, 0.05), "journal": None}
PLACE = re.compile(r"^- notes/(.+?):(\d+) \(", re.MULTILINE)
# What a client writes in the person's place.
NOT_TYPED = ("<", "[Request interrupted")


def suite(bench: Bench) -> Iterator[str]:
    if not (sets := bench.options.search_sets):
        yield "Not measured: give `--search-sets`."
        return
    hub, prompts = Hub(bench.scratch / "recall"), _real_prompts(sets / "sessions/transcripts.tar.xz")
    yield from tables.header(
        "Notes", "Questions that recall their evidence", "Unrelated prompts that recall anything", "Target"
    )
    for name, target in TARGETS.items():
        if not re.search(bench.options.only, name):
            continue
        shutil.rmtree(hub.root / "notes", ignore_errors=True)
        shutil.copytree(sets / name / "corpus", hub.root / "notes", copy_function=shutil.copyfile)
        for directory, _, _ in os.walk(hub.root / "notes"):
            os.chmod(directory, 0o755)
        hub.run("brain", "index", "--keyword")
        rows = list(map(json.loads, (sets / name / "queries.jsonl").read_text().splitlines()))
        answers = _ask(hub, [row["query"] for row in rows])
        found = sum(_has_evidence(hub.root / "notes", *pair) for pair in zip(rows, answers, strict=True))
        spoken = sum("Recalled" in answer for answer in _ask(hub, prompts))
        is_missed = target and (found < target[0] * len(rows) or spoken > target[1] * len(prompts))
        wanted = "{:.0%}, {:.0%}".format(*target) + (" **(missed)**" if is_missed else "") if target else ""
        yield tables.line([f"`{name}`", _share(found, len(rows)), _share(spoken, len(prompts)), wanted])


def timed(hub: Hub, text: list[str]) -> Cases:
    """For the table of hooks. Each run is of a session that has been shown nothing."""
    words, entries = hubs.queries(text), hub.root / f"journal/{time.strftime('%Y-%m-%d')}.ffffffff.md"
    file = hub.checkout / "src/free.py"

    def hook(
        event: str, fields: Callable[[], dict], first: Callable[[], object] = bool, **options: object
    ) -> Process:
        process = hub.hook(event, 0, **options)
        payload = json.loads(process.stdin)

        def prepare() -> None:
            first()
            _forget(hub)
            process.stdin = json.dumps(payload | fields())

        process.before = prepare
        return process

    def write_entry() -> None:
        hubs.write(
            entries,
            f"## 09:00 UTC · {hub.folder}\nTried {next(hub.counter)} threads in {file.name}: failed.\n",
        )

    def prompt() -> dict:
        return {"prompt": next(words)}

    def edit() -> dict:
        return {"tool_name": "Edit", "tool_input": {"file_path": str(file)}}

    def failure() -> dict:
        return {"tool_name": "Bash", "error": f"Exit code 1\nerror: {next(words)}"}

    write_entry()
    target = hub.by_size(4.5, 7)
    return {
        "`UserPromptSubmit`, with recall": hook("UserPromptSubmit", prompt, target=target),
        "`UserPromptSubmit`, with recall, a note to index first": hook(
            "UserPromptSubmit", prompt, write_entry
        ),
        "`PreToolUse`, a file's first edit, with recall": hook(
            "PreToolUse", edit, expect="Recalled", target=target
        ),
        "`PostToolUseFailure`, a command, with recall": hook("PostToolUseFailure", failure, target=target),
    }


def _forget(hub: Hub) -> None:
    shutil.rmtree(hub.root / ".git/hub/shown", ignore_errors=True)


def _ask(hub: Hub, prompts: list[str]) -> list[str]:
    """What each prompt is told, as the first of a session that has read nothing."""

    def ask(prompt: str) -> str:
        _forget(hub)
        reply = hub.hook("UserPromptSubmit", "recall", {"prompt": prompt}).work(is_first=False)
        return json.loads(reply)["hookSpecificOutput"]["additionalContext"] if reply.strip() else ""

    return list(map(ask, prompts))


def _has_evidence(notes: Path, row: dict, answer: str) -> bool:
    wanted = {_section(notes / place["path"], place["line"]) for place in row["relevant"]}
    return any(_section(notes / path, int(line)) in wanted for path, line in PLACE.findall(answer))


def _section(note: Path, line: int) -> tuple[Path, int]:
    starts = [at for at, text in enumerate(note.read_text().split("\n"), 1) if re.match("#{1,6} ", text)]
    return note, bisect.bisect_right(starts, line)


def _real_prompts(transcripts: Path) -> list[str]:
    """Each different prompt that a person typed in an archive of Claude Code's transcripts."""
    prompts = []
    with tarfile.open(transcripts, "r|xz") as archive:
        for member in archive:
            lines = archive.extractfile(member) if member.isfile() and member.name.endswith(".jsonl") else ()
            prompts += [_typed(json.loads(line)) for line in lines if b'"user"' in line]
    return [
        prompt for prompt in dict.fromkeys(prompts) if prompt.strip() and not prompt.startswith(NOT_TYPED)
    ]


def _typed(record: dict) -> str:
    if record.get("type") != "user" or any(map(record.get, ("isMeta", "isSidechain", "isCompactSummary"))):
        return ""
    content = record["message"]["content"]
    return (
        content
        if isinstance(content, str)
        else "\n".join(part["text"] for part in content if part["type"] == "text")
    )


def _share(count: int, total: int) -> str:
    return f"{count / total:.1%} of {total}"

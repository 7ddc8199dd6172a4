"""Tokens and dollars of real sessions beside ccusage, and what a budget adds to a hook."""

import contextlib
import datetime
import json
import re
import time
from collections.abc import Iterator

from hub_checks.base import config_parser

from . import hubs, sessions, tables
from .bench import Bench, Cases
from .timing import Process

DAYS_APART, MOST_DIFFERENCE = 36, 0.01
ANSWER_IDS, DATES = re.compile(rb'("id": ?"msg_)'), re.compile(rb'(?<="timestamp":")\d{4}-\d\d-\d\d')


def suite(bench: Bench) -> Iterator[str]:
    if not (source := bench.options.sessions):
        yield "Not run: --sessions names no folder with transcripts.tar.xz."
        return
    years = [Year(bench.scratch / f"usage-{scale}", source, scale) for scale in sessions.SCALES]
    peer = bench.options.ccusage
    with sessions.without_network() if peer else contextlib.nullcontext([]) as prefix:
        yield from bench.table({year.title: year.timed(prefix, peer) | year.hooks() for year in years})
        if peer:
            yield from ("", *tables.header("Total", "The hub", "ccusage", "Difference", "Target"))
            for year in years:
                yield from year.agreement(prefix, peer)


class Year(sessions.Archive):
    """Each copy of the sessions lies further back, so that ten of them fill a year."""

    def copy(self, transcript: bytes, number: int) -> bytes:
        def earlier(match: re.Match) -> bytes:
            day = datetime.date.fromisoformat(match[0].decode())
            return str(day - datetime.timedelta(DAYS_APART * number)).encode()

        return DATES.sub(earlier, ANSWER_IDS.sub(rb"\g<1>%d-" % number, super().copy(transcript, number)))

    def ours(self, prefix: list[str]) -> Process:
        argv = [*prefix, self.hub.program, "usage", "--since=2020-01-01", "--by=day,model", "--json"]
        return Process(argv, env={"HOME": str(self.home)}, expect='"cost_usd"')

    def theirs(self, prefix: list[str], peer: str) -> Process:
        argv = [*prefix, peer, "claude", "daily", "--offline", "--json"]
        return Process(argv, env={"HOME": str(self.home)}, label="ccusage", expect='"totalCost"')

    def timed(self, prefix: list[str], peer: str | None) -> Cases:
        self.command([], "import", expect=f" {self.count} new").run()
        case = self.ours(prefix)
        if peer:
            case.against, case.target = self.theirs(prefix, peer), 0.5
        return {"`usage`, by day and model": case}

    def hooks(self) -> Cases:
        """Each hook finds one new answer, under all four budgets."""
        limits = {f"budgets.{kind}": 100_000 for kind in ("team", "order", "night", "month")}

        def hook(event: str, is_attended: bool) -> Process:
            name = f"{event}-{is_attended}"
            path = hubs.write(self.home / f"{name}.jsonl", "")
            fields = {"transcript_path": str(path), "tool_name": "Bash", "tool_input": {"command": "ls"}}

            def made(event: str, **options: object) -> Process:
                case = self.hub.hook(event, name, fields, **options)
                case.env["CLAUDE_CODE_SESSION_ATTENDED"] = str(int(is_attended))
                return case

            def answer() -> None:
                if not path.stat().st_size:
                    config_parser.edit(str(self.hub.root / "hub.yml"), limits)
                    made("SessionStart").run()
                self.hub.settle()
                message = {"id": str(time.time()), "model": "claude-haiku-4-5", "usage": {"input_tokens": 1}}
                now = datetime.datetime.now(datetime.UTC).isoformat()
                with path.open("a") as file:
                    print(json.dumps({"type": "assistant", "timestamp": now, "message": message}), file=file)

            return made(event, before=answer)

        return {
            "`PostToolUse` under budgets, with a person": hook("PostToolUse", True),
            "`UserPromptSubmit` under budgets": hook("UserPromptSubmit", True),
            "`PreToolUse` under budgets, unattended": hook("PreToolUse", False),
            "`PostToolUse` under budgets, unattended": hook("PostToolUse", False),
        }

    def agreement(self, prefix: list[str], peer: str) -> Iterator[str]:
        # Today's rows are those of the hooks above.
        today = str(datetime.date.today())
        rows = [row for row in json.loads(self.ours(prefix).work(is_first=False)) if row["day"] < today]
        totals = json.loads(self.theirs(prefix, peer).work(is_first=False))["totals"]
        tokens = sum(row["input"] + row["cached"] + row["output"] for row in rows)
        for title, shape, ours, theirs in (
            ("Tokens", "{:,}", tokens, totals["totalTokens"]),
            ("Dollars", "${:,.2f}", sum(row["cost_usd"] for row in rows), totals["totalCost"]),
        ):
            missed = " **(missed)**" if abs(difference := ours / theirs - 1) > MOST_DIFFERENCE else ""
            figures = [shape.format(ours), shape.format(theirs), f"{difference:+.2%}{missed}"]
            yield tables.line([f"{title}, {self.count} sessions", *figures, f"{MOST_DIFFERENCE:.0%}"])

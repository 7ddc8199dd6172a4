"""Hours, tokens and dollars through the commands: between clones, and over a machine's hubs."""

import csv
import datetime
import io
import json
import random
from collections import Counter
from zoneinfo import ZoneInfo

import pytest
from support.hubs import APP, CI
from support.past_sessions import Transcript
from support.shell import git, replace, script, write
from support.terminal import type_at_terminal

from hub_checks.base import config
from hub_checks.base.hub import Hub

MODEL = "claude-haiku-4-5"
# At $1 and $5 a million, each answer costs $0.002.
USAGE = {"input_tokens": 1000, "output_tokens": 200}
WORDS = "rework the tariff engine"
MARCH = ["--since=2026-03-01", "--until=2026-03-31"]
NOON = datetime.datetime(2026, 3, 10, 12, tzinfo=datetime.UTC).timestamp()


def work(hub, name, folder, times):
    session = Transcript(name, hub / folder)
    for at in times:
        session.time = at - 1
        session.prompt(WORDS).answer("Done.", id=f"{name}-{at}", model=MODEL, usage=USAGE)


def data(hub, *words, **options):
    return json.loads(hub.run("usage", *MARCH, *words, "--json", **options).stdout)


@pytest.mark.long
def test_a_month_is_the_same_on_two_clones_across_zones_and_daylight_saving(
    hub, other, tmp_path, home, monkeypatch
):
    """New York's clocks go forward on 8 March and Berlin's on the 29th, each within a session here."""
    theirs = tmp_path / "theirs"
    write(
        theirs / ".gitconfig",
        (home / ".gitconfig").read_text() + "[user]\nname = Sam\nemail = s@example.com\n",
    )
    laptops = [
        (hub, "Test Author", APP, {"HOME": str(home), "TZ": "America/New_York"}),
        (other, "Sam", CI, {"HOME": str(theirs), "TZ": "Europe/Berlin"}),
    ]
    chance, minutes, answers = random.Random(0), Counter(), Counter()
    for clone, person, folder, env in laptops:
        zone, times = ZoneInfo(env["TZ"]), []
        for day in (datetime.date(2026, 2, 28) + datetime.timedelta(offset) for offset in range(33)):
            for clock in ("01:40", f"{chance.randrange(9, 18):02}:00", "23:45"):
                first = int(
                    datetime.datetime.fromisoformat(f"{day}T{clock}").replace(tzinfo=zone).timestamp()
                )
                times += (prompts := range(first, first + 60 * chance.choice([31, 41]), 600))
                for at in range(first - 240, prompts[-1] + 1, 60):
                    minutes[str(datetime.datetime.fromtimestamp(at, zone).date()), person, folder] += 1
        answers.update((str(datetime.datetime.fromtimestamp(at, zone).date()), folder) for at in times)
        monkeypatch.setenv("HOME", env["HOME"])
        for part in range(5):
            work(clone, f"{person[0]}{part}", folder, times[part::5])
        clone.run("sessions", "import", env=env)
        clone.sync(env=env)
    hub.sync(env=laptops[0][3])

    views = [(data(clone, "--hours", env=env), data(clone, env=env)) for clone, *_, env in laptops]
    assert views[0] == views[1]
    hours, tokens = views[0]
    assert {(row["day"], row["person"], row["folder"]): row["minutes"] for row in hours} == {
        cell: count for cell, count in minutes.items() if cell[0].startswith("2026-03")
    }
    assert {(row["day"], row["folder"]): (row["input"], row["cost_usd"]) for row in tokens} == {
        cell: (1000 * count, pytest.approx(0.002 * count))
        for cell, count in answers.items()
        if cell[0].startswith("2026-03")
    }
    # A laptop that has travelled still shows the same, and has nothing new to send.
    abroad, head = laptops[0][3] | {"TZ": "Pacific/Auckland"}, hub.git("rev-parse", "HEAD")
    assert (data(hub, "--hours", env=abroad), data(hub, env=abroad)) == views[0]
    hub.sync(None, env=abroad)
    assert hub.git("rev-parse", "HEAD") == head
    sent = "".join(path.read_text() for path in other.root.glob("usage/*/*"))
    assert [text for text in (WORDS, "Done.", "@example.com", str(tmp_path)) if text in sent] == []


def test_a_corrected_price_and_a_lost_file_reach_the_other_clones(hub):
    work(hub, "one", APP, [NOON])
    hub.run("sessions", "import")
    hub.sync(None)
    [path] = hub.root.glob("usage/2026-03/10.*.tokens.csv")
    assert ",1000,0,200,0.002," in path.read_text()
    path.unlink()
    hub.sync(None)
    assert ",1000,0,200,0.002," in path.read_text()
    hub.configure(prices={MODEL: {"input": 2, "output": 10}})
    hub.git("commit", "--no-verify", "-am", "Our own prices")
    hub.sync(None)
    assert ",1000,0,200,0.004," in path.read_text()


@pytest.mark.long
def test_all_adds_up_the_hubs_and_no_hub_names_another(hub, first_hub, tmp_path):
    beta = first_hub.copy_to(tmp_path / "beta")
    replace(beta / "hub.yml", config.require(Hub(str(beta.root))).id, "b" * 16)
    beta.configure(name="beta")
    beta.run("setup")
    work(hub, "one", APP, [NOON, NOON + 600, NOON + 1200])
    work(beta, "two", CI, [NOON + 240, NOON + 840])

    shown = hub.run("usage", *MARCH, "--hours", "--all").stdout
    assert "All hubs: Test Author 0:25" in shown
    table = hub.run("usage", *MARCH, "--hours", "--all", "--csv").stdout.removeprefix("\ufeff")
    assert {row["folder"]: row["minutes"] for row in csv.DictReader(io.StringIO(table))} == {
        APP: "17",
        CI: "8",
    }
    assert "All hubs: 5,000 input, 0 cached and 1,000 output tokens, about $0.01" in (
        hub.run("usage", *MARCH, "--all").stdout
    )
    assert "not shown the others" in hub.session(APP).run("usage", "--all", code=1).stderr

    script(beta / "bin/hub", "echo it is broken >&2; exit 1")
    alone = hub.run("usage", *MARCH, "--hours", code=3)
    assert ("another hub" in alone.stderr, "beta" in alone.stdout + alone.stderr) == (True, False)
    shown = hub.run("usage", *MARCH, "--hours", "--all", code=1).stdout
    assert ("it is broken" in shown, "as far as is known: Test Author 0:17" in shown) == (True, True)


def test_only_the_owner_corrects_hours_and_a_sync_commits_it(hub, tmux):
    words = ["usage", "--add", "app", "14:00-15:30", "--day=2026-03-10", "--note", "=1+1, a call"]
    hub.session(APP).run(*words, code=1)
    assert type_at_terminal(tmux, hub.root, ["bin/hub", *words], "no").endswith("exit 1")
    assert not (hub / "usage").exists()
    screen = type_at_terminal(tmux, hub.root, ["bin/hub", *words], "yes")
    assert f"2026-03-10 {APP}: from 0:00 to 1:30" in screen
    assert hub.run("usage", *MARCH, "--hours", "--csv").stdout.split("\n")[1:] == [
        f'"2026-03-10","Test Author","{APP}",1.5,90,90,0,"\'=1+1, a call"',
        "",
    ]
    hub.sync(None)
    assert "a call" in git(hub.root, "show", "--", "usage")

import os
import re
import shlex
import shutil
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.hubs import APP, CI, Hub
from support.shell import age_file, commit, git, replace, run, write

from hub_checks.flows.sessions.attention import awaits_owner
from hub_checks.flows.sessions.page import Page, clip


def units(text):
    return len(text.encode("utf-16-le")) // 2


def day(days_ago):
    return time.strftime("%Y-%m-%d", time.gmtime(time.time() - days_ago * 86400))


@given(
    st.lists(st.tuples(st.integers(0, 7), st.text("ab🚀", max_size=60), st.integers(0, 400)), max_size=120)
)
def test_a_page_fits_and_drops_only_its_least_needed_lines(lines):
    page = Page("Title")
    for number, (rank, place, size) in enumerate(lines):
        page.add(rank, f"## {place}", clip(f"<{number}>" + "🚀" * size, 300), f"kind {rank}", place)
    text = page.render(10_000, "bin/context --all")
    kept = [
        f"<{number}>" in text for _, number in sorted((line[0], number) for number, line in enumerate(lines))
    ]
    assert units(text) <= 10_000
    assert kept == sorted(kept, reverse=True)
    assert ("bin/context --all" in text) == (not all(kept))


@pytest.mark.long(but_first=True)
@pytest.mark.parametrize("folder", [None, APP])
def test_a_huge_hub_fits_and_leads_with_what_needs_the_owner(hub, folder):
    filler = [f"item {number} " + "🚀 words " * 60 for number in range(30)]
    for number in range(150):
        hub.set_state(f"ops/f{number:03}", live=filler, open=filler, waiting=[f"the vendor: {filler[0]}"])
    hub.set_state(
        "ops/zz-last", live=[*filler, "the API is DOWN"], waiting=[*filler, "Robin: sign the order"]
    )
    hub.set_state(APP, next=["write the export test"], open=filler)
    age_file(hub / "ops/zz-last/STATE.md", 200)
    brief = hub.session(folder).start()
    assert units(brief) <= 10_000
    assert [line for line in brief.split("\n") if line.startswith("- ")][:2] == [
        "- BROKEN, ops/zz-last: the API is DOWN",
        "- Waiting on the owner, ops/zz-last: Robin: sign the order",
    ]
    assert brief.rstrip().endswith("--all")
    assert folder is None or "write the export test" in brief
    assert filler[29].strip() in hub.context(folder or "hub", "--all")


def test_other_folders_troubles_do_not_crowd_out_a_folders_own_state(hub):
    hub.set_state(CI, staged=[f"deploy {number} " + "x" * 200 for number in range(200)])
    hub.set_state(APP, open=["my own work"])
    brief = hub.context(APP)
    assert "my own work" in brief
    assert "items that need attention" in brief


def test_state_shows_its_age_and_an_idle_folder_shrinks_to_a_line(hub):
    age_file(hub.set_state(APP, open=["recent work"]), 3.1)
    age_file(hub.set_state(CI, open=["forgotten work"]), 90.1)
    brief = hub.context()
    assert f"## {APP} (updated 3 d ago)" in brief
    assert f"- {CI}: updated 90 d ago; 1 open" in brief
    assert "forgotten work" not in brief
    assert "forgotten work" in hub.context(CI)


def test_age_survives_a_clone_and_a_touch(hub, tmp_path):
    hub.set_state(APP, open=["old"])
    commit(hub.root, days_ago=12.1)
    git(tmp_path, "clone", hub.root, tmp_path / "clone")
    clone = Hub(tmp_path / "clone")
    assert f"{APP} (updated 12 d ago)" in clone.context()
    (clone / APP / "STATE.md").touch()
    assert f"{APP} (updated 12 d ago)" in clone.context()


def test_the_date_line_counts_until_an_edit_leaves_it_behind(hub):
    write(hub / APP / "STATE.md", f"Updated: {day(11)}\n## Open\n- one\n")
    assert f"{APP} (updated 10 d ago)" in hub.context()
    commit(hub.root)
    replace(hub / APP / "STATE.md", "- one", "- two")
    assert f"{APP} (updated just now)" in hub.context()
    shutil.rmtree(hub / ".local/cache")
    assert f"{APP} (updated just now)" in hub.context()


def test_state_is_flagged_when_its_repo_has_moved_on(hub, home):
    checkout = hub.add_repo(APP, home / "my code/infra")
    write(
        hub / APP / "ACCESS.md", "\ufeff# Code\r\nCheckout | Repo\r\n-|-\r\n~/my code/infra | acme/infra\r\n"
    )
    assert "stale" not in hub.context()
    git(checkout, "worktree", "add", "-b", "feature/x", home / "tree")
    commit(home / "tree")
    assert "state may be stale: acme/infra has 1 newer commit" in hub.context()
    hub.set_state(APP, open=["caught up"])
    assert "stale" not in hub.context()


@pytest.mark.long(but_first=True)
@pytest.mark.parametrize(
    "field",
    [
        "rests_on: [main.tf]",
        "rests_on: infra:main.tf:12",
        "metadata:\n  type: project\n  rests-on:\n    - main.tf",
    ],
)
def test_a_memory_is_marked_when_a_file_that_it_rests_on_changes(hub, tmp_path, field):
    checkout = hub.add_repo(APP, tmp_path / "infra")
    commit(checkout, files={"main.tf": "size = 2"}, days_ago=2)
    note = write(hub / APP / "memory/size.md", f"---\ndescription: Sizing: two nodes\n{field}\n---\nWhy.")
    age_file(note, 1.1)
    assert "- size.md (1 d ago): Sizing: two nodes" in hub.context(APP)
    (checkout / "main.tf").touch()
    assert "RECHECK" not in hub.context(APP)
    write(checkout / "main.tf", "size = 3")
    assert "main.tf" in hub.context(APP).partition("RECHECK")[2]
    replace(note, "two nodes", "three nodes")
    assert "RECHECK" not in hub.context(APP)
    (checkout / "main.tf").unlink()
    assert "not found" in hub.context(APP)


def test_unreadable_notes_are_named_with_their_cause_and_the_rest_is_read(hub):
    write(hub / APP / "STATE.md", "## Open\n- café".encode("latin-1"))
    write(hub / APP / "ACCESS.md", "## Code".encode("utf-16-le"))
    write(hub / "memory/big.md", "x" * 1_000_001)
    os.mkfifo(hub / "memory/pipe.md")
    write(hub / f"journal/{day(0)}.bad.md", b"\xff")
    hub.set_state(CI, open=["still here"])
    brief = hub.session().start()
    for text in (
        "STATE.md is not UTF-8 (line 2)",
        "ACCESS.md is not UTF-8",
        "big.md is over 1 MB",
        "pipe.md is not a regular",
        "bad.md is not UTF-8",
        "still here",
    ):
        assert text in brief


def test_rules_come_whole_or_say_where_they_were_cut(hub):
    assert "Done means verified" in hub.context(APP, "--rules")
    assert hub.session().hook("SessionStart", "--rules") == ""
    write(hub / APP / "AGENTS.md", "A long rule. 🚀\n" * 2000)
    rules = hub.session(APP).hook("SessionStart", "--rules")
    assert units(rules) <= 10_000
    assert "The rules are cut here" in rules


def test_a_session_gets_what_applies_with_commands_that_work_where_it_is(hub, home):
    checkout = hub.add_repo(APP, home / "infra")
    write(hub / APP / "AGENTS.md", "Run `bin/setup` in the repo first.\n")

    def given():
        return hub.context(APP, "--rules", cwd=checkout)

    features = ("Slack", "team start", "BMAD", "secret run", "remote CMD")
    text = given()
    assert [word for word in (*features, "At the hub root", "no remote") if word in text] == []
    assert "Run `bin/setup` in the repo" in text
    launcher = shlex.split(re.search(r"Run `([^`]*)` with one of these", text)[1])
    for command in re.findall(r"(?m)^- `(\w+) ", text):
        assert run(*launcher, command, "--help", cwd=checkout).stdout
    assert f"## No state yet\n{CI}" in hub.context()
    hub.configure(
        slack__user="U012AB3CD",
        teams__machines={"box": "me@box"},
        bmad=True,
        secrets=["db"],
        remote__host="box",
    )
    text = given()
    assert [word for word in features if word not in text] == []


@pytest.mark.parametrize(
    ("item", "is_owner"),
    [
        ("Will: sign the order", True),
        ("**will** to sign", True),
        ("a decision from Grant", True),
        ("The owner: budget", True),
        ("you, for the budget", True),
        ("Vendor: Will asked them for a quote", False),
        ("Client IT to grant access, and will call me", False),
        ("Client: product owner to decide", False),
    ],
)
def test_who_is_awaited(item, is_owner):
    assert awaits_owner(item, {"Will", "Grant"}) == is_owner


def test_memories_in_subfolders_are_listed(hub):
    write(hub / "memory/people/finance.md", "Invoices go out on Fridays.")
    assert "people/finance.md (just now): Invoices" in hub.context()

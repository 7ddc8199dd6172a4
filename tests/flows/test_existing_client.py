"""What a hub takes in when it starts on a repo that has a past, and what a second laptop finds."""

import json
import time

import pytest
from support.bare_hubs import bare_hub
from support.secrets import token
from support.shell import age_file, commit, contents, git, new_repo, write

from hub_checks.adapters.hosts import ties
from hub_checks.base.hub import Hub
from hub_checks.features.search import sources
from hub_checks.flows.creating import existing
from hub_checks.flows.sessions import checkouts
from hub_checks.flows.sessions.brief import brief
from hub_checks.model.notes import access, citations, code_cells, new_repos, scaffold, state_editor

SHOP, PAY = "projects/shop", "projects/pay"
REMOTE = "git@github.com:acme/shop.git"


@pytest.fixture
def root(home):
    return bare_hub(home / "hub")


@pytest.fixture
def shop(home):
    repo = new_repo(home / "code/shop", REMOTE, days_ago=400)
    files = {"go.mod": "", ".github/workflows/ci.yml": "", "docs/adr/1.md": "Queues", "pay/a.go": ""}
    commit(repo, f"Add <!-- the cart | with {token()}", files, days_ago=9)
    return repo


def add(root, typed, folder=SHOP):
    hub = Hub(str(root))
    scaffold.create(hub, folder)
    repo, _ = new_repos.add(hub, folder, *new_repos.row(str(typed)))
    said = "\n".join(existing.take_in(hub, [(folder, repo)]))
    assert "not done" not in said
    return said


def branch(repo, name, subject, days_ago):
    git(repo, "switch", "-qc", name, "main")
    commit(repo, subject, {f"{days_ago}.go": ""}, days_ago)
    git(repo, "switch", "-q", "main")


def test_the_first_brief_knows_branches_commits_and_earlier_memory(root, shop, home):
    branch(shop, "coupons", "BROKEN: start on coupons", 5)
    branch(shop, "forgotten", "Try a rewrite", 300)
    branch(shop, "dependabot/go", "Bump", 4)
    branch(shop, "squashed", "Round prices", 3)
    commit(shop, "Round prices (#7)", days_ago=2)
    write(shop / "go.mod", "module shop")
    projects = home / ".claude/projects" / "".join(c if c.isalnum() else "-" for c in str(shop))
    age_file(write(projects / "memory/key.md", f"The key was {token(1)}\n"), 200)
    step = {"type": "user", "uuid": "a", "cwd": str(shop), "timestamp": time.strftime("%Y-%m-%dT00:00:00Z")}
    write(projects / "one.jsonl", json.dumps({**step, "message": {"role": "user", "content": "Why?"}}) + "\n")
    before = contents(shop), contents(shop / ".git")

    assert "took in 1 past session" in add(root, shop)

    assert (contents(shop), contents(shop / ".git")) == before
    cells = code_cells.read((root / SHOP / "ACCESS.md").read_text(), "acme/shop")
    assert [cells[title] for title in ("Default branch", "CI", "Test")] == [
        "`main`", "GitHub Actions: `ci.yml`", "`go test ./...`",
    ]  # fmt: skip
    sections = state_editor.sections((root / SHOP / "STATE.md").read_text())
    assert all(item.startswith("(draft)") for items in sections.values() for item in items)
    unmerged, uncommitted = sections["Open"]
    assert "`coupons` has 1 commit" in unmerged
    assert uncommitted.endswith("uncommitted changes to go.mod")
    assert not any(token(seed).encode() in text for text in contents(root).values() for seed in (0, 1))

    git(root, "init", "-q")
    commit(root, files={".gitignore": ".local\n"})
    git(home, "clone", root, "second")
    text = brief(Hub(str(home / "second")), SHOP, None, True)
    assert "BROKEN, " not in text
    assert all(words in text for words in ("key.md (200 d ago)", "Round prices", "README.md, docs/adr/"))


def test_what_a_person_wrote_stays_and_a_second_run_changes_nothing(root, shop, home):
    add(root, shop)
    add(root, new_repo(home / "code/api"))
    assert "(draft) api:" in (root / SHOP / "STATE.md").read_text()
    first = contents(root)
    add(root, shop)
    assert contents(root) == first

    state = write(root / PAY / "STATE.md", "We are migrating.\n")
    table = write(root / PAY / "ACCESS.md", "| Repo | Path | CI |\r\n|-|-|-|\r\n| acme/shop | | Ours | |\r\n")
    add(root, shop, PAY)
    assert state.read_text() == "We are migrating.\n"
    assert table.read_bytes().decode().split("\r\n")[::2] == [
        "| Repo | Path | CI | Default branch | Test |",
        "| acme/shop | | Ours | `main` | `go test ./...` |",
    ]


@pytest.mark.parametrize("remote", ["the same", "a fork", "none"])
@pytest.mark.parametrize("is_place_taken", [False, True])
def test_a_second_laptop_has_the_checkout_elsewhere(root, shop, home, remote, is_place_taken):
    if remote == "none":
        git(shop, "remote", "remove", "origin")
    add(root, shop)
    add(root, shop / "pay", PAY)
    write(root / "hub.yml", (root / "hub.yml").read_text() + "  paths: [~/code/shop/go.mod]\n")
    notes, moved = contents(root), shop.rename(home / "elsewhere")
    if remote == "a fork":
        git(moved, "remote", "rename", "origin", "upstream")
        git(moved, "remote", "add", "origin", "git@github.com:me/store.git")
    if is_place_taken:
        git(home, "init", "-q", shop)
        git(shop, "remote", "add", "origin", "git@github.com:other/thing.git")
        existing.set_strangers_aside(Hub(str(root)), access.all_repos(Hub(str(root))))
    assert access.checkouts(Hub(str(root)), SHOP) == {}

    assert "the notes stay as they are" in add(root, moved)
    if remote != "none":
        add(root, "acme/shop=~/a typo")

    hub = Hub(str(root))
    assert contents(root) == notes
    assert [checkouts.locate(hub, repo) for _, repo in access.all_repos(hub)] == [f"{moved}/pay", str(moved)]
    assert ties.choose(hub, str(moved), SHOP)[0] == SHOP
    assert {f"{moved}/go.mod", f"{moved}/docs/adr/1.md"} <= sources.list_sources(hub).keys()
    assert citations.Places(hub, SHOP, {}).find("~/code/shop/go.mod") == f"{moved}/go.mod"
    assert f"is at {moved}," in brief(hub, SHOP, None, True)


def test_a_commit_to_two_parts_of_a_monorepo_belongs_to_both(root, shop):
    commit(shop, files={"web/a.js": "", "pay/b.go": ""})
    assert "and 2 commit(s)" in add(root, shop / "pay", PAY)
    assert "and 1 commit(s)" in add(root, shop / "web")


def test_another_local_repo_is_not_taken_for_one_that_is_missing(root, home):
    add(root, first := new_repo(home / "code/shop"))
    first.rename(home / "gone")
    add(root, new_repo(home / "other/shop", days_ago=8))
    assert [repo.name for repo in access.read_repos(Hub(str(root)), SHOP)] == ["~/code/shop", "~/other/shop"]


def test_where_a_shallow_clone_begins_is_not_its_first_commit(root, shop, home):
    git(home, "clone", "--depth=1", f"file://{shop}", "shallow")
    said = add(root, home / "shallow")
    assert "go test" in said
    assert "First commit" not in said


@pytest.mark.parametrize("ends", [("\r", "\r", "\r"), ("\r\n", "\n", "\r\n")])
def test_a_row_is_filled_in_whatever_ends_its_lines(root, shop, ends):
    table = "| Repo | Path | Test |{}|-|-|-|{}| acme/shop | `~/code/shop` | |{}".format(*ends)
    path = write(root / SHOP / "ACCESS.md", table)
    assert "Test `go test ./...`" in add(root, shop)
    assert tuple(code_cells.LINE_END.findall(path.read_bytes().decode())) == ends

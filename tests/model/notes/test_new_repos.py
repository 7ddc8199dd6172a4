import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.hubs import APP
from support.secrets import token
from support.shell import new_repo, write

from hub_checks.model.notes import code_table, markdown, new_repos

TABLES = [
    "",
    "# Access",
    "## Code\n\n| Repo | Checkout | CI |\n|---|---|---|\n\n## Machines\n",
    "\ufeff## Code\r\nPath | Repository\r\n--- | ---\r\n~/a | acme/a",
    "## Code\n| Repo |\n|---|\n| acme/a |\n",
    "<!--\n| Repo | Checkout |\n|---|---|\n-->\n",
]


@given(st.sampled_from(TABLES), st.text("ab |*_()é/", max_size=9))
def test_a_new_row_reads_back_and_no_line_is_lost(text, tail):
    result = code_table.with_row(text, "acme/b", f"~/{tail}x")
    before, after = (code_table.parse(each.lstrip("\ufeff").replace("\r", "")) for each in (text, result))
    assert after == [*before, ["acme/b", f"~/{tail}x", ""]]
    assert set(text.splitlines()) <= set(result.splitlines())
    rows = [line for line in result.rpartition("## Code")[2].splitlines() if "|" in line]
    assert len({len(markdown.cells(row)) - row.endswith("|") for row in rows}) == 1


@pytest.mark.parametrize(
    ("remote", "name"),
    [
        ("git@github.com:acme/shop.git", "acme/shop"),
        ("https://me:{token}@git.example.com/acme/shop.git", "https://git.example.com/acme/shop.git"),
        ("https://{token}@git.example.com/acme/shop.git", "https://git.example.com/acme/shop.git"),
        ("ssh://git@git.example.com:22/acme/shop.git", "ssh://git@git.example.com:22/acme/shop.git"),
        ("", "~/the shop"),
    ],
)
def test_a_checkout_is_named_by_its_remote_without_a_login(home, remote, name):
    checkout = new_repo(home / "the shop", remote.format(token=token()))
    assert new_repos.row(str(checkout)) == (name, "~/the shop")


@pytest.mark.long
def test_new_adds_a_repo_once_and_work_starts_there(hub, home):
    checkout = new_repo(home / "the shop", "git@github.com:acme/shop.git")
    assert f"first run: bin/new {APP} --repo" in hub.run("work", APP, checkout, "--dry-run", code=2).stderr
    assert "not a checkout" in hub.run("new", "projects/x", "--repo", home, code=2).stderr
    assert not (hub / "projects/x").exists()
    assert hub.run("new", APP, "--repo", "acme/shop").stdout == "added   acme/shop\n"
    assert hub.run("new", APP, "--repo", checkout).stdout == "kept    acme/shop\n"
    assert json.loads(hub.run("work", APP, "--dry-run", "--json").stdout)["directory"] == str(checkout)
    write(hub / APP / "ACCESS.md", "Ask for access.")
    hub.run("new", APP, "--repo", checkout)
    assert hub.doctor()["checkouts_match"]["status"] == "passed"

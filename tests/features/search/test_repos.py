"""The documents and commit messages of checkouts, searched in place."""

import time

import pytest
from support.bare_hubs import bare_hub
from support.secrets import token
from support.shell import commit, contents, git, new_repo, write

from hub_checks.base.cache import save_caches
from hub_checks.base.clock import day_of
from hub_checks.base.hub import Hub
from hub_checks.features.search.repos import documents, markup
from hub_checks.features.search.scope import Scope
from hub_checks.features.search.search import Searcher
from hub_checks.model.notes.privacy import Viewer

SHOP, PAY = "projects/shop", "projects/pay"


class Client:
    def __init__(self, home):
        self.root, self.repo = bare_hub(home / "hub"), new_repo(home / "the shop", days_ago=500)
        self.add_row(SHOP, self.repo)

    def add_row(self, folder, path):
        write(self.root / folder / "ACCESS.md", f"| Repo | Checkout |\n|-|-|\n| acme/shop | `{path}` |\n")

    def hits(self, query, viewer=None, **scope):
        hub = Hub(str(self.root))
        found = Searcher(hub, Scope(Viewer(hub, viewer), **scope), by_keyword=True).search(query, 8)
        save_caches(hub)
        return found

    def paths(self, query, **options):
        return [hit["path"].removeprefix(f"{self.repo}/") for hit in self.hits(query, **options)]


@pytest.fixture
def client(home):
    return Client(home)


def test_documents_in_common_layouts_are_found_and_the_rest_is_not(client):
    wanted = [
        "README", "docs/adr/0001-queue.md", "doc/decisions/2.rst", "site/intro.mdx", "guide/run.adoc",
        ".cursor/rules/style.mdc", ".cursorrules", "ops/runbooks/disk.txt",
    ]  # fmt: skip
    others = ["a.py", "docs/requirements.txt", "vendor/x/README.md", "tests/fixtures/a.md", "LICENSE.md"]
    (client.repo / "CLAUDE.md").symlink_to(write(client.repo.parent / "outside.md", "walrus"))
    commit(client.repo, files=dict.fromkeys(wanted + others, "The walrus.\n"))
    write(client.repo / "untracked.md", "walrus")
    before = contents(client.repo), contents(client.repo / ".git")
    assert sorted(client.paths("walrus")) == sorted(wanted)
    assert (contents(client.repo), contents(client.repo / ".git")) == before


def test_search_follows_edits_commits_and_rewrites(client):
    commit(client.repo, files={"docs/a.md": "The heron.\n", "docs/b.md": "The otter.\n"}, days_ago=100)
    assert client.paths("heron") == ["docs/a.md"]
    assert client.paths("heron", since=day_of(time.time() - 50 * 86400)) == []
    write(client.repo / "docs/a.md", "The egret.\n")
    (client.repo / "docs/b.md").unlink()
    assert client.paths("heron otter") == []
    assert client.paths("egret", since=day_of(time.time() - 86400)) == ["docs/a.md"]
    made = commit(client.repo, "Retry twice\n\nThe gateway drops the first puffin.")
    assert client.paths("puffin") == client.paths(made[:7]) == [f"@{made[:12]}"]
    git(client.repo, "commit", "--amend", "-m", "Retry")
    assert client.paths("puffin") == []


def test_secrets_reach_neither_a_hit_nor_the_index(client):
    files = {"README.md": f"heron {token(1)}", "a.rst": f"heron {token(2)}\r\n".encode("utf-16")}
    commit(client.repo, f"Rotate heron {token(3)}", files)
    assert [hit["snippet"].count("heron [masked") for hit in client.hits("heron")] == [1, 1, 1]
    kept = b"".join(contents(client.root / ".local").values()).lower()
    assert not any(token(seed)[-16:].lower().encode() in kept for seed in (1, 2, 3))


def test_each_part_of_a_monorepo_belongs_to_its_folder(client):
    commit(client.repo, files={"docs/adr/1.md": "heron", "web/README.md": "heron"})
    paid = f"@{commit(client.repo, 'Pay the heron', {'pay/README.md': 'heron'})[:12]}"
    client.add_row(PAY, client.repo / "pay")
    everything = {"docs/adr/1.md", "web/README.md", "pay/README.md", paid}
    assert set(client.paths("heron", folder=PAY)) == everything - {"web/README.md"}
    assert set(client.paths("heron", folder=SHOP, viewer=SHOP)) == everything
    write(client.root / PAY / "PRIVATE.md", "")
    assert set(client.paths("heron", viewer=SHOP)) == {"docs/adr/1.md", "web/README.md"}
    assert set(client.paths("heron", viewer=PAY)) == everything
    write(client.root / SHOP / "PRIVATE.md", "")
    assert client.paths("heron", viewer="ops/other") == []


def test_over_the_limit_decisions_and_rules_come_first(client, monkeypatch):
    monkeypatch.setattr(documents, "MOST", 3)
    names = ["a/b/c/adr/1.md", "a/b/AGENTS.md", "a/blog.md", "docs/api.md"]
    commit(client.repo, files=dict.fromkeys(names, "heron"))
    assert set(client.paths("heron")) == set(names[:2])


@pytest.mark.parametrize(
    ("suffix", "text"),
    [
        (".rst", "===\nTop\n===\nOne\n---\n::\n\n  # code\n\nTwo\n---\n"),
        (".adoc", "\n= Top\n\n== One\n\n----\n# code\n----\n\n== Two\n"),
    ],
)
def test_other_markup_keeps_its_headings_on_their_lines(suffix, text):
    lines = markup.as_markdown(suffix, text).split("\n")
    headings = {at: line for at, line in enumerate(lines) if line.lstrip(" ")[:1] == "#" and line[:4].strip()}
    assert headings == {1: "# Top", 3: "## One", 9: "## Two"}


def test_hundreds_of_commits_bury_neither_a_note_nor_a_document(client):
    commit(client.repo, files={"docs/runbook.md": "# Outages\nWhen in doubt, retry each payment by hand.\n"})
    write(client.root / SHOP / "memory/gateway.md", "The gateway is slow, so we retry a payment only once.\n")
    messages = (f"Retry payment {number}" for number in range(600))
    head = "commit refs/heads/busy\ncommitter A <a@example.com> 1700000000 +0000\n"
    git(client.repo, "fast-import", stdin="".join(f"{head}data {len(text)}\n{text}\n" for text in messages))
    first = client.paths("retry payment")[:4]
    assert {f"{SHOP}/memory/gateway.md", "docs/runbook.md"} < set(first)
    assert client.paths("retry payment 77")[0].startswith("@")


def test_a_checkout_that_git_cannot_read_is_named(client):
    def caveat():
        hub = Hub(str(client.root))
        searcher = Searcher(hub, Scope(Viewer(hub, None)), by_keyword=True)
        searcher.search("shop", 8)
        save_caches(hub)
        return searcher.caveat

    write(client.repo / ".git/index", "damaged")
    assert f"git cannot read {client.repo}" in caveat()
    (client.repo / ".git/index").unlink()
    assert caveat() == ""

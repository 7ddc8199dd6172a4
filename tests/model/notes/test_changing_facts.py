"""Superseding, forgetting, contradictions and tidying, on a hub that is only its notes."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.hubs import APP
from support.shell import age_file, commit, git, new_repo, replace, write

from hub_checks.base import venv
from hub_checks.base.cache import save_caches
from hub_checks.base.errors import HubError
from hub_checks.base.hub import Hub
from hub_checks.flows.sessions.brief import brief
from hub_checks.model.notes import (
    forgetting,
    memory,
    memory_checks,
    memory_doubts,
    memory_index,
    memory_loader,
    remembering,
    tidying,
)
from hub_checks.model.notes.privacy import Viewer

CODE = '''\
TIMEOUT = 30
RETRIES = 3


def connect(host):
    """Open a connection."""
    socket = open_socket(host, TIMEOUT)
    return handshake(socket)


class Pool:
    def size(self):
        return 10

    def drain(self):
        return []
'''
CONNECT = CODE[CODE.index("def connect") : CODE.index("class Pool")]


class Notes:
    def __init__(self, root, code):
        self.root, self.code, self.memory = root, code, root / APP / "memory"

    def viewer(self):
        return Viewer.of_owner(Hub(str(self.root)))

    def remember(self, name, text, rests_on=(), supersedes=()):
        return remembering.remember(
            self.viewer(), APP, remembering.Fact(name, text, "", rests_on, supersedes)
        )[1]

    def brief(self):
        text = brief(hub := Hub(str(self.root)), APP, 10_000, True)
        save_caches(hub)
        return text[text.index(f"## {APP}") :]

    def tidy(self):
        return tidying.findings(self.viewer(), APP)


@pytest.fixture
def notes(tmp_path, home, monkeypatch):
    monkeypatch.setattr(venv, "load", lambda hub: None)
    code = new_repo(tmp_path / "code")
    commit(code, files={"src/net.py": CODE}, days_ago=5)
    write(tmp_path / "hub" / APP / "ACCESS.md", f"| Repo | Checkout |\n|-|-|\n| acme/code | {code} |\n")
    write(tmp_path / "hub" / APP / "STATE.md", "## Live\n")
    return Notes(tmp_path / "hub", code)


def test_a_contradiction_between_files_is_flagged_until_one_is_superseded(notes, monkeypatch):
    age_file(write(notes.memory / "db.md", "---\ndescription: Database notes\n---\nWe use Postgres 14.\n"), 3)
    write(notes.memory / "staging-db.md", "Postgres 13\n")
    write(notes.memory / "MEMORY.md", "- [The database](./db.md) — version\r\n- [[staging-db]]\r\n")
    old = (notes.memory / "db.md").read_bytes()
    assert "CONTRADICTS" not in notes.brief()
    write(notes.memory / "upgrade.md", "The database is Postgres 16.\n")
    shown = notes.brief()
    assert ("CONTRADICTS the later upgrade.md" in shown, shown.count("CONTRADICTS")) == (True, 2)
    with monkeypatch.context() as patch:
        patch.delattr(memory_checks, "compare")
        assert notes.brief() == shown
    (notes.memory / "upgrade.md").unlink()
    notes.remember("pg", "The database is Postgres 16.")
    near = memory_checks.near(notes.viewer(), APP, f"{APP}/memory/pg.md")
    assert [(kind, other.name) for kind, other, _ in near] == [("changed", "db")]
    notes.remember("pg", "The database is Postgres 16.", supersedes=["db"])
    assert [word for word in ("CONTRADICTS", "db.md (3") if word in notes.brief()] == []
    assert (notes.root / APP / "retired-memory/db.md").read_bytes() == old
    assert (notes.memory / "MEMORY.md").read_bytes().startswith(b"- [[staging-db]]\r\n- [pg]")
    assert not memory.is_current(notes.viewer(), f"{APP}/retired-memory/db.md")


def test_a_name_can_supersede_itself_again_and_again(notes):
    for version in (14, 15, 16):
        notes.remember("pg", f"Postgres {version}", supersedes=["pg"] if version > 14 else [])
    retired = sorted(path.read_text()[-3:-1] for path in (notes.root / APP / "retired-memory").iterdir())
    assert (retired, "Postgres 16" in notes.brief()) == (["14", "15"], True)
    with pytest.raises(HubError, match="no memory called"):
        notes.remember("other", "Text.", supersedes=["../STATE"])
    assert not (notes.memory / "other.md").exists()
    for _ in range(2):
        forgetting.forget(notes.viewer().hub, APP, "PG.md")
    assert [path.name for path in notes.root.rglob("pg*")] == ["pg-2.md"]


@pytest.mark.parametrize(
    ("old", "new", "is_shown"),
    [
        ("status: superseded", "", False),
        ("superseded_by: new", "", False),
        ("", "supersedes: '[[old]]'", False),
        ("", "agrees_with: [old]", True),
    ],
)
def test_front_matter_settles_a_contradiction(notes, old, new, is_shown):
    age_file(write(notes.memory / "old.md", f"---\ndescription: Postgres 14\n{old}\n---\n"), 3)
    write(notes.memory / "new.md", f"---\ndescription: Postgres 16\n{new}\n---\n")
    assert ("Postgres 14" in notes.brief(), "CONTRADICTS" in notes.brief()) == (is_shown, False)
    assert memory.is_current(notes.viewer(), f"{APP}/memory/old.md") == is_shown


@pytest.mark.parametrize("way", ["supersede", "same name", "both", "forget", "tidy"])
def test_what_was_superseded_stays_so_when_its_successor_goes(notes, way):
    for days, name, earlier in ((3, "redis", ""), (2, "valkey", "redis"), (1, "cache", "valkey")):
        age_file(
            write(notes.memory / f"{name}.md", f"---\nsupersedes: [{earlier}]\n---\nSee {name}.\n"), days
        )
    assert [fact.name for fact in memory.read_memories(notes.viewer(), APP)] == ["cache"]
    with pytest.raises(HubError, match="supersedes any memory called redis"):
        notes.remember("redis", "It is back.")
    if way == "forget":
        forgetting.forget(notes.viewer().hub, APP, "cache")
    elif way == "tidy":
        for finding in notes.tidy():
            finding.accept()
    else:
        olds = ["cache", "redis"] if way == "both" else ["cache"]
        notes.remember("cache" if way == "same name" else "none", "There is none.", supersedes=olds)
    assert {"redis.md", "valkey.md"} <= {path.name for path in (notes.root / APP).glob("retired-memory/*")}
    assert [word for word in ("redis", "valkey") if word in notes.brief()] == []


def test_the_brief_says_how_many_memories_it_has_yet_to_compare(notes, monkeypatch):
    monkeypatch.setattr(memory_doubts, "HOOK_MEMORIES", 2)
    for name in ("alder", "birch", "cedar"):
        write(notes.memory / f"{name}.md", f"Ask {name}.\n")
    assert "contradictions in 1 more" in notes.brief()
    assert "contradictions" not in notes.brief()


def test_of_two_files_of_one_name_a_fact_rests_on_the_one_with_its_symbol(notes):
    commit(notes.code, files={"bench/net.py": "connect(None)\n"})
    assert "It rests on src/net.py" in notes.remember("hands", "In net.py, connect() shakes hands.")
    assert "rests on" not in notes.remember("old", "Nobody likes net.py.")


def test_a_comment_above_front_matter_does_not_hide_it():
    text = "<!-- markdownlint-disable -->\n---\ntype: project\n---\nTwo nodes.\n"
    assert memory_loader.describe(text)["description"] == "Two nodes."


@pytest.mark.parametrize(
    ("cited", "code"),
    [
        ("a.rs#Id::get", "impl<'a> Id<'a> {\n  pub fn get() {\n    HERE\n  }\n  fn put() { THERE }\n}\n"),
        ("a.rs::Id::get", "impl Get for Id {\n  fn get() { HERE }\n}\nimpl No {\n  fn get() { THERE }\n}\n"),
        ("a.rs#get", "macro_rules! get {\n  HERE\n}\nTHERE\n"),
        ("a.rs#get", "pub mod get {\n  HERE\n}\nTHERE\n"),
        ("a.rs#Op::Less", "enum Op {\n  Less(HERE),\n  More(THERE),\n}\n"),
        ("a.go#(*Id).Get", "func (i *Id[T]) Get() {\n\tHERE\n}\nfunc (i MyId) Get() {\n\tTHERE\n}\n"),
        ("a.go#Less", "const (\n\tMore = THERE\n\tLess // HERE\n)\n"),
        ("a.go#Id.Size", "type Id struct {\n\tSize HERE\n\tName THERE\n}\n"),
        ("a.ts#Id.get", "class Id {\n  get(\n    a: HERE,\n  ): void {\n  }\n  put() { THERE }\n}\n"),
        ("a.ts#Id.size", "interface Id {\n  readonly size?: HERE;\n  name: THERE;\n}\n"),
    ],
)
def test_symbols_as_rust_go_and_typescript_write_them(notes, cited, code):
    file = write(notes.code / cited[:4], code)
    notes.remember("fact", "It holds.", [cited])
    replace(file, "THERE", "other")
    assert "RECHECK" not in notes.brief()
    replace(file, "HERE", "other")
    assert "RECHECK" in notes.brief()


@pytest.mark.parametrize("by_hand", [False, True])
@pytest.mark.parametrize(
    ("cited", "fact"),
    [
        ("src/net.py:5-8", "It shakes hands."),
        ("code:src/net.py#connect", "It shakes hands."),
        ("src/net.py", "`connect` shakes hands."),
        ("", "In src/net.py, connect() shakes hands."),
    ],
)
def test_a_citation_follows_its_code_and_minds_no_other_edit(notes, cited, fact, by_hand):
    if by_hand:
        age_file(write(notes.memory / "fact.md", f"---\nrests_on: [{cited}]\n---\n{fact}\n"), 4)
        assert cited or "RECHECK" not in notes.brief()
    else:
        notes.remember("fact", fact, [cited] if cited else [])
        assert "handshake" not in (notes.memory / "fact.md").read_text()
    commit(notes.code, files={"src/net.py": "import os\n\n" + CODE.replace("return 10", "return 20")})
    assert "RECHECK" not in notes.brief()
    git(notes.code, "mv", "src/net.py", "src/wire.py")
    assert "RECHECK" not in notes.brief()
    commit(notes.code, files={"src/wire.py": CODE.replace(CONNECT, "")})
    write(notes.code / "src/client.py", CONNECT.replace("(host, ", "(\n        host,\n        "))
    assert "RECHECK" not in notes.brief()
    replace(notes.code / "src/client.py", "handshake(socket)", "socket")
    assert "RECHECK" in notes.brief()


@pytest.mark.parametrize(
    ("cited", "fact", "unrelated", "related"),
    [
        ("src/net.py::Pool.size", "Ten at most.", "return []", "return 10"),
        ("src/net.py", "Calls are retried three times.", "TIMEOUT = 30", "RETRIES = 3"),
        ("", "The timeout in net.py is 30 seconds.", "RETRIES = 3", "TIMEOUT = 30"),
    ],
)
def test_only_the_part_that_a_fact_is_about_casts_doubt(notes, cited, fact, unrelated, related):
    notes.remember("fact", fact, [cited] if cited else [])
    replace(notes.code / "src/net.py", unrelated, f"{unrelated} * 2")
    assert "RECHECK" not in notes.brief()
    replace(notes.code / "src/net.py", related, f"{related} * 2")
    assert "RECHECK: src/net.py" in notes.brief()
    replace(notes.memory / "fact.md", f"\n{fact}", f"\n{fact} Checked.")
    assert "RECHECK" not in notes.brief()


@pytest.mark.parametrize("cited", ["src/net.py#nothing", "src/net.py:900", "src/net.py:8-5", "src/net.py:0"])
def test_a_part_that_is_not_there_is_refused(notes, cited):
    with pytest.raises(HubError, match="rests_on: src"):
        notes.remember("fact", "Text.", [cited])


def test_tidy_changes_only_what_is_accepted_and_deletes_no_memory(notes):
    age_file(
        write(notes.root / APP / "STATE.md", "## Live\n- Production runs Postgres 14.\n- The VPN is up.\n"),
        40,
    )
    age_file(write(notes.memory / "old.md", "Production runs Postgres 14.\n"), 3)
    commit(notes.code, files={"gone.txt": "Soon gone.\n"}, days_ago=4)
    notes.remember("new", "Production runs Postgres 16.")
    notes.remember("euros", "All prices are in euros.")
    write(notes.memory / "prices.md", "Prices are in euros.\n")
    notes.remember("moved", "It shakes hands.", ["src/net.py:5-8", "src/net.py#Pool"])
    notes.remember("dead", "A fact.", ["gone.txt"])
    write(notes.memory / "MEMORY.md", (notes.memory / "MEMORY.md").read_text() + "- [Lost](lost.md)\n")
    git(notes.code, "rm", "-q", "gone.txt")
    commit(notes.code, files={"src/net.py": "import os\n" + CODE})

    def texts():
        return {path: path.read_text() for path in notes.root.rglob("*.md")}

    before, found = texts(), notes.tidy()
    assert texts() == before
    assert sorted((one.kind, one.path.rpartition("/")[2], bool(one.diff)) for one in found) == [
        ("contradiction", "old.md", True),
        ("dead citation", "MEMORY.md", True),
        ("dead citation", "dead.md", True),
        ("duplicate", "prices.md", True),
        ("moved citation", "moved.md", True),
        ("stale state", "STATE.md", False),
        ("stale state", "STATE.md", True),
    ]
    for finding in filter(lambda one: one.diff, found):
        finding.accept()
    assert (notes.tidy(), len(texts())) == ([], len(before))
    assert "'src/net.py:6-9'" in (notes.memory / "moved.md").read_text()
    assert [word in notes.brief() for word in ("Postgres 14", "RECHECK", "The VPN")] == [False, False, True]


@pytest.mark.parametrize(
    "text",
    [
        "---\n\ndescription: Two nodes\n---\nBody",
        "---\n---\nTwo nodes",
        "---\n---\n---\ndescription: Two nodes\n---\nBody",
        "---\nname: x\ndescription: Two nodes\n\nBody",
        "----\ndescription: Two nodes\n----\nBody",
        "--- # notes\ndescription: Two nodes\n---\nBody",
        "%YAML 1.2\n---\ndescription: Two nodes\n...\nBody",
        "<!-- generated -->\n---\ndescription: Two nodes\n---\nBody",
        "---\n  name: x\n  description: Two nodes\n---\nBody",
        '---\n"description": "Two nodes"\n---\nBody',
        '---\n{"name": "x", "description": "Two nodes"}\n---\nBody',
        '+++\nname = "x"\ndescription = "Two nodes"\n+++\nBody',
        "```yaml\ndescription: Two nodes\n```\nBody",
        "---\ndescription: >+2\n  Two\n  nodes\n---\nBody",
        "---\ndescription: |\n  Two nodes\n---\nBody",
        "---\ndescription: ---\n---\nTwo nodes",
        "---\ndescription: null\n---\n***\nTwo nodes",
        "---\nDescription:Two nodes\n---",
        "---\nsummary: Two nodes\n---\nBody",
        "---\ntitle: Two nodes\n---\n",
        "---\nmetadata:\n  description: Two nodes\n---\nBody",
    ],
)
def test_any_front_matter_gives_the_description(text):
    assert memory_loader.describe(text)["description"] == "Two nodes"


def test_a_whole_note_given_as_the_fact_is_described_by_its_words(notes):
    notes.remember("nodes", "---\nname: nodes\ndescription: Two nodes\n---\nBody")
    assert "nodes.md (just now): Two nodes" in notes.brief()


@given(
    st.lists(
        st.sampled_from(["- [A](a.md) x", "- [B](b.md)", "- [[a|A]]", "# T", "", "Text a.md", "- a.md: x"])
    )
)
def test_unlisting_leaves_every_other_line(lines):
    left = memory_index.unlisted("".join(f"{line}\n" for line in lines), "a.md")
    assert left.splitlines() == [line for line in lines if line in ("- [B](b.md)", "# T", "", "Text a.md")]

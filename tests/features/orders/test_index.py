"""The ledger's index, on a bare folder: it must always say what replaying the files says."""

import json
import os
import shutil
from hashlib import sha256

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hub_checks.base.hub import Hub
from hub_checks.features.orders import listing, queries
from hub_checks.features.orders.ledger import Editing, Ledger
from hub_checks.model import chain
from hub_checks.model.notes.privacy import Viewer

ISSUE = {
    "folder": "projects/app",
    "title": "Work",
    "repo": "app",
    "base": "0" * 40,
    "branch": "main",
    "checks": ["true"],
    "prepare": "",
    "paths": [],
    "after": [],
    "has_tests": True,
    "text": "",
}
RECEIPT = {
    "status": "pass",
    "commit": "c",
    "branch": "",
    "uncertain": "",
    "passed": 0,
    "failed": 0,
    "skipped": 0,
}
STEPS = {"issue": ISSUE, "take": {}, "release": {}, "receipt": RECEIPT, "land": {"commit": "c"}, "drop": {}}


def add(hub, kind, order, **fields):
    with Editing(hub) as ledger:
        return ledger.add(kind, "terminal-1", order=order, **(STEPS.get(kind, {}) | fields))


def add_elsewhere(hub, kind, order, at, **fields):
    """A record that arrives from another clone."""
    path = hub.path("ledger/ffffffff.tsv")
    lines = [line for _, line in chain.read_lines(path)]
    record = {"n": len(lines) + 1, "at": at, "kind": kind, "by": "them", "order": order}
    record |= STEPS.get(kind, {}) | fields | {"prev": lines[-1][:64].decode() if lines else ""}
    os.makedirs(os.path.dirname(path), exist_ok=True)
    with open(path, "a") as file:
        file.write(f"{sha256(json.dumps(record).encode()).hexdigest()}\t{json.dumps(record)}\n")


def rows(hub):
    return Ledger.read(hub).rows(Viewer.of_owner(hub), states=listing.STATES)


@pytest.fixture
def bare(tmp_path):
    return Hub(str(tmp_path))


step = st.tuples(st.sampled_from(list(STEPS)), st.sampled_from("abc"), st.none() | st.integers(1, 20))


@settings(max_examples=15)
@given(st.lists(step, min_size=4, max_size=12))
def test_following_appends_gives_what_a_rebuild_gives(tmp_path_factory, steps):
    hub = Hub(str(tmp_path_factory.mktemp("ledger")))
    for kind, name, at in [("issue", "a", None), *steps]:
        after = {"after": ["o-a"]} if (kind, name) == ("issue", "b") else {}
        if at is None:
            add(hub, kind, f"o-{name}", **after)
        else:
            add_elsewhere(hub, kind, f"o-{name}", at, **after)
        followed = rows(hub)
    shutil.rmtree(hub.local("cache"))
    assert rows(hub) == followed != []


def test_only_new_records_are_parsed_however_many_there_are(bare, monkeypatch):
    monkeypatch.setattr(chain, "FULL_BYTES", 2000)
    for number in range(30):
        add(bare, "issue", f"o-{number}")
    parse, parsed = chain.parse, set()
    monkeypatch.setattr(chain, "parse", lambda line: parsed.add(line) or parse(line))
    add(bare, "take", "o-3")
    assert Ledger.read(bare, rehash=True).order("o-3").state == "taken"
    assert len(parsed - {b""}) == 2  # The last one before, and the new one.


@pytest.mark.parametrize(
    ("spoil", "problem"),
    [
        (lambda text: text.replace('"o-1"', '"o-9"'), "record 2 was edited"),
        (lambda text: "".join(text.splitlines(keepends=True)[:2]), "cut off, from record 3"),
        (lambda text: text + text.splitlines(keepends=True)[1], "record 4 is out of order"),
        (lambda text: "", "cut off, from record 1"),
    ],
)
def test_damage_behind_the_index_is_found_and_stops_every_change(bare, tmp_path, spoil, problem):
    for number in range(3):
        add(bare, "issue", f"o-{number}")
    (path,) = (tmp_path / "ledger").iterdir()
    whole, before = path.read_text(), path.stat()
    path.write_text(spoil(whole))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert problem in Ledger.read(bare, rehash=True).problems[0]
    assert problem in queries.lanes(bare, Viewer.of_owner(bare))[1][0]
    with pytest.raises(chain.Damaged):
        add(bare, "take", "o-0")
    path.write_text(whole)
    add(bare, "take", "o-2")
    assert [row["state"] for row in rows(bare)] == ["open", "open", "taken"]


@pytest.mark.parametrize("kept", [0, 50, 5000])
def test_a_damaged_index_is_built_again(bare, tmp_path, kept):
    add(bare, "issue", "o-1")
    (path,) = tmp_path.glob(".local/cache/ledger-*.db")
    path.write_bytes(path.read_bytes()[:kept].ljust(path.stat().st_size, b"x"))
    assert [row["id"] for row in rows(bare)] == ["o-1"]


def test_odd_values_from_another_clone_break_nothing(bare):
    add_elsewhere(bare, "issue", "o-\ud800", 10**30, title="\udfff")
    add(bare, "issue", "o-1")
    add(bare, "take", "o-1")
    assert {row["id"]: row["state"] for row in rows(bare)} == {"o-?": "open", "o-1": "taken"}


def test_a_verdict_under_other_terms_counts_for_nothing(bare):
    add(bare, "issue", "o-1")
    verdict = {"receipt": add(bare, "receipt", "o-1")["at"], "commit": "c", "checks": "pass", "detail": ""}
    add(bare, "verify", "o-1", **verdict, findings=[])
    terms = Ledger.read(bare).order("o-1").terms
    add(bare, "terms", "o-1", terms=terms | {"title": "Renamed"}, text="")
    assert rows(bare)[0]["state"] == "verified"
    edit = add(bare, "terms", "o-1", terms=terms | {"checks": ["true", "false"]}, text="")
    add_elsewhere(bare, "verify", "o-1", edit["at"] + 1, **verdict, findings=[])
    assert rows(bare)[0]["state"] == "submitted"
    add(bare, "verify", "o-1", **verdict, findings=[], revision=edit["at"])
    assert rows(bare)[0]["state"] == "verified"


def test_the_release_of_a_dead_session_is_void_after_another_clones_take(bare):
    add(bare, "issue", "o-1")
    taken = add(bare, "take", "o-1")["at"]
    add_elsewhere(bare, "take", "o-1", taken + 1)
    add(bare, "release", "o-1", abandoned=taken)
    assert (rows(bare)[0]["state"], rows(bare)[0]["holder"]) == ("taken", "them")


def test_status_names_what_is_held_up_and_counts_the_rest(bare):
    for number in range(listing.IN_A_LANE + 2):
        add_elsewhere(bare, "issue", f"o-{number}", 1)
        add_elsewhere(bare, "take", f"o-{number}", 2)
    add(bare, "issue", "o-x")
    unknown = {"commit": "c", "checks": "unknown", "detail": "", "findings": []}
    add(bare, "verify", "o-x", receipt=add(bare, "receipt", "o-x")["at"], **unknown)
    texts = [text for _, text in queries.held_up(bare, Viewer.of_owner(bare))[0]]
    assert texts[0].startswith("o-x is unknown")
    assert sum("is stuck" in text for text in texts) == listing.IN_A_LANE
    assert texts[-1].startswith("2 more orders are taken")

import contextlib
import enum
import json
import threading
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.shell import write

from hub_checks.base import records, schema, store
from hub_checks.base.hub import Hub
from hub_checks.base.schema import NotRequired, Struct, Timestamp, TypedDict
from hub_checks.base.store import Record


class Colour(enum.Enum):
    RED = "red"


class Place(TypedDict):
    path: str
    line: NotRequired[int]


class Item(Struct):
    name: str
    at: Timestamp = 0
    place: Place | None = None
    rows: dict[str, tuple[int, bool]] = {}
    colour: Colour = Colour.RED
    parts: "list[Item]" = []


@pytest.fixture
def clone(tmp_path):
    write(tmp_path / ".git/HEAD", "")
    return Hub(str(tmp_path))


ITEMS = st.builds(
    Item,
    st.text(),
    st.floats(0, 1e10),
    st.none() | st.builds(Place, path=st.text()),
    st.dictionaries(st.text(), st.tuples(st.integers(), st.booleans())),
    parts=st.lists(st.builds(Item, st.text()), max_size=2),
)
ANY_JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=3),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["path", "name"]), inner),
    max_leaves=4,
)


@given(ITEMS)
def test_what_is_written_is_read_back(item):
    assert schema.decode(json.loads(store.dumps(item)), Item) == item


@given(st.dictionaries(st.sampled_from(list(schema.field_names(Item))), ANY_JSON))
def test_any_json_gives_a_typed_value_or_a_mismatch(fields):
    try:
        item = schema.decode({"name": "a", **fields}, Item)
    except schema.Mismatch:
        return
    assert isinstance(item.name, str)
    assert abs(item.at) < schema.LATEST_TIMESTAMP
    assert item.place is None or isinstance(item.place["path"], str)
    assert all(isinstance(part, Item) for part in item.parts)


def test_a_struct_checks_its_arguments_and_shares_no_default():
    Item("a").parts.append(Item("b"))
    assert Item("a").parts == []
    for arguments, keywords in [((), {}), (("a",), {"name": "b"}), (("a",), {"size": 1}), ("1234567", {})]:
        with pytest.raises(TypeError):
            Item(*arguments, **keywords)


def test_missing_damaged_and_newer_are_three_answers(clone):
    stored = Record("items/*", Item, store.REPORTED).at(clone, "a")
    assert stored.load() is None
    write(Path(stored.path), '{"name": 1}')
    with pytest.raises(store.Damaged, match="restore or delete it"):
        stored.load()
    Record("items/*", Item, version=2).at(clone, "a").write(Item("later"))
    with pytest.raises(store.Newer, match="run bin/hub update"):
        stored.load()


def test_a_newer_record_is_never_overwritten(clone):
    later = Record("items.json", dict[str, int], store.SET_ASIDE, version=2).at(clone)
    later.write({"a": 1})
    with (
        pytest.raises(store.Newer),
        Record("items.json", dict[str, int], store.SET_ASIDE).at(clone).edit() as items,
    ):
        items["b"] = 2
    assert later.read() == {"a": 1}
    later.remove()


def test_a_field_of_a_newer_version_survives_an_edit(clone):
    stored = Record("item.json", Item).at(clone)
    write(Path(stored.path), '{"name": "a", "size": 3}')
    with stored.edit() as item:
        item.name = "b"
    assert json.loads(Path(stored.path).read_text())["size"] == 3


def test_an_edit_that_fails_or_changes_nothing_writes_nothing(clone):
    record = Record("counts/*.json", dict[str, int])
    with record.at(clone, "a").edit():
        pass
    with contextlib.suppress(KeyError), record.at(clone, "a").edit() as counts:
        counts["one"] = 1
        del counts["two"]
    assert record.every(clone) == []


def test_concurrent_edits_lose_nothing(clone):
    stored = Record("counts.json", dict[str, int]).at(clone)

    def count():
        for _ in range(25):
            with stored.edit() as counts:
                counts["all"] = counts.get("all", 0) + 1

    threads = [threading.Thread(target=count) for _ in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert stored.read() == {"all": 100}


def test_a_listing_leaves_out_temporary_and_side_files(clone):
    record = Record("teams/*/*", Item)
    record.at(clone, "here", "a").write(Item("a"))
    for name in ("a.0123.tmp", "a.log"):
        write(Path(clone.records("teams", "here", name)), '{"name": "side"}')
    assert record.read_all(clone, "here") == [Item("a")]


def test_no_two_records_share_a_path():
    patterns = [record.pattern for record in set(records.declared().values()) if record.pattern]
    assert len(patterns) == len(set(patterns)) > 1

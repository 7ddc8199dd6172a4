"""A line that one clone adds under a label is still under that label after a merge."""

import pytest
from hypothesis import given, note, settings
from hypothesis import strategies as st
from support.hubs import APP
from support.shell import replace, write

from hub_checks.features.sync.text_merge import merge

# How a group opens, how it holds a line, and how it closes.
SHAPES = {
    "bold": (["**{}**"], "- {}", [""]),
    "bold over text": (["__{}:__"], "{}", [""]),
    "colon": (["{}:"], "- {}", []),
    "plain": (["{}"], "- {}", [""]),
    "underlined": (["{}", "---"], "{}", [""]),
    "bold item": (["- **{}**"], "- {}", []),
    "parent": (["- {}"], "  - {}", []),
    "table": (["| {} |", "|---|"], "| {} |", [""]),
    "code": (["```{}"], "- {}", ["```"]),
    "details": (["<details><summary>{}</summary>"], "- {}", ["</details>"]),
    "callout": (["> [!note] {}"], "> {}", [""]),
    "titles": (["# {}", "## Steps"], "- {}", []),
}
LABELS = ("Staging", "Production", "Dev", "Test")


def render(shape, groups):
    opening, line, closing = SHAPES[shape]
    rows = ["Intro.", ""]
    for label, words in groups.items():
        rows += [*(row.format(label) for row in opening), *map(line.format, words), *closing]
    return "".join(f"{row}\n" for row in rows).encode()


def placed(data):
    """Each word with the label above it."""
    found, label = set(), None
    for row in data.decode().split("\n"):
        label = next((name for name in LABELS if name in row), label)
        found |= {(label, word) for word in row.split() if word.startswith("w")}
    return found


@st.composite
def edited(draw, base):
    groups = {}
    for label in LABELS:
        if label in base and draw(st.integers(0, 4)):
            words = [word for word in base[label] if draw(st.integers(0, 4))]
        elif label not in base and draw(st.booleans()):
            words = []
        else:
            continue
        for word in draw(st.lists(st.sampled_from(["wx", "wy", "wz"]), unique=True, max_size=2)):
            words.insert(draw(st.integers(0, len(words))), word)
        if words:
            groups[label] = words
    return groups


@pytest.mark.parametrize("shape", SHAPES)
@settings(max_examples=120)
@given(
    st.data(), st.sampled_from(["ops/x/STATE.md", "note.md", "note.txt"]), st.sets(st.sampled_from(LABELS))
)
def test_every_added_line_stays_under_its_label(shape, data, path, labels):
    groups = {label: [f"w{number}", "wall"] for number, label in enumerate(LABELS) if label in labels}
    base, ours, theirs = (
        render(shape, side) for side in (groups, data.draw(edited(groups)), data.draw(edited(groups)))
    )
    note(f"{base!r}\n{ours!r}\n{theirs!r}\n{merge(path, base, ours, theirs)!r}")
    result = placed(merge(path, base, ours, theirs))
    assert (placed(ours) | placed(theirs)) - placed(base) <= result
    assert placed(ours) & placed(theirs) <= result
    assert result <= placed(ours) | placed(theirs)


def test_a_line_does_not_vanish_into_a_deeper_parent():
    base = "- Hosts\n  - Staging\n"
    sides = (base, f"{base}    - restart\n", f"{base}  - Production\n    - restart\n")
    assert merge("note.md", *(side.encode() for side in sides)).count(b"restart") == 2


def test_a_section_that_is_typed_as_a_label_stays_under_its_heading():
    ours, theirs = (f"# x\n## {label}\n**Open**\n- wx\n".encode() for label in LABELS[:2])
    assert placed(merge("ops/x/STATE.md", b"# x\n", ours, theirs)) == placed(ours) | placed(theirs)


@pytest.mark.long
def test_two_clones_add_one_line_under_two_labels(hub, other):
    path = f"{APP}/STATE.md"
    write(hub / path, "## Open\n**Staging**\n- a\n\n**Production**\n- b\n")
    hub.sync()
    other.sync()
    replace(hub / path, "- a\n", "- a\n- rotate\n")
    replace(other / path, "- b\n", "- b\n- rotate\n")
    for clone in (hub, other, hub):
        clone.sync()
    assert (
        hub / path
    ).read_text() == "## Open\n**Staging**\n- a\n- rotate\n\n**Production**\n- b\n- rotate\n"


@pytest.mark.long
def test_a_line_written_during_the_sync_does_not_stand_for_the_incoming_one(hub, other):
    path = f"{APP}/note.md"
    write(hub / path, "Staging:\n- a\nProduction:\n- b\n")
    hub.sync()
    other.sync()
    replace(other / path, "- a\n", "- a\n- rotate\n")
    other.sync()
    with open(hub / path, "a") as slow_writer:
        hub.sync()
        slow_writer.write("- rotate\n")
    hub.sync(None)
    assert (hub / path).read_text() == "Staging:\n- a\n- rotate\nProduction:\n- b\n- rotate\n"

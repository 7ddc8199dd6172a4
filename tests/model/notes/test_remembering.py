from hypothesis import given
from hypothesis import strategies as st
from ruamel.yaml import YAML
from support.hubs import APP

from hub_checks.model.notes import markdown


def test_a_fact_is_listed_once_and_replaced_only_on_request(hub):
    index, fact = hub / APP / "memory/MEMORY.md", hub / APP / "memory/nodes.md"
    before = index.read_text()
    for _ in range(2):
        hub.run("remember", APP, "nodes", "Staging: two nodes", "--rests-on", "STATE.md")
    assert "another fact" in hub.run("remember", APP, "Nodes", "Three nodes", code=1).stderr
    assert "two nodes" in fact.read_text()
    (hub / APP / "STATE.md").unlink()
    assert "STATE.md not found" in hub.context(APP)
    assert "Replaced" in hub.run("remember", APP, "nodes", "-", "--replace", stdin="Three\nnodes").stdout
    assert index.read_text() == f"{before}- [nodes](nodes.md) - Three nodes\n"
    assert "Saved memory/wide.md" in hub.run("remember", "hub", "wide", "For all").stdout


@given(st.text("ab:#[]-'\"\\{,é", min_size=1))
def test_a_description_reads_the_same_as_yaml_and_in_the_brief(text):
    line = f"description: {markdown.quoted(text)}\n"
    read = markdown.split_front_matter(f"---\n{line}---\n")[0]["description"]
    assert read == YAML(typ="safe").load(line)["description"]
    assert read.replace("’", "'") == text

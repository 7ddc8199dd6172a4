"""What `copier copy` renders."""

import json
import re

import pytest
import yaml
from support.hubs import APP, Hub, copier_copy
from support.shell import PROJECT, contents, git, run

from hub_checks.adapters.hosts.claude import settings
from hub_checks.base import config_parser

PERSONAS = sorted(path.stem for path in (PROJECT / "personas").glob("*.md"))
AWKWARD = [
    'O\'Brien "Bob": {{ 7*7 }} {% if %} $(touch pwned) `id` # & \\n | <b>',
    "Société Générale 株式会社 🚀 Ромашка",
    "- [x] *1e3",
]


def front_matter(path):
    return yaml.safe_load(path.read_text().split("---\n")[1])


def test_there_are_thirteen_personas():
    assert len(PERSONAS) == 13


@pytest.mark.long(but_first=True)
@pytest.mark.parametrize(
    "persona", [*PERSONAS[:2], *(pytest.param(name, marks=pytest.mark.long) for name in PERSONAS[2:])]
)
def test_every_persona_renders_and_passes_its_doctor(persona, light_template, first_hub, home, tmp_path):
    copier_copy(light_template, tmp_path / "hub", persona=persona)
    hub = Hub(tmp_path / "hub").borrow_runtime(first_hub)
    hub.run("setup")
    hub.run("doctor", "--offline")
    role, rules = front_matter(PROJECT / "personas" / f"{persona}.md"), (hub / "AGENTS.md").read_text()
    for part in (
        role["title"],
        "Acme Corp",
        "Robin Example",
        "How you decide",
        "Before you say done",
        "Never unasked",
    ):
        assert part in rules
    assert len(rules) < 5500
    assert sorted(each["folder"] for each in json.loads(hub.context("--json"))["folders"]) == sorted(
        role["folders"]
    )
    agents = {front_matter(path)["name"]: front_matter(path) for path in (hub / ".claude/agents").iterdir()}
    assert len(agents) == len(role["folders"]) + 1
    assert agents[persona]["model"] == role["model"]
    assert hub.git("status", "--porcelain") == ""


@pytest.mark.long
@pytest.mark.parametrize("text", AWKWARD)
def test_names_stay_text_in_every_file(text, light_template, first_hub, home, tmp_path):
    copier_copy(
        light_template, tmp_path / "hub", client=text, owner=text, remote_dir=text, brain_paths=[text]
    )
    hub = Hub(tmp_path / "hub").borrow_runtime(first_hub)
    hub.run("setup")
    hub.run("doctor", "--offline")
    answers = yaml.safe_load((hub / ".copier-answers.yml").read_text())
    values = config_parser.parse((hub / "hub.yml").read_text())
    assert (
        answers["client"]
        == answers["owner"]
        == values["remote"]["dir"]
        == values["brain"]["paths"][0]
        == text
    )
    assert text in front_matter(hub / ".claude/agents/devops-sre.md")["description"]
    assert text in (hub / "AGENTS.md").read_text()
    assert text in (hub / "README.md").read_text()
    assert not list(tmp_path.rglob("pwned"))


def test_a_name_is_never_an_import(light_template, tmp_path):
    copier_copy(light_template, tmp_path / "hub", client="@acme", owner="Robin @~/notes.md")
    assert not re.search(r"\s@", (tmp_path / "hub/AGENTS.md").read_text())


@pytest.mark.long(but_first=True)
@pytest.mark.parametrize(
    ("client", "name"),
    [
        ("Société Générale", "societe-generale-devops-sre"),
        ("Socie\u0301te\u0301", "societe-devops-sre"),
        ("O'Neil & Weiß, Łódź", "oneil-weiss-lodz-devops-sre"),
        ("株式会社", "client-[0-9a-f]{6}-devops-sre"),
        ("x" * 200, "x{30}-devops-sre"),
    ],
)
def test_the_hubs_name_is_derived_with_care(client, name, light_template, tmp_path):
    copier_copy(light_template, tmp_path / "hub", client=client)
    assert re.fullmatch(name, config_parser.parse((tmp_path / "hub/hub.yml").read_text())["name"])


@pytest.mark.long(but_first=True)
@pytest.mark.parametrize(
    ("answers", "message"),
    [
        ({"client": " "}, "Give a name"),
        ({"owner": "two\nlines"}, "Give a name"),
        ({"name": "Has Spaces"}, "a-z"),
        ({"folders": ["../outside"]}, "is not projects/NAME"),
        ({"folders": "projects/a projects/b"}, "Give a list"),
        ({"folders": ["ops/x", "projects/ops-x"]}, "second agent"),
        ({"repos": ["infra"]}, "has no owner"),
        ({"remote": "-oProxyCommand=x"}, "user@host"),
        ({"remote": "box:99999"}, "user@host"),
        ({"staging_url": "staging.example.com"}, "http://"),
        ({"secrets": ["Not A Name"]}, "list of names"),
        ({"briefing": "25:00"}, "HH:MM"),
    ],
)
def test_a_bad_answer_is_refused_with_its_remedy(answers, message, light_template, tmp_path):
    assert message in copier_copy(light_template, tmp_path / "hub", code=1, **answers).stderr


@pytest.mark.long
def test_the_answers_file_holds_a_source_that_works_from_inside_the_hub(template, tmp_path):
    copier_copy(template.name, tmp_path / "hub", cwd=template.parent)
    assert yaml.safe_load((tmp_path / "hub/.copier-answers.yml").read_text())["_src_path"] == str(template)


@pytest.mark.long
def test_two_copies_differ_only_in_their_id(template, first_hub, tmp_path):
    """So template-owned files hold no date or path that could cause a false conflict."""
    for name in ("one", "two"):
        copier_copy(template, tmp_path / name)
    one, two = contents(tmp_path / "one"), contents(tmp_path / "two")
    assert [name for name in one if one[name] != two[name]] == ["hub.yml"]
    today = run("date", "+%Y-%m-%d").stdout.strip().encode()
    assert {name.rpartition("/")[2] for name in one if today in one[name]} == {"STATE.md"}
    assert not [path for path in (tmp_path / "one").rglob("*") if path.is_symlink()]


def test_no_committed_file_holds_a_path_of_this_machine(hub, tmp_path_factory):
    assert git(hub.root, "grep", "-lF", tmp_path_factory.getbasetemp()) == ".copier-answers.yml"


def test_the_shared_hooks_are_the_ones_that_setup_repeats():
    shared = json.loads((PROJECT / "template/.claude/settings.json").read_text())
    assert shared["hooks"] == settings.hook_table(with_rules=False)


def test_new_makes_the_same_files_as_copier(hub, monkeypatch):
    def read():
        files = {**contents(hub / APP), "agent": (hub / ".claude/agents/app.md").read_bytes()}
        return {name: re.sub(rb"Updated: .*", b"", text) for name, text in files.items()}

    rendered = read()
    run("rm", "-r", hub / APP, hub / ".claude/agents/app.md")
    hub.run("new", APP)
    assert read() == rendered

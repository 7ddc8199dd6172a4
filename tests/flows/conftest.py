import pytest
from support.shell import COPIER, commit, git, replace, run


@pytest.fixture
def source(request, template, light_template, hub, tmp_path):
    """A template of the test's own, which the hub comes from. It is light unless the test is marked."""
    source, answers = tmp_path / "source", hub / ".copier-answers.yml"
    git(
        tmp_path,
        "clone",
        template if request.node.get_closest_marker("whole_template") else light_template,
        source,
    )
    replace(answers, str(template), str(source))
    replace(answers, git(template, "describe", "--always"), git(source, "describe", "--always"))
    commit(hub.root)
    return source


@pytest.fixture(params=["copier", "hub"])
def update(request, hub):
    command = [*COPIER, "update", "--defaults"] if request.param == "copier" else [hub / "bin/hub", "update"]
    return lambda *args: run(*command, *args, cwd=hub.root)

import pytest
from support.shell import COPIER, commit, git, replace, run


@pytest.fixture
def source(template, hub, tmp_path):
    """A template of the test's own, which the hub comes from."""
    git(tmp_path, "clone", template, tmp_path / "source")
    replace(hub / ".copier-answers.yml", str(template), str(tmp_path / "source"))
    commit(hub.root)
    return tmp_path / "source"


@pytest.fixture(params=["copier", "hub"])
def update(request, hub):
    command = [*COPIER, "update", "--defaults"] if request.param == "copier" else [hub / "bin/hub", "update"]
    return lambda *args: run(*command, *args, cwd=hub.root)

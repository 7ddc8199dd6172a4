import pytest
from support.shell import commit, contents, new_repo, script, write

from hub_checks.flows.updating import runtime_files


@pytest.fixture
def small(tmp_path):
    repo = tmp_path / "template"
    new_repo(repo)
    write(repo / "hub_checks/base/one.py", b"\r\nas it is\n")
    script(repo / "hub_checks/two", "true")
    (repo / "template/.hub").mkdir(parents=True)
    (repo / "template" / runtime_files.PLACE).symlink_to("../../hub_checks")
    return repo


def test_the_runtime_is_written_as_committed_and_taken_out_again(small, tmp_path):
    version, place = commit(small), write(tmp_path / "hub" / runtime_files.PLACE, "../../hub_checks")
    assert runtime_files.can_be_spared(str(small), version)
    runtime_files.write(str(small), version, tmp_path / "hub")
    assert contents(place) == contents(small / "hub_checks")
    assert [(place / name).stat().st_mode & 0o100 for name in ("base/one.py", "two")] == [0, 0o100]
    runtime_files.take_out(tmp_path / "hub")
    assert place.read_text() == "../../hub_checks"


@pytest.mark.parametrize("added", ["hub_checks/page.jinja", "hub_checks/{{ name }}.py", "template/link"])
def test_a_fork_whose_runtime_needs_rendering_or_that_has_another_link_is_left_to_copier(small, added):
    if added.endswith("link"):
        (small / added).symlink_to(".hub")
    else:
        write(small / added, "")
    assert not runtime_files.can_be_spared(str(small), commit(small))

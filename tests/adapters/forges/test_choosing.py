import pytest

from hub_checks.adapters import forges
from hub_checks.adapters.forges import links


@pytest.mark.parametrize(
    ("remote", "repo"),
    [
        ("git@github.com:acme/api.git", "acme/api"),
        ("https://git.acme.test/acme/api", "git.acme.test/acme/api"),
        ("https://gitlab.com/acme/group/api.git", None),
        ("/srv/git/api.git", None),
    ],
)
def test_a_repos_forge_follows_from_its_remote(remote, repo):
    forge = forges.of_remote(remote)
    assert (forge and forge.repo_at(remote)) == repo


@pytest.mark.parametrize(
    ("text", "number", "forge"),
    [
        ("https://github.com/Acme/API/pull/3/files#top", 3, "github"),
        ("https://gitlab.com/acme/group/api/-/merge_requests/4", 4, None),
        ("https://gitea.test/acme/api/pulls/5", 5, None),
    ],
)
def test_a_link_is_read_even_where_no_forge_can_be_asked(text, number, forge):
    link = links.parse(text)
    found = forges.of_link(link)
    assert (link.number, found and found.name) == (number, forge)


@pytest.mark.parametrize("ending", ["3x", "3 and more", "1234567890", ""])
def test_a_link_that_runs_on_names_no_pull_request(ending):
    assert links.parse(f"https://github.com/acme/api/pull/{ending}") is None

import pytest

from hub_checks.adapters.forges import links


@pytest.mark.parametrize("ending", ["3x", "3 and more", "1234567890", ""])
def test_a_link_that_runs_on_names_no_pull_request(ending):
    assert links.parse(f"https://github.com/acme/api/pull/{ending}") is None

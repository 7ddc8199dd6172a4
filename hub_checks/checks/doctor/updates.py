"""Whether the hub can be updated from its template."""

import pytest

from hub_checks.base import config_parser, git, template_source
from hub_checks.base.hub import ANSWERS, Hub
from hub_checks.checks.verdict import fail


@pytest.mark.usefixtures("repo")
def test_hub_can_be_updated(hub: Hub, request: pytest.FixtureRequest) -> None:
    """The hub can be updated

    Fails when the template lacks the hub's commit or the answers are lost, and warns when the template is
    not within reach.
    """
    source, commit = template_source.recorded(config_parser.read_answers(hub.path(ANSWERS)))
    if git.ask(hub.root, "cat-file", "-e", f"HEAD:{ANSWERS}") is None:
        fail("the hub's files are not committed", "run: git add --all && git commit")
    if template_source.is_url(source):
        request.getfixturevalue("online")
    try:
        template_source.require_commit(source, commit)
    except template_source.Unreachable as error:
        pytest.xfail(str(error))

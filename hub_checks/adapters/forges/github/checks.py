"""The checks that fail at a commit on GitHub: its own check runs, and the statuses of other services."""

import json

from .. import patches
from ..gaps import Blocked
from ..values import FailedCheck, PullRequest
from . import gh
from .api import PAGE_INFO, REQUEST_SECONDS, Api, Node, Page, repo_field, shaped

MOST_PAGES, MOST_LOGS = 20, 5
FAILED = ("FAILURE", "ERROR", "TIMED_OUT", "CANCELLED", "ACTION_REQUIRED", "STARTUP_FAILURE")
SELECTION = (
    "... on CheckRun { databaseId name conclusion url: detailsUrl title summary } "
    "... on StatusContext { name: context state link: targetUrl description }"
)


class _Check(Node):
    name: str
    database_id: int | None = None
    conclusion: str | None = None
    state: str | None = None
    url: str | None = None
    link: str | None = None
    title: str | None = None
    summary: str | None = None
    description: str | None = None


def failed(api: Api, pull: PullRequest) -> list[FailedCheck]:
    found = [check for check in _checks(api, pull) if (check.conclusion or check.state) in FAILED]
    described = []
    for at, check in enumerate(found):
        log = _log(api, pull, check) if at < MOST_LOGS else ""
        said = patches.end_of_log(
            "\n".join(filter(None, [check.title, check.summary, check.description, log]))
        )
        described.append(FailedCheck(check.name, check.url or check.link or "", said))
    return described


def _checks(api: Api, pull: PullRequest) -> list[_Check]:
    found: list[_Check] = []
    after = ""
    for _ in range(MOST_PAGES):
        contexts = f"contexts(first: 100{after}) {{ {PAGE_INFO} nodes {{ {SELECTION} }} }}"
        commit = f"... on Commit {{ statusCheckRollup {{ {contexts} }} }}"
        answer = api.query(repo_field(pull.ref.repo, f"object(oid: {json.dumps(pull.head)}) {{ {commit} }}"))
        if not (rollup := answer.at("repository", "object", "statusCheckRollup", "contexts")):
            return found
        page = shaped(rollup, Page[_Check])
        found += page.nodes
        if not page.has_more:
            return found
        after = page.after
    raise Blocked(f"GitHub has over {MOST_PAGES} pages of checks for {pull.ref}")


def _log(api: Api, pull: PullRequest, check: _Check) -> str:
    """A job's log up to its last error, after which it only cleans up. Logs expire, so there may be none."""
    if not check.database_id or "/actions/runs/" not in (check.url or ""):
        return ""
    # GitHub sends on to its storage, where gh takes no token.
    path = f"repos/{pull.ref.repo}/actions/jobs/{check.database_id}/logs"
    result = gh.run(api.hub, "api", path, host=api.host, timeout=REQUEST_SECONDS)
    log = "" if result.returncode else result.stdout.decode(errors="replace")
    before, mark, after = log.rpartition("##[error]")
    return before + mark + after.partition("\n")[0] if mark else log

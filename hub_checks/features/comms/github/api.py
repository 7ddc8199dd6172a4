"""Asking GitHub through gh. Whatever is not a whole answer is BLOCKED, and nothing is tried twice."""

import json
import re
import time
from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

import msgspec

from hub_checks.adapters.forges.github import gh
from hub_checks.base import config, processes
from hub_checks.base.errors import HubError, UnknownError
from hub_checks.base.hub import Hub
from hub_checks.scanner.display import one_line

# Of 5,000 points an hour. The rest is left for the owner's own use of gh.
LOW_QUOTA = 200
REQUEST_SECONDS, TOTAL_SECONDS = 30, 180
PAGE_INFO = "pageInfo { hasNextPage endCursor }"

Json = dict[str, Any]
Shape = TypeVar("Shape")


class Blocked(UnknownError):
    def __init__(self, why: str) -> None:
        self.why = one_line(why, 400)
        super().__init__(f"BLOCKED: {self.why}")

    @property
    def reason(self) -> str:
        return self.why


class Gap(NamedTuple):
    """What could not be read. `scope` is an owner or a pull request, or empty if it could be any."""

    scope: str
    why: str

    def covers(self, pull: str) -> bool:
        """Whether the pull request `OWNER/REPO#NUMBER` may lie in it."""
        return self.scope in ("", pull, pull.partition("/")[0])


class Incomplete(Blocked):
    """Part of it could not be read. `found` is the rest, which still counts."""

    def __init__(self, gaps: list[Gap], found: list[Any]) -> None:
        self.gaps, self.found = gaps, found
        super().__init__("; ".join(dict.fromkeys(gap.why for gap in gaps)))


class Reply(NamedTuple):
    status: int
    headers: dict[str, str]
    body: Json

    def problem(self) -> str:
        details = self.body.get("errors") or []
        said = [self.body.get("message"), *(e.get("message") if isinstance(e, dict) else e for e in details)]
        text = (
            f"GitHub answered {self.status}: {'; '.join(map(str, filter(None, said))) or 'no reason given'}"
        )
        if wait := self.headers.get("retry-after"):
            return f"{text}; try again in {wait} s"
        return f"{text}; run: gh auth login" if self.status == 401 else text


def is_missing(error: Json) -> bool:
    return error.get("type") == "NOT_FOUND"


def shaped(data: object, shape: type[Shape]) -> Shape:
    try:
        return msgspec.convert(data, shape)
    except msgspec.ValidationError as error:
        raise Blocked(f"GitHub's answer is incomplete ({error})") from None


class Api:
    """A connection to GitHub for one task. `me` is known after the first query, and each query checks it."""

    def __init__(self, hub: Hub, host: str = "") -> None:
        self.hub, self.host, self.me = hub, host, ""
        # The hub's account is one on its own server.
        is_own_server = host in ("", gh.pinned_host(hub) or gh.PUBLIC_HOST)
        self.account = config.require(hub).identity.gh_account if is_own_server else ""
        self.gaps: list[Gap] = []
        # By the wall clock, so that what was read before the machine slept is not taken as current.
        self.deadline = time.time() + TOTAL_SECONDS

    def request(self, path: str, body: Json | None = None) -> Reply:
        """Make one request through gh. With a body it is a POST."""
        words = ["api", "--include", *(["--input=-"] if body else []), path]
        sent = json.dumps(body).encode()
        try:
            result = gh.run(self.hub, *words, host=self.host, stdin=sent, timeout=REQUEST_SECONDS)
        except HubError as error:
            raise Blocked(str(error)) from None
        if time.time() > self.deadline:
            raise Blocked(f"reading GitHub took over {TOTAL_SECONDS} s; did the machine sleep?")
        head, _, text = result.stdout.decode(errors="replace").partition("\r\n\r\n")
        if not (status := re.match(r"HTTP/\S+ (\d{3})", head)):
            if result.returncode == gh.NOT_SIGNED_IN:
                raise Blocked("gh is not signed in; run: gh auth login")
            raise Blocked(f"gh got no answer: {processes.complaint(result)}")
        headers = {name.lower(): value for name, value in re.findall(r"(?m)^([\w-]+): ([^\r\n]*)", head)}
        try:
            return Reply(int(status[1]), headers, msgspec.json.decode(text, type=Json))
        except msgspec.MsgspecError:
            raise Blocked(f"GitHub answered {status[1]}, with nothing that can be read") from None

    def graphql(self, text: str, tolerated: Callable[[Json], bool] | None = None) -> Json:
        reply = self.request("graphql", {"query": text})
        # An error comes with status 200 too, and perhaps beside part of the data.
        errors = [each for each in reply.body.get("errors") or [] if not (tolerated and tolerated(each))]
        if reply.status != 200 or errors or not reply.body.get("data"):
            raise Blocked(reply.problem())
        return shaped(reply.body["data"], Json)

    def query(self, fields: str, tolerated: Callable[[Json], bool] | None = None) -> Json:
        data = self.graphql(
            f"{{ me: viewer {{ login }} rateLimit {{ remaining resetAt }} {fields} }}", tolerated
        )
        self.me = shaped((data.get("me") or {}).get("login"), str).lower()
        if self.account and self.me != self.account.lower():
            raise Blocked(f"gh is signed in as {self.me}, not {self.account}; run: gh auth login")
        # An Enterprise server may have no limit.
        if (quota := data.get("rateLimit")) and quota["remaining"] < LOW_QUOTA:
            raise Blocked(f"only {quota['remaining']} points of quota are left, until {quota['resetAt']}")
        return data

    def query_parts(self, fields: str) -> tuple[Json, list[Json]]:
        """A query whose parts may fail alone. Returns its data, and the errors of those parts."""
        errors = []

        def is_of_a_part(error: Json) -> bool:
            errors.append(error)
            return bool(error.get("path")) and error["path"][0] not in ("me", "rateLimit")

        return self.query(fields, is_of_a_part), errors

    def miss(self, scope: str, why: str) -> None:
        self.gaps.append(Gap(scope, why))

    def whole(self, found: list[Shape]) -> list[Shape]:
        """End a task with its result, which raises Incomplete if anything was missed."""
        if self.gaps:
            raise Incomplete(self.gaps, found)
        return found


def as_far_as(task: Callable[[], list[Shape]]) -> tuple[list[Shape], Incomplete | None]:
    """What a task found, and why that is not all, if it is not."""
    try:
        return task(), None
    except Incomplete as incomplete:
        return incomplete.found, incomplete


def error_at(errors: list[Json], *path: str | int) -> Json | None:
    """The first error at or below that place in the answer."""
    return next((error for error in errors if tuple(error["path"][: len(path)]) == path), None)


def after(connection: Json | None) -> str:
    """The argument that asks for the page after this one."""
    return f", after: {json.dumps(connection['pageInfo']['endCursor'])}" if connection else ""


def has_more(connection: Json) -> bool:
    return bool(connection["pageInfo"]["hasNextPage"])

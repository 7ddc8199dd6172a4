"""Asking GitHub through gh. Whatever is not a whole answer is BLOCKED, and nothing is tried twice."""

import json
import re
import time
from collections.abc import Callable
from typing import Generic, NamedTuple, TypeVar

import msgspec

from hub_checks.base import config, processes
from hub_checks.base.errors import HubError
from hub_checks.base.hub import Hub

from ..gaps import Blocked, Gaps
from ..values import Ref
from . import gh

# Of 5,000 points an hour. The rest is left for the owner's own use of gh.
LOW_QUOTA = 200
REQUEST_SECONDS, TOTAL_SECONDS = 30, 180
PAGE_INFO = "pageInfo { hasNextPage endCursor }"

Shape = TypeVar("Shape")


class Node(msgspec.Struct, rename="camel", kw_only=True):
    """A part of GitHub's answer."""


class PageInfo(Node):
    has_next_page: bool
    end_cursor: str | None


class Page(Node, Generic[Shape]):
    nodes: list[Shape]
    page_info: PageInfo

    @property
    def has_more(self) -> bool:
        return self.page_info.has_next_page

    @property
    def after(self) -> str:
        """The argument that asks for the page after this one."""
        return f", after: {json.dumps(self.page_info.end_cursor)}"


class Error(Node):
    type: str | None = None
    message: str | None = None
    path: list[str | int] | None = None

    @property
    def is_missing(self) -> bool:
        return self.type == "NOT_FOUND"


class _Envelope(Node):
    data: dict[str, object] | None = None
    message: str | None = None
    errors: list[Error | str] | None = None


class _Quota(Node):
    remaining: int
    reset_at: str


class Reply(NamedTuple):
    status: int
    headers: dict[str, str]
    body: object

    def problem(self) -> str:
        envelope = shaped(self.body, _Envelope)
        details = [error if isinstance(error, str) else error.message for error in envelope.errors or []]
        said = "; ".join(filter(None, [envelope.message, *details])) or "no reason given"
        text = f"GitHub answered {self.status}: {said}"
        if wait := self.headers.get("retry-after"):
            return f"{text}; try again in {wait} s"
        return f"{text}; run: {gh.SIGN_IN}" if self.status == 401 else text


class Answer(NamedTuple):
    """A query's data, and the errors of the parts that failed."""

    data: object
    errors: list[Error]

    def at(self, *path: str) -> object:
        """The value at a place. None if it, or anything on the way to it, is missing."""
        return value_at(self.data, *path)

    def error_at(self, *path: str | int) -> Error | None:
        """The first error at or below a place."""
        return next((error for error in self.errors if tuple(error.path or ())[: len(path)] == path), None)


def value_at(value: object, *path: str) -> object:
    for name in path:
        value = value.get(name) if isinstance(value, dict) else None
    return value


def shaped(data: object, shape: type[Shape]) -> Shape:
    try:
        return msgspec.convert(data, shape)
    except msgspec.ValidationError as error:
        raise Blocked(f"GitHub's answer is incomplete ({error})") from None


def pull_field(ref: Ref, selection: str) -> str:
    """The field of a query that selects one pull request."""
    return repo_field(ref.repo, f"pullRequest(number: {ref.number}) {{ {selection} }}")


def repo_field(repo: str, selection: str) -> str:
    owner, name = map(json.dumps, repo.rsplit("/", 1))
    return f"repository(owner: {owner}, name: {name}) {{ {selection} }}"


class Api:
    """The requests of one task. `me` is known after the first query, and each query checks it."""

    def __init__(self, hub: Hub, host: str = "") -> None:
        self.hub, self.host, self.me = hub, host, ""
        # The hub's account is one on its own server.
        is_own_server = host in ("", gh.pinned_host(hub) or gh.PUBLIC_HOST)
        self.account = config.require(hub).identity.gh_account if is_own_server else ""
        self.gaps = Gaps()
        # By the wall clock, so that what was read before the machine slept is not taken as current.
        self.deadline = time.time() + TOTAL_SECONDS

    def request(self, path: str, body: object = None) -> Reply:
        """Make one request through gh. With a body it is a POST."""
        words = ["api", "--include", "--input=-", path] if body else ["api", "--include", path]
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
                raise Blocked(f"gh is not signed in; run: {gh.SIGN_IN}")
            raise Blocked(f"gh got no answer: {processes.complaint(result)}")
        headers = {name.lower(): value for name, value in re.findall(r"(?m)^([\w-]+): ([^\r\n]*)", head)}
        try:
            return Reply(int(status[1]), headers, msgspec.json.decode(text, type=dict[str, object]))
        except msgspec.MsgspecError:
            raise Blocked(f"GitHub answered {status[1]}, with nothing that can be read") from None

    def graphql(self, text: str, tolerates: Callable[[Error], bool] = lambda _: False) -> Answer:
        reply = self.request("graphql", {"query": text})
        envelope = shaped(reply.body, _Envelope)
        # An error comes with status 200 too, and perhaps beside part of the data.
        errors = envelope.errors or []
        tolerated = [error for error in errors if isinstance(error, Error) and tolerates(error)]
        if reply.status != 200 or len(tolerated) < len(errors) or not envelope.data:
            raise Blocked(reply.problem())
        return Answer(envelope.data, tolerated)

    def query(self, fields: str, tolerates: Callable[[Error], bool] = lambda _: False) -> Answer:
        """Ask for these fields, and check the account and its quota."""
        answer = self.graphql(
            f"{{ me: viewer {{ login }} rateLimit {{ remaining resetAt }} {fields} }}", tolerates
        )
        self.me = shaped(answer.at("me", "login"), str).lower()
        if self.account and self.me != self.account.lower():
            raise Blocked(f"gh is signed in as {self.me}, not {self.account}; run: {gh.SIGN_IN}")
        # An Enterprise server may have no limit.
        if (limit := answer.at("rateLimit")) and (quota := shaped(limit, _Quota)).remaining < LOW_QUOTA:
            raise Blocked(f"only {quota.remaining} points of quota are left, until {quota.reset_at}")
        return answer

    def query_parts(self, fields: str) -> Answer:
        """Ask a query whose parts may fail alone."""
        return self.query(fields, lambda error: (error.path or ["me"])[0] not in ("me", "rateLimit"))

"""Asking a forge's REST API. Whatever is not a whole answer is BLOCKED, and nothing is tried twice."""

import contextlib
import itertools
import json
import time
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import TypeVar
from urllib.parse import urlencode, urljoin

import msgspec

from hub_checks.adapters.system import web
from hub_checks.base.errors import HubError

from .gaps import Blocked, NotPosted

REQUEST_SECONDS, TOTAL_SECONDS = 30, 180
MOST_REDIRECTS, MOST_PAGES, AT_ONCE = 3, 200, 8
REDIRECTS = (301, 302, 303, 307, 308)
# The rest of the quota is left for the owner's own use.
LOW_QUOTA = 10

Shape = TypeVar("Shape")
Item = TypeVar("Item")
Query = Mapping[str, str | int]


@dataclass
class Login:
    """A token, the server that it is for, and a file of certificates if that server needs one."""

    token: str = field(repr=False)
    url: str
    ca: str = ""


class Refused(Blocked):
    """An error about one thing, after which others can still be asked about."""

    def __init__(self, why: str, status: int) -> None:
        super().__init__(why)
        self.status = status


class Rest:
    """The requests of one task. The token goes to addresses under `root`, and nowhere else."""

    def __init__(self, title: str, login: Login, path: str, sign_in: str, page_size: Query) -> None:
        self.title, self.root, self.sign_in, self.page_size = title, f"{login.url}/{path}", sign_in, page_size
        if not (login.token.isascii() and login.token.isprintable()):
            raise Blocked(f"the token for {title} is not one line of plain text; {sign_in}")
        self._headers = {"Authorization": f"Bearer {login.token}", "Content-Type": "application/json"}
        self._client = web.Client(self.root, login.ca)
        # By the wall clock, so that what was read before the machine slept is not taken as current.
        self.deadline = time.time() + TOTAL_SECONDS
        self._stopped: Blocked | None = None

    def get(self, path: str, shape: type[Shape], query: Query | None = None) -> Shape:
        return self._shaped(self._read(path, query), shape)

    def find(self, path: str, shape: type[Shape]) -> Shape | None:
        """None for what does not exist, or may not be seen."""
        try:
            return self.get(path, shape)
        except Refused as refusal:
            if refusal.status == 404:
                return None
            raise

    def as_a_stranger(self, url: str, shape: type[Shape]) -> Shape | None:
        """Ask for one of the server's pages, with no token. None unless it gives what is expected."""
        with contextlib.suppress(HubError):
            if (reply := self._client.request(url, {}, REQUEST_SECONDS)).status == 200:
                return self._shaped(reply, shape)
        return None

    def text(self, path: str, only_end: bool = False) -> str:
        return self._read(path, None, only_end).text

    def pages(self, path: str, shape: type[Shape], query: Query | None = None) -> list[Shape]:
        """Every item of a list. Pages are asked for by number: a server's links may name another host."""
        found: list[Shape] = []
        for number in range(1, MOST_PAGES + 1):
            reply = self._read(path, {**(query or {}), **self.page_size, "page": number})
            page = self._page(reply, shape)
            found += page
            has_link = 'rel="next"' in reply.headers.get("Link", "") or reply.headers.get("X-Next-Page")
            total = reply.headers.get("X-Total-Count", "")
            if not (has_link or (page and total.isdecimal() and len(found) < int(total))):
                return found
        raise Refused(f"{self.title} has over {MOST_PAGES} pages of {path}", 200)

    def until_empty(self, path: str, shape: type[Shape]) -> list[Shape]:
        """Every item of a list whose pages do not say whether more follow."""
        found: list[Shape] = []
        for number in range(1, MOST_PAGES + 1):
            if not (page := self._page(self._read(path, {**self.page_size, "page": number}), shape)):
                return found
            found += page
        raise Refused(f"{self.title} has over {MOST_PAGES} pages of {path}", 200)

    def post(self, path: str, body: object, shape: type[Shape], method: str = "POST") -> Shape:
        """After `NotPosted` it is certain that nothing was changed. After `Blocked` it may have been."""
        if self._stopped:
            raise NotPosted(self._stopped.why, may_pass=True)
        try:
            reply = self._send(f"{self.root}/{path}", method, json.dumps(body).encode())
        except web.NotReached as error:
            raise NotPosted(str(error), may_pass=True) from None
        except HubError as error:
            raise Blocked(str(error)) from None
        if 400 <= reply.status < 500:
            raise NotPosted(self._problem(reply), may_pass=reply.status in (401, 403, 408, 429))
        if reply.status >= 300:
            raise Blocked(self._problem(reply))
        return self._shaped(reply, shape)

    def each(self, task: Callable[[Item], Shape], items: Iterable[Item]) -> list[Shape]:
        """Do a task for several items at once."""
        with ThreadPoolExecutor(AT_ONCE) as pool:
            return list(pool.map(task, items))

    def _read(self, path: str, query: Query | None, only_end: bool = False) -> web.Response:
        try:
            reply = self._follow(
                f"{self.root}/{path}{'?' if query else ''}{urlencode(query or {})}", only_end
            )
        except web.TooLong as error:
            raise Refused(str(error), 200) from None
        except HubError as error:
            self._stopped = error if isinstance(error, Blocked) else Blocked(str(error))
            raise self._stopped from None
        if reply.status != 200:
            raise Refused(self._problem(reply), reply.status)
        return reply

    def _follow(self, url: str, only_end: bool) -> web.Response:
        """Raises for what ends the whole task. A renamed repo is followed, within this API."""
        if self._stopped:
            raise self._stopped
        for redirects in itertools.count():
            reply = self._send(url, "GET", None, only_end)
            url = urljoin(url, reply.headers.get("Location", ""))
            if reply.status not in REDIRECTS or redirects == MOST_REDIRECTS:
                break
            if not url.startswith(f"{self.root}/"):
                break
        left = reply.headers.get("RateLimit-Remaining", "")
        if time.time() > self.deadline:
            raise Blocked(f"reading {self.title} took over {TOTAL_SECONDS} s; did the machine sleep?")
        if reply.status in (401, 429, 502, 503, 504):
            raise Blocked(self._problem(reply))
        if left.isdecimal() and int(left) < LOW_QUOTA:
            raise Blocked(f"only {left} requests of {self.title}'s quota are left; try again later")
        return reply

    def _send(self, url: str, method: str, data: bytes | None, only_end: bool = False) -> web.Response:
        return self._client.request(url, self._headers, REQUEST_SECONDS, method, data, only_end)

    def _page(self, reply: web.Response, shape: type[Shape]) -> list[Shape]:
        if reply.text.strip() == "null":  # Go's empty list.
            return []
        return self._shaped(reply, list[shape])  # type: ignore[valid-type]

    def _shaped(self, reply: web.Response, shape: type[Shape]) -> Shape:
        try:
            return msgspec.json.decode("null" if reply.status == 204 else reply.text, type=shape)
        except (msgspec.MsgspecError, RecursionError) as error:
            raise Blocked(f"{self.title}'s answer cannot be read ({error})") from None

    def _problem(self, reply: web.Response) -> str:
        try:
            body = msgspec.json.decode(reply.text, type=dict[str, object])
        except (msgspec.MsgspecError, RecursionError):
            body = {}
        said = body.get("message") or body.get("error_description") or body.get("error") or "no reason given"
        if reply.status in REDIRECTS:
            said = "it points to another address, which does not get the token"
        # A proxy's error may quote the request.
        token = self._headers["Authorization"].removeprefix("Bearer ")
        text = f"{self.title} answered {reply.status}: {str(said).replace(token, '[token]')[:200]}"
        if wait := reply.headers.get("Retry-After"):
            return f"{text}; try again {f'in {wait} s' if wait.isdecimal() else f'after {wait}'}"
        return f"{text}; {self.sign_in}" if reply.status == 401 else text

"""Slack's Web API, as the owner. Anything short of a whole answer is an error."""

import http.client
import logging
import os
import re
import time
from collections.abc import Iterator
from email.utils import mktime_tz, parsedate_tz
from functools import cached_property
from typing import Any
from urllib.parse import urlsplit
from urllib.request import Request

from slack_sdk import WebClient
from slack_sdk.errors import SlackApiError, SlackClientError

from hub_checks.adapters.keyring import secret_store
from hub_checks.adapters.system import tls
from hub_checks.base import config
from hub_checks.base.clock import HOUR
from hub_checks.base.errors import HubError, UnknownError
from hub_checks.base.hub import Hub

from . import desk

TOKEN = secret_store.SLACK_TOKEN
SECONDS = 20
# For all of one run's waits on rate limits.
PATIENCE_SECONDS = 240
PAGE = 200
# A Date header is too coarse to correct less than this.
SKEW_SECONDS = 120
LIMITS = "limits"
# After these, trying again would not help.
GONE = ("thread_not_found", "message_not_found", "channel_not_found", "not_in_channel", "is_archived")
# Nor would sending the same thing to the same place again, after these or a restricted_action.
UNSENDABLE = (
    "cannot_reply_to_message", "msg_too_long", "no_text", "invalid_arguments", "no_permission",
    "access_denied", "ekm_access_denied", "too_many_emoji", "too_many_reactions", "thread_locked",
)  # fmt: skip
SENDING = ("chat.postMessage", "reactions.add")
# Slack's lists of errors are open, so after any other it may still have done what was asked.
CERTAIN = (
    *GONE,
    *UNSENDABLE,
    "not_authed", "invalid_auth", "account_inactive", "token_expired", "token_revoked", "missing_scope",
    "not_allowed_token_type", "accesslimited", "already_reacted",
    "ratelimited", "rate_limited", "org_login_required", "two_factor_setup_required",
)  # fmt: skip
Message = dict[str, Any]


class Refused(UnknownError):
    """Slack has certainly not done it."""

    def __init__(
        self, method: str, code: str, advice: str = "check the token, its scopes and the channel"
    ) -> None:
        super().__init__(f"Slack answered {method} with {code}; {advice}")
        self.code = code
        is_unsendable = code in UNSENDABLE or code.startswith("restricted_action")
        self.is_final = code in GONE or (is_unsendable and method in SENDING)


class NoAnswer(UnknownError):
    pass


class _Client(WebClient):
    def _perform_urllib_http_request_internal(self, url: str, req: Request) -> dict[str, Any]:
        # urllib would otherwise hand the token to wherever a redirect points.
        if token := req.headers.pop("Authorization", None):
            req.add_unredirected_header("Authorization", token)
        return super()._perform_urllib_http_request_internal(url, req)


class Slack:
    def __init__(self, hub: Hub, patience: float = PATIENCE_SECONDS) -> None:
        settings = config.require(hub).slack
        self.hub, self.me, self.patience = hub, settings.user, patience
        is_local = _is_loopback(settings.api_url)
        token = secret_store.get(hub, TOKEN).strip()
        if not re.fullmatch(r"[!-~]+", token):
            raise HubError(f"the secret {TOKEN} is not one word; run: bin/secret --set {TOKEN}")
        # The library's own retry would post again after a lost reply.
        silent = logging.Logger("slack", logging.CRITICAL)
        self.client = _Client(
            token, settings.api_url.rstrip("/") + "/", SECONDS, retry_handlers=[], logger=silent
        )
        if is_local:
            # Such a request is plain HTTP, so a proxy would read the token.
            self.client.proxy = None
            bypassed = os.environ.get("no_proxy") or os.environ.get("NO_PROXY")
            os.environ["no_proxy"] = ",".join(filter(None, [bypassed, urlsplit(settings.api_url).netloc]))
        if urlsplit(settings.api_url).scheme == "https":
            self.client.ssl = tls.system_trust()
        self.ahead = 0.0
        identity = self.call("auth.test")
        if identity.get("user_id") != self.me:
            raise HubError(f"{TOKEN} is not the user token of {self.me}; correct it, or slack.user")
        self.site: str = identity["url"]
        self.is_organization = bool(identity.get("is_enterprise_install"))

    @cached_property
    def workspaces(self) -> list[str]:
        """The `team_id` for each search: an organization's token must name one, and any other needs none."""
        if not self.is_organization:
            return [""]
        if found := [team["id"] for page in self.pages("auth.teams.list", "teams") for team in page]:
            return found
        raise UnknownError("the organization's app is in no workspace; have an admin add it to yours")

    def is_reachable(self) -> bool:
        try:
            self.call("auth.test", patience=0)
        except UnknownError as error:
            return not isinstance(error, NoAnswer)
        return True

    def call(self, method: str, patience: float | None = None, **arguments: str | int) -> dict[str, Any]:
        """A rate limit is waited out while there is patience, and is remembered for the next run."""
        while True:
            if 0 < (wait := desk.read(self.hub, LIMITS).get(method, 0) - time.time()) <= HOUR:
                if wait > min(self.patience, self.patience if patience is None else patience):
                    raise Refused(method, "ratelimited", "the next tick goes on from here")
                self.patience -= wait
                time.sleep(wait)
            try:
                given = {key: value for key, value in arguments.items() if value != ""}
                response = self.client.api_call(method, params=given)
                self.scopes = set(_header(response, "x-oauth-scopes").replace(",", " ").split())
                self._compare_clocks(_header(response, "date"))
                assert isinstance(response.data, dict)
                return response.data
            except SlackApiError as error:
                if getattr(error.response, "status_code", 0) != 429:
                    raise _failure(method, error) from None
                seconds = int(asked) if (asked := _header(error.response, "retry-after")).isdecimal() else 60
                with desk.editing(self.hub, LIMITS) as limits:
                    limits[method] = time.time() + min(max(seconds, 1), HOUR)
            except (OSError, ValueError, http.client.HTTPException, SlackClientError) as error:
                raise NoAnswer(f"no answer from Slack to {method} ({type(error).__name__})") from None

    def now(self) -> float:
        """The time by Slack's clock.

        A cursor from a wrong one would skip messages, or bring old ones again.
        """
        return time.time() + self.ahead

    def _compare_clocks(self, date: str) -> None:
        if parts := parsedate_tz(date):
            ahead = mktime_tz(parts) - time.time()
            self.ahead = ahead if abs(ahead) > SKEW_SECONDS else 0

    def pages(self, method: str, listed: str = "messages", **arguments: Any) -> Iterator[list[Message]]:
        """A page may be short, or empty, and still not be the last."""
        cursors = [""]
        while True:
            data = self.call(method, limit=PAGE, cursor=cursors[-1], **arguments)
            cursor = data.get("response_metadata", {}).get("next_cursor", "")
            if listed not in data or (cursor in cursors if cursor else data.get("has_more")):
                raise UnknownError(f"Slack's answer to {method} is incomplete")
            yield data[listed]
            if not cursor:
                return
            cursors.append(cursor)

    def thread(self, channel: str, ts: str) -> list[Message]:
        """Oldest first. Slack repeats the parent on each page."""
        pages = self.pages("conversations.replies", channel=channel, ts=ts)
        return [each for _, each in sorted({each["ts"]: each for page in pages for each in page}.items())]

    def since(self, channel: str, ts: str) -> list[Message]:
        """The top-level messages after it, oldest first."""
        pages = self.pages("conversations.history", channel=channel, oldest=ts)
        return sorted((each for page in pages for each in page), key=lambda each: each["ts"])

    def link(self, channel: str, ts: str, thread: str) -> str:
        query = f"?thread_ts={thread}" if thread != ts else ""
        return f"{self.site.rstrip('/')}/archives/{channel}/p{ts.replace('.', '')}{query}"


def _header(response: Any, name: str) -> str:
    return next((str(value) for key, value in response.headers.items() if key.lower() == name), "")


def _failure(method: str, error: SlackApiError) -> UnknownError:
    status, data = getattr(error.response, "status_code", 0), getattr(error.response, "data", None)
    code = str(data.get("error")) if isinstance(data, dict) else ""
    if not re.fullmatch(r"[a-z_]{1,60}", code):
        return UnknownError(f"Slack's answer to {method} cannot be read (HTTP {status})")
    if status != 200 or not (code in CERTAIN or code.startswith("restricted_action")):
        return UnknownError(f"Slack answered {method} with {code}")
    return Refused(method, code)


def _is_loopback(url: str) -> bool:
    """Raises for an address that is neither Slack's nor this machine's."""
    if re.fullmatch(r"https://([a-z0-9-]+\.)*slack(-gov)?\.com/api/?", url):
        return False
    if urlsplit(url).hostname == "127.0.0.1" and "@" not in url:
        return True
    raise HubError(f"the token goes only to Slack; take slack.api_url out of {config.FILE}")

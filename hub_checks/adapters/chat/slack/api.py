"""Slack's Web API, as the owner. Anything short of a whole answer is an error."""

import http.client
import logging
import os
import re
import time
from collections.abc import Iterator
from email.utils import mktime_tz, parsedate_tz
from typing import Any, TypeVar
from urllib.parse import urlsplit
from urllib.request import Request

import msgspec
from slack_sdk import WebClient
from slack_sdk.errors import SlackApiError, SlackClientError

from hub_checks.adapters.system import tls
from hub_checks.base import config
from hub_checks.base.clock import HOUR
from hub_checks.base.errors import HubError, UnknownError
from hub_checks.base.hub import Hub
from hub_checks.base.records.comms import RATE_LIMITS

from ..values import Cause, NoAnswer, Refused

TOKEN = "slack-token"
SECONDS = 20
# For all of one run's waits on rate limits.
PATIENCE_SECONDS = 240
PAGE = 200
# A Date header is too coarse to correct less than this.
SKEW_SECONDS = 120
# After these, trying again would not help.
NO_PLACE = ("message_not_found", "channel_not_found", "not_in_channel", "is_archived")
# Nor would sending the same thing to the same place again, after these or a restricted_action.
UNSENDABLE = (
    "cannot_reply_to_message", "msg_too_long", "no_text", "invalid_arguments", "no_permission",
    "access_denied", "ekm_access_denied", "too_many_emoji", "too_many_reactions", "thread_locked",
)  # fmt: skip
SENDING = ("chat.postMessage", "reactions.add")
# Slack's lists of errors are open, so after any other it may still have done what was asked.
CERTAIN = (
    *NO_PLACE, *UNSENDABLE, "thread_not_found",
    "not_authed", "invalid_auth", "account_inactive", "token_expired", "token_revoked", "missing_scope",
    "not_allowed_token_type", "accesslimited", "already_reacted",
    "ratelimited", "rate_limited", "org_login_required", "two_factor_setup_required",
)  # fmt: skip

Shape = TypeVar("Shape")


class _Client(WebClient):
    def _perform_urllib_http_request_internal(self, url: str, req: Request) -> dict[str, Any]:
        # urllib would otherwise hand the token to wherever a redirect points.
        if token := req.headers.pop("Authorization", None):
            req.add_unredirected_header("Authorization", token)
        return super()._perform_urllib_http_request_internal(url, req)


class Api:
    def __init__(self, hub: Hub, token: str, patience: float) -> None:
        settings = config.require(hub).slack
        self.limits, self.patience = RATE_LIMITS.at(hub), patience
        is_local = _is_loopback(settings.api_url)
        if not re.fullmatch(r"[!-~]+", token):
            raise HubError(f"the secret {TOKEN} is not one word", next_step=f"run: bin/secret --set {TOKEN}")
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
        self.scopes: set[str] = set()

    def call(self, method: str, patience: float | None = None, **arguments: str | int) -> dict[str, object]:
        """Call a method. A rate limit is waited out while there is patience, and kept for the next run."""
        while True:
            if 0 < (wait := self.limits.read_or_empty().get(method, 0) - time.time()) <= HOUR:
                if wait > min(self.patience, self.patience if patience is None else patience):
                    raise _refused(method, "ratelimited", "the next tick goes on from here")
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
                with self.limits.edit() as limits:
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

    def pages(self, method: str, listed: str, arguments: dict[str, str]) -> Iterator[list[dict[str, object]]]:
        """The list in the field `listed` of each page. One may be short, or empty, and not be the last."""
        cursors = [""]
        while True:
            data = self.call(method, None, limit=PAGE, cursor=cursors[-1], **arguments)
            cursor = shaped(data.get("response_metadata", {}), _Metadata).next_cursor
            if listed not in data or (cursor in cursors if cursor else data.get("has_more")):
                raise UnknownError(f"Slack's answer to {method} is incomplete")
            yield shaped(data[listed], list[dict[str, object]])
            if not cursor:
                return
            cursors.append(cursor)


class _Metadata(msgspec.Struct):
    next_cursor: str | None = None


def shaped(data: object, shape: type[Shape]) -> Shape:
    try:
        # Not strict, since Slack writes times as text.
        return msgspec.convert(data, shape, strict=False)
    except msgspec.ValidationError as error:
        raise UnknownError(f"Slack's answer is incomplete ({error})") from None


def _header(response: Any, name: str) -> str:
    return next((str(value) for key, value in response.headers.items() if key.lower() == name), "")


def _failure(method: str, error: SlackApiError) -> UnknownError:
    status, data = getattr(error.response, "status_code", 0), getattr(error.response, "data", None)
    code = str(data.get("error")) if isinstance(data, dict) else ""
    if not re.fullmatch(r"[a-z_]{1,60}", code):
        return UnknownError(f"Slack's answer to {method} cannot be read (HTTP {status})")
    if status != 200 or not (code in CERTAIN or code.startswith("restricted_action")):
        return UnknownError(f"Slack answered {method} with {code}")
    return _refused(method, code, "check the token, its scopes and the channel")


def _refused(method: str, code: str, next_step: str) -> Refused:
    if code == "ratelimited":
        cause = Cause.RATE_LIMIT
    elif code == "thread_not_found":
        cause = Cause.NO_THREAD
    elif code in NO_PLACE:
        cause = Cause.NO_PLACE
    elif method in SENDING and (code in UNSENDABLE or code.startswith("restricted_action")):
        cause = Cause.UNSENDABLE
    else:
        cause = Cause.OTHER
    return Refused(f"Slack answered {method} with {code}", next_step, cause, code)


def _is_loopback(url: str) -> bool:
    """Whether an address is this machine's. Raises for one that is not Slack's either."""
    if re.fullmatch(r"https://([a-z0-9-]+\.)*slack(-gov)?\.com/api/?", url):
        return False
    if urlsplit(url).hostname == "127.0.0.1" and "@" not in url:
        return True
    raise HubError("the token goes only to Slack", next_step=f"take slack.api_url out of {config.FILE}")

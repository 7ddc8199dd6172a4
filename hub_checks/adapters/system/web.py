"""Asking a web server for a page, or for its certificate."""

import http.client
import json
import os
import socket
import ssl
import time
import urllib.parse
import urllib.request
from collections.abc import Mapping
from dataclasses import dataclass, field
from email.message import Message
from typing import Any

from hub_checks.base.clock import DAY
from hub_checks.base.errors import HubError

from . import tls

MAX_BODY_BYTES = 10_000_000
SECONDS = 15


class NotReached(HubError):
    """The server got nothing of the request."""


class TooLong(HubError):
    pass


@dataclass
class Response:
    status: int
    seconds: float
    headers: Message = field(repr=False)
    text: str = field(repr=False)

    def json(self) -> Any:
        return json.loads(self.text)


@dataclass
class Certificate:
    expires: float

    @property
    def days_left(self) -> int:
        return int((self.expires - time.time()) // DAY)


def get(
    url: str, headers: Mapping[str, str] | None = None, timeout: float = SECONDS, ca: str = ""
) -> Response:
    """Fetch a page.

    Any status is an answer. A redirect is not followed: it could end at a login page, with our headers.
    """
    return Client(url, ca).request(url, headers or {}, timeout, may_cut=True)


class Client:
    """Makes requests to one server, and follows no redirect."""

    def __init__(self, url: str, ca: str = "") -> None:
        address = urllib.parse.urlsplit(url)
        if address.scheme not in ("http", "https") or not address.hostname or "@" in address.netloc:
            raise HubError("the address must start with http:// or https://, and hold no login")
        self.host, self.opener = address.netloc, urllib.request.OpenerDirector()
        self.opener.add_handler(urllib.request.ProxyHandler())
        # Loading the system's certificates takes longer than most requests.
        is_tls = address.scheme == "https"
        self.opener.add_handler(
            urllib.request.HTTPSHandler(context=_trust(ca)) if is_tls else urllib.request.HTTPHandler()
        )

    def request(
        self,
        url: str,
        headers: Mapping[str, str],
        timeout: float,
        method: str = "GET",
        data: bytes | None = None,
        only_end: bool = False,
        may_cut: bool = False,
    ) -> Response:
        """A body that is too long is an error, unless its end or its beginning will do."""
        request = urllib.request.Request(url, data, {"User-Agent": "agent-hub", **headers}, method=method)
        started, body = time.monotonic(), bytearray()
        try:
            with self.opener.open(request, timeout=timeout) as response:
                while part := response.read1(1 << 16):
                    body += part
                    if time.monotonic() > started + timeout:
                        raise TimeoutError("timed out")
                    if only_end:
                        del body[:-MAX_BODY_BYTES]
                    elif len(body) > MAX_BODY_BYTES:
                        if may_cut:
                            break
                        raise TooLong(f"the answer from {self.host} is over {MAX_BODY_BYTES // 10**6} MB")
                if not part and response.length and not may_cut:
                    raise http.client.IncompleteRead(b"")
                text = body.decode(errors="replace")
                return Response(response.status, time.monotonic() - started, response.headers, text)
        except (OSError, ValueError, http.client.HTTPException) as error:
            raise _no_answer(self.host, error) from None


def certificate(host: str, port: int = 443, timeout: float = SECONDS, ca: str = "") -> Certificate:
    """Read a server's certificate.

    `host` may be a URL. A certificate that has expired, or is not trusted for that name, is an error.
    """
    address = urllib.parse.urlsplit(host if "//" in host else f"//{host}")
    trust = _trust(ca)
    try:
        with (
            socket.create_connection((address.hostname, address.port or port), timeout) as plain,
            trust.wrap_socket(plain, server_hostname=address.hostname) as secured,
        ):
            return Certificate(ssl.cert_time_to_seconds(str((secured.getpeercert() or {})["notAfter"])))
    except OSError as error:
        raise _no_answer(str(address.hostname), error) from None


def _trust(ca: str) -> ssl.SSLContext:
    try:
        return ssl.create_default_context(cafile=os.path.expanduser(ca)) if ca else tls.system_trust()
    except OSError:
        raise HubError(f"{ca} is not a file of certificates in PEM form", next_step="correct ca") from None


def _no_answer(host: str, error: Exception) -> HubError:
    cause = error.reason if isinstance(error, urllib.error.URLError) else error
    if isinstance(cause, ssl.SSLCertVerificationError):
        return NotReached(f"the certificate of {host} is not valid ({cause.verify_message})")
    # Only the system's own words: other messages may quote a header.
    reason = (cause.strerror or str(cause)) if isinstance(cause, OSError) else type(cause).__name__
    kind = NotReached if isinstance(cause, ConnectionRefusedError | socket.gaierror) else HubError
    return kind(f"no answer from {host} ({reason})")

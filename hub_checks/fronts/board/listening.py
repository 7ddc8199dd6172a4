"""Listening on loopback, and leading a browser there."""

import contextlib
import socket
import sys

from hub_checks.base import files, processes
from hub_checks.base.errors import HubError

from .access import HOST, Access


def listen(port: int) -> socket.socket:
    try:
        return socket.create_server((HOST, port))
    except OSError:
        raise HubError(
            f"port {port} is taken or not allowed", next_step="choose another, or leave out --port"
        ) from None


def open_in_browser(access: Access) -> None:
    page = f'<!doctype html><meta http-equiv="refresh" content="0;url={access.url}">'
    files.write_atomic(access.doorway, page, mode=0o600)
    # Without a desktop, the printed address will do.
    with contextlib.suppress(FileNotFoundError):
        processes.detach(["open" if sys.platform == "darwin" else "xdg-open", access.doorway], "/")

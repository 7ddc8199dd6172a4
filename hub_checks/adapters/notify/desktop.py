"""A notification on the macOS or Linux desktop."""

import html
import shutil
import sys

from hub_checks.adapters.system import session_bus
from hub_checks.base import processes
from hub_checks.base.errors import HubError

SECONDS = 5
APPLESCRIPT = "on run argv\ndisplay notification (item 2 of argv) with title (item 1 of argv)\nend run"
UNCONFIRMED = (
    'macOS does not say whether it showed it; if not, run `display notification "Hello"` '
    "once in Script Editor and allow its notifications"
)


class NoDesktop(HubError):
    pass


def show(title: str, text: str) -> bool:
    """Show a notification, and return whether the desktop took it.

    osascript succeeds even when macOS shows nothing.
    """
    environment = session_bus.environment()
    if sys.platform == "darwin":
        argv = ["osascript", "-e", APPLESCRIPT, "--", title, text]
    elif not environment.get(session_bus.ADDRESS):
        raise NoDesktop("there is no desktop session")
    elif not shutil.which("notify-send"):
        raise NoDesktop("notify-send is not installed; it comes with libnotify")
    else:
        # In the body alone, notify-send reads backslash escapes and the desktop reads markup.
        body = html.escape(text, quote=False).replace("\\", "\\\\")
        argv = ["notify-send", "--app-name=Agent Hub", "--", title, body]
    result = processes.run(argv, env=environment, timeout=SECONDS)
    if b"ServiceUnknown" in result.stderr or b"Could not connect" in result.stderr:
        raise NoDesktop("no desktop is showing notifications")
    if result.returncode:
        raise HubError(f"{argv[0]} failed: {processes.complaint(result)}")
    return sys.platform != "darwin"

"""The user's D-Bus session, through which Linux offers the keyring and desktop notifications."""

import os
from urllib.parse import quote

ADDRESS = "DBUS_SESSION_BUS_ADDRESS"


def environment() -> dict[str, str]:
    """This process's environment, with the bus that cron leaves out if the user has one."""
    socket = os.path.join(os.environ.get("XDG_RUNTIME_DIR") or f"/run/user/{os.getuid()}", "bus")
    if os.environ.get(ADDRESS) or not os.path.exists(socket):
        return dict(os.environ)
    return {**os.environ, ADDRESS: f"unix:path={quote(socket)}"}

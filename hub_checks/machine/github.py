"""The gh command, signed in as whoever the environment says."""

import shutil

from ..core import processes
from ..core.errors import HubError, UnknownError

NOT_SIGNED_IN = 4


def is_installed() -> bool:
    return shutil.which("gh") is not None


def account() -> str | None:
    """None when gh has no login."""
    result = processes.run(["gh", "api", "user", "--jq", ".login"], timeout=15)
    if result.returncode == NOT_SIGNED_IN or b"HTTP 401" in result.stderr:
        return None
    if result.returncode:
        raise UnknownError(f"GitHub could not be asked: {processes.complaint(result)}")
    return result.stdout.decode().strip()


def is_ready(pinned_account: str) -> bool:
    """Whether gh can be used. Acting as another account than the hub's is refused."""
    login = account() if is_installed() else None
    if pinned_account and (login or "").lower() != pinned_account.lower():
        raise HubError(f"gh is signed in as {login or 'nobody'}, not {pinned_account}; run: gh auth login")
    return login is not None

"""Why a secret could not be had. Only `NotSet` is an answer; the others mean that it cannot be told."""

from hub_checks.base.errors import HubError, UnknownError

HEADLESS = "or set keyring.command in hub.yml"


class NotSet(HubError):
    pass


class Unavailable(UnknownError):
    pass


class NoSessionBus(Unavailable):
    pass


class NoKeyring(Unavailable):
    pass


class Locked(Unavailable):
    pass


class SwitchedOff(Unavailable):
    pass


class CommandFailed(Unavailable):
    pass


# What the keyring's worker can reply.
PROBLEMS: dict[str, tuple[type[Unavailable], str]] = {
    "no-bus": (
        NoSessionBus,
        f"there is no D-Bus session to reach a keyring through; log in on the desktop, {HEADLESS}",
    ),
    "no-keyring": (
        NoKeyring,
        f"this session has no default keyring; make one in GNOME Keyring, KWallet or KeePassXC, {HEADLESS}",
    ),
    "locked": (Locked, f"the keyring is locked; unlock it, {HEADLESS}"),
    "keychain-locked": (
        Locked,
        "the Keychain is locked, as it is in every ssh session; in this one, run: security unlock-keychain",
    ),
    "timeout": (Locked, f"the keyring gave no answer in time, as when it is locked; unlock it, {HEADLESS}"),
    "switched-off": (
        SwitchedOff,
        "PYTHON_KEYRING_BACKEND or keyringrc.cfg picks the null backend, which keeps nothing; "
        f"remove that choice, {HEADLESS}",
    ),
    "not-kept": (Unavailable, f"the keyring took the value but did not keep it; repair it, {HEADLESS}"),
    "crashed": (Unavailable, f"the keyring failed ({{detail}}); run bin/setup and try again, {HEADLESS}"),
}

"""Reads and writes the macOS Keychain or the Secret Service, and no other backend of the keyring library."""

import contextlib
import ctypes
import json
import signal
import sys
from collections.abc import Callable
from typing import TypedDict

from keyring import core, errors
from keyring.backend import KeyringBackend
from keyring.backends import fail, null

# A keyring cannot list its entries, so one entry holds the others' names. No secret can have this name.
INDEX = ".names"
# errSecAuthFailed, errSecNoDefaultKeychain and errSecInteractionNotAllowed: no dialog can unlock it.
LOCKED_KEYCHAIN = (-25293, -25307, -25308)
SECURITY = "/System/Library/Frameworks/Security.framework/Security"
UNLOCKED = 1  # kSecUnlockStateStatus


class Problem(Exception):
    pass


class Request(TypedDict):
    action: str
    service: str
    arguments: list[str]
    may_ask: bool


def answer(request: Request) -> dict[str, object]:
    try:
        backend = _backend(request["may_ask"])
        return {"result": ACTIONS[request["action"]](backend, request["service"], *request["arguments"])}
    except Problem as problem:
        return {"problem": str(problem)}
    except (errors.KeyringLocked, errors.InitError):
        return {"problem": "keychain-locked" if sys.platform == "darwin" else "locked"}
    except Exception as error:
        if any(code in LOCKED_KEYCHAIN for code in getattr(error.__cause__, "args", ())):
            return {"problem": "keychain-locked"}
        return {"problem": "crashed", "detail": type(error).__name__}


def _backend(may_ask: bool) -> KeyringBackend:
    # The user's choice of backend counts only as an off switch: any other might keep plain text.
    chosen = None
    with contextlib.suppress(Exception):
        chosen = core.load_env() or core.load_config()
    if isinstance(chosen, null.Keyring | fail.Keyring):
        raise Problem("switched-off")
    if sys.platform == "darwin":
        return core.load_keyring("keyring.backends.macOS.Keyring")
    _check_secret_service(may_ask)
    return core.load_keyring("keyring.backends.SecretService.Keyring")


def _check_secret_service(may_ask: bool) -> None:
    import secretstorage

    try:
        bus = secretstorage.dbus_init()
    except (secretstorage.SecretServiceNotAvailableException, OSError, RuntimeError):
        raise Problem("no-bus") from None
    with contextlib.closing(bus):
        if not secretstorage.check_service_availability(bus):
            raise Problem("no-keyring")
        try:
            if not may_ask and secretstorage.Collection(bus).is_locked():
                raise Problem("locked")
        except secretstorage.ItemNotFoundException:
            raise Problem("no-keyring") from None


def _get(backend: KeyringBackend, service: str, name: str) -> str | None:
    value = backend.get_password(service, name)
    if value is None and sys.platform == "darwin" and not _is_keychain_open():
        raise Problem("keychain-locked")  # A Keychain that is out of reach also answers "not found".
    return value


def _is_keychain_open() -> bool:
    status = ctypes.c_uint32()
    failure = ctypes.CDLL(SECURITY).SecKeychainGetStatus(None, ctypes.byref(status))
    return not failure and bool(status.value & UNLOCKED)


def _store(backend: KeyringBackend, service: str, name: str, value: str) -> None:
    # The Keychain's backend deletes the old value first, so a lock must show before that.
    backend.get_password(service, name)
    backend.set_password(service, name, value)
    if backend.get_password(service, name) != value:
        raise Problem("not-kept")
    backend.set_password(service, INDEX, " ".join(sorted(_index(backend, service) | {name})))


def _forget(backend: KeyringBackend, service: str, name: str) -> bool:
    if _get(backend, service, name) is None:
        return False
    backend.delete_password(service, name)
    index = _index(backend, service)
    if index == {name}:
        backend.delete_password(service, INDEX)
    elif name in index:
        backend.set_password(service, INDEX, " ".join(sorted(index - {name})))
    return True


def _names(backend: KeyringBackend, service: str, *declared: str) -> list[str]:
    known = _index(backend, service).union(declared)
    return sorted(name for name in known if _get(backend, service, name))


def _index(backend: KeyringBackend, service: str) -> set[str]:
    return set((_get(backend, service, INDEX) or "").split())


ACTIONS: dict[str, Callable[..., object]] = {"get": _get, "store": _store, "forget": _forget, "names": _names}

if __name__ == "__main__":
    signal.alarm(int(sys.argv[1]))
    print("\n" + json.dumps(answer(json.load(sys.stdin))), end="")

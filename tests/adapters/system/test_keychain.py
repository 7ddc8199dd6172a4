"""keyring's own macOS backend, over a stand-in for a Keychain as an ssh session meets it."""

import ctypes
import sys
from types import SimpleNamespace

import pytest
from keyring.backends import macOS

from hub_checks.adapters.keyring import secret_errors
from hub_checks.adapters.system.workers import system_keyring

INTERACTION_NOT_ALLOWED = -25308


class Keychain:
    class Error(Exception):
        pass

    class NotFound(Error):
        pass

    class KeychainDenied(Error):
        pass

    def __init__(self):
        self.items, self.is_locked = {"api": "old"}, True

    def find_generic_password(self, _keychain, _service, name):
        if name not in self.items:
            raise self.NotFound(-25300)
        if self.is_locked:
            raise self.Error(INTERACTION_NOT_ALLOWED)
        return self.items[name]

    def set_generic_password(self, _keychain, _service, name, value):
        self.items.pop(name, None)
        if self.is_locked:
            raise self.Error(INTERACTION_NOT_ALLOWED)
        self.items[name] = value

    def get_status(self, _keychain, status):
        status._obj.value = 2 if self.is_locked else 7
        return 0


@pytest.fixture
def keychain(monkeypatch):
    keychain = Keychain()
    monkeypatch.setattr(macOS, "api", keychain, raising=False)
    monkeypatch.setattr(system_keyring, "_backend", lambda _: macOS.Keyring())
    monkeypatch.setattr(ctypes, "CDLL", lambda _: SimpleNamespace(SecKeychainGetStatus=keychain.get_status))
    monkeypatch.setattr(sys, "platform", "darwin")
    return keychain


def ask(action, *arguments):
    return system_keyring.answer(
        {"action": action, "service": "hub", "arguments": arguments, "may_ask": True}
    )


@pytest.mark.parametrize(
    "words", [("get", "api"), ("get", "unseen"), ("forget", "unseen"), ("names",), ("store", "api", "new")]
)
def test_a_locked_keychain_is_unknown_and_says_how_to_unlock_it(keychain, words):
    kind, message = secret_errors.PROBLEMS[ask(*words)["problem"]]
    assert kind is secret_errors.Locked
    assert "security unlock-keychain" in message
    assert keychain.items == {"api": "old"}


def test_an_open_keychain_tells_what_is_not_set(keychain):
    keychain.is_locked = False
    assert (ask("get", "unseen"), ask("get", "api")) == ({"result": None}, {"result": "old"})

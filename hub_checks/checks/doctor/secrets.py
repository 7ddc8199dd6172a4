"""The secrets that hub.yml names."""

import pytest

from hub_checks.adapters.keyring import secret_store
from hub_checks.base.hub import Hub
from hub_checks.checks.verdict import for_each


@for_each(secret_store.declared)
@pytest.mark.usefixtures("config")
def test_secret_is_readable(hub: Hub, subject: str) -> None:
    """The secret {} can be read"""
    secret_store.get(hub, subject)

import pytest
from support.shell import script, write

from hub_checks.base.hub import Hub


@pytest.fixture
def opened(hub):
    """The hub as the runtime sees it, with its settings as they are now."""
    return lambda: Hub(str(hub.root))


@pytest.fixture
def vault(hub, tmp_path):
    """Stores a value where the hub's keyring.command finds it."""
    reader = script(tmp_path / "the vault/read", 'exec cat "${0%/*}/$1.txt"')
    hub.configure(keyring__command=f'"{reader}" {{name}}')
    return lambda name, value: write(reader.with_name(f"{name}.txt"), f"{value}\n")

import subprocess

import pytest
from support.tool_client import connect, tools  # noqa: F401


@pytest.fixture
def stranger():
    """The id of a live process that is not above the server."""
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as process:
        yield process.pid

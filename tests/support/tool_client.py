"""A client of the tool server."""

import contextlib
import os

import pytest
from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters, types


class Tools:
    """The SDK's own client, on a server that is a child of this process, as `hub.session` expects."""

    def __init__(self, portal, client):
        self.portal, self.client = portal, client

    def start(self, tool, meta=None, **arguments):
        return self.portal.start_task_soon(lambda: self.client.call_tool(tool, arguments, meta=meta))

    def __call__(self, tool, is_error=False, **arguments):
        result = self.start(tool, **arguments).result(60)
        (content,) = result.content
        assert result.is_error == is_error, content.text
        return content.text

    def refusal(self, tool, **arguments):
        text = self(tool, is_error=True, **arguments)
        assert "\n" not in text
        assert "internal error" not in text
        return text

    def listed(self):
        return self.portal.call(self.client.list_tools).tools


@pytest.fixture
def connect(hub):
    with start_blocking_portal() as portal, contextlib.ExitStack() as stack:

        def start(name="test", mode="auto", **variables):
            server = StdioServerParameters(
                command=str(hub / "bin/hub"), args=["mcp"], env={**os.environ, **variables}, cwd=hub.root
            )
            client = Client(server, mode=mode, client_info=types.Implementation(name=name, version="1"))
            return Tools(portal, stack.enter_context(portal.wrap_async_context_manager(client)))

        yield start


@pytest.fixture
def tools(connect):
    return connect()

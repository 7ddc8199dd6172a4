"""A running board, and requests to it."""

import http.client
import subprocess
from urllib.parse import urlencode, urlsplit

import pytest


class Board:
    def __init__(self, url):
        self.url, self.parts = url, urlsplit(url)
        self.origin = f"http://{self.parts.netloc}"

    def ask(self, path="", form=None, **headers):
        """The status and the text. A path that starts with a slash goes without the token."""
        connection = http.client.HTTPConnection(self.parts.netloc, timeout=30)
        path = path if path.startswith("/") else self.parts.path + path
        connection.request("GET" if form is None else "POST", path, form and urlencode(form), headers)
        self.response = connection.getresponse()
        result = self.response.status, self.response.read().decode()
        connection.close()
        return result


@pytest.fixture
def start_board():
    """With no terminal, as an agent would."""
    started = []

    def start(hub, *variables):
        argv = ["env", *variables, hub / "bin/hub", "board"]
        started.append(subprocess.Popen(argv, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, text=True))
        return Board(started[-1].stdout.readline().strip())

    yield start
    for process in started:
        process.terminate()
        process.communicate()

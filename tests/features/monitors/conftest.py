import json
import textwrap

import pytest
from support.hubs import CI
from support.shell import script, write


class Monitors:
    def __init__(self, hub, notified):
        self.hub, self.notified = hub, notified

    def script(self, name, body, folder=CI):
        return script(self.hub / folder / "monitors.d" / name, body)

    def python(self, name, source, folder=CI):
        return write(self.hub / folder / "monitors.d" / name, textwrap.dedent(source))

    def run(self, *args, code=None, **options):
        """Each monitor's state and detail, by its name inside monitors.d."""
        result = self.hub.run("monitor", "--json", *args, code=code, **options)
        assert not result.stderr
        rows = json.loads(result.stdout)
        return {row["monitor"].partition("monitors.d/")[2]: (row["state"], row["detail"]) for row in rows}

    def entries(self):
        return [line for line in self.hub.journal().split("\n") if line.startswith("monitor ")]

    def notifications(self):
        return self.notified.read_text().splitlines() if self.notified.exists() else []

    def on(self, hub):
        return Monitors(hub, self.notified)


@pytest.fixture
def monitors(hub, on_path, tmp_path, monkeypatch):
    """The desktop is a stand-in here. tests/adapters/system has the real one."""
    notified = tmp_path / "notified"
    for program in ("notify-send", "osascript"):
        script(on_path / program, f'echo $* >> "{notified}"')
    monkeypatch.setenv("DBUS_SESSION_BUS_ADDRESS", f"unix:path={tmp_path}/no-bus")
    return Monitors(hub, notified)

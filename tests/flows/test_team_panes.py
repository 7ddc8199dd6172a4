import shutil

from support.shell import script

from hub_checks.base.hub import Hub
from hub_checks.base.records.teams import Team
from hub_checks.flows.teams import panes


def test_a_pane_opens_although_the_server_ends_just_before(hub, tmux, on_path):
    runtime, real = Hub(str(hub.root)), shutil.which("tmux")
    team = Team("a1b2c3", "", "", "", "", "", "", [], "", 0)
    script(hub / "bin/hub", "exec sleep 30")
    first = panes.open_pane(runtime, team, "first")
    script(on_path / "tmux", f'[ "$4" != has-session ] || set -- -S "$3" kill-server\nexec {real} "$@"')
    second = panes.open_pane(runtime, team, "second")
    running = panes.listing(team)
    panes.kill(team, second)
    assert panes.is_running(running, second)
    assert not panes.is_running(running, first)

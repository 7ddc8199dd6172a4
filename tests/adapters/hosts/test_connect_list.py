import json

from support.hubs import APP


def test_what_is_connected_is_listed(hub, home):
    assert hub.run("connect", "--list").stdout == "Hosts: none\n"
    checkout = hub.add_repo(APP, home / "code")
    hub.run("connect", "--checkout", checkout)
    listed = json.loads(hub.run("connect", "--list", "--json").stdout)
    assert listed == {"hosts": ["claude"], "checkouts": [{"path": str(checkout), "folder": APP}]}
    hub.run("connect", "gemini", "--list", code=2)

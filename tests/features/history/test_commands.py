"""`bin/hub sessions` and the search tool, in a real hub."""

import json

import pytest
from support.hubs import APP
from support.past_sessions import Transcript
from support.shell import wait_for

pytest_plugins = ["support.tool_client"]


@pytest.mark.long
def test_past_sessions_arrive_and_are_listed_shown_and_found(hub, tools, tmp_path):
    def found(*words, **options):
        lines = hub.run("sessions", "search", "--keyword", "--json", *words, **options).stdout.splitlines()
        return [[hit["session"] for hit in json.loads(line)] for line in lines]

    code = hub.add_repo(APP, tmp_path / "code")
    past = Transcript("early", code, days_ago=90).prompt("Why does --retry fail?").append("{torn")
    past.command("make test", "socket timeout", failed=True).answer("The proxy drops idle sockets.")
    assert "1 new, 0 updated, 0 unchanged. Skipped 1 " in hub.run("sessions", "import").stdout
    past.path.unlink()

    assert found("--retry", "-n", "1") == [["early"]]
    assert found("--stdin", stdin='idle socket\n"(* OR\n\n') == [["early"], [], []]
    assert "3 failed command: make test\n4 error: socket timeout" in hub.run("sessions", "show", "ea").stdout
    assert "no past session" in hub.run("sessions", "show", "../x", code=1).stderr
    assert "YYYY-MM-DD" in hub.run("sessions", "list", "--since", "someday", code=2).stderr
    assert "The proxy drops idle sockets." in tools("search", query="proxy")

    Transcript("no-hooks", code).prompt("Rotate the certificate")
    session = hub.session(APP, "hooked")
    session.start(transcript_path=str(Transcript("hooked", code).prompt("Renew the certificate").path))
    listed = json.loads(hub.run("sessions", "list", "--folder", "app", "--json").stdout)
    assert [row["session"] for row in listed] == ["no-hooks", "early"]
    Transcript("overnight", code).prompt("Prune the images")
    hub.run("schedule", "run", "sync", code=None)
    assert found("prune") == [["overnight"]]
    Transcript("later", code).prompt("Pin the certificate")
    session.end()
    wait_for(lambda: sorted(found("certificate")[0]) == ["hooked", "later", "no-hooks"])

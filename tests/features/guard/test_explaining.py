import json

from support.secrets import token
from support.shell import write

from hub_checks.flows import explaining


def test_a_verdict_is_explained_and_nothing_is_run_or_queued(hub, checkout):
    line = f"touch ran && ssh box 'psql -c \"DROP TABLE a\"' && sudo env A={token()} true $KEY"
    shown = hub.run("guard", "--away", "--", line, code=1, env={"KEY": "hunter2"})
    assert shown.stdout.startswith("Ask, by the rule ")
    assert '\nask           psql -c "DROP TABLE a"\n' in shown.stdout
    assert '^ query: psql is given "drop table a"' in shown.stdout
    assert token() not in shown.stdout
    assert "hunter2" not in shown.stdout
    assert not (hub.root / "ran").exists()
    assert json.loads(hub.run("approvals", "--json").stdout) == []

    passed = json.loads(
        hub.run("guard", "--json", "kubectl", "delete", "ns", "a", "--dry-run", "--json").stdout
    )
    assert (passed["verdict"], passed["parts"][0]["program"]) == ("pass", "kubectl")
    edit = hub.run("guard", "--main", "--edit", checkout / "a.py", code=1)
    assert edit.stdout.startswith('Deny, by the rule "write": the main session does not change client code')
    assert "give either" in hub.run("guard", code=2).stderr


def test_a_loss_that_a_checkpoint_would_not_cover_is_foreseen(situation, world):
    tidy = world / "code/tidy"
    situation.cwd = situation.started_in = str(tidy)
    write(tidy / ".git/info/exclude", "data\n")
    write(tidy / "data/small.csv", "1")
    write(tidy / "data/big.csv", "1" * 3_000_000)
    assert explaining.of_command(situation, "rm data/small.csv")["verdict"] == "pass"
    for text in ("ls; rm data/big.csv", "ls; rm -r data"):
        found = explaining.of_command(situation, text)
        assert (found["verdict"], found["rule"]) == ("deny", "unprotected")
        assert [part["verdict"] for part in found["parts"]] == ["pass", "deny"]


def test_reads_and_edits_are_explained(situation, tmp_path):
    write(tmp_path / ".env", f"API_TOKEN={token()}\n")
    assert explaining.of_read(situation, str(tmp_path / ".env"))["rule"] == "credentials"
    assert explaining.of_read(situation, "src/app.py")["verdict"] == "pass"
    assert explaining.of_edit(situation, situation.hub.path("ACCESS.md"))["verdict"] == "pass"
    assert explaining.of_edit(situation, situation.hub.path("ledger/one.tsv"))["verdict"] == "always deny"


def test_a_hubs_rule_and_a_limit_are_named(situation):
    situation.allow = ["terraform destroy"]
    assert explaining.of_command(situation, "terraform destroy")["parts"][0]["rule"] == "hub.yml"
    assert explaining.of_command(situation, "echo a " * 30_000)["rule"] == "limit"

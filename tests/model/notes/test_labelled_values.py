"""A value is judged together with the fields that label it."""

import pytest
from support.hubs import APP, CI
from support.shell import every_object

VALUE = "Xk9#" + "mQ2vLp7w!Rt4"


@pytest.mark.long
@pytest.mark.parametrize(
    "commands",
    [
        [
            ["remember", CI, "db-password", VALUE],
            ["remember", CI, "db", VALUE, "--description", "The database password"],
            ["remember", CI, "staging", "The database password", "--description", VALUE],
            ["remember", "hub", "root-password", f"For staging:\n\n{VALUE}", "--description", "Staging"],
        ],
        [["state", APP, "DB password", "--add", VALUE]],
        [["new", "ops/db-password"], ["journal", "ops/db-password", VALUE]],
    ],
    ids=["memory", "state", "journal"],
)
def test_the_value_is_masked_and_the_note_is_sent(hub, remote, commands):
    (hub / APP / "STATE.md").write_text("## DB password\n- Kept in the vault.\n")
    for command in commands:
        said = hub.run(*command).stdout
        assert command[0] == "new" or "Masked 1 secret" in said
    hub.sync()
    assert "[masked: " in every_object(remote)
    assert VALUE not in every_object(remote) + hub.context("--all")


@pytest.mark.long
def test_orders_and_goals(hub, remote, tmp_path):
    hub.add_repo(APP, tmp_path / "code")
    title = "Set the database password"
    terms = ["--title", title, "--why", VALUE, "--bounds", VALUE, "--check", "true"]
    order = hub.run("order", "new", APP, *terms).stdout.split()[0]
    hub.run("order", "drop", order, "--why", VALUE)
    goal = hub.run("goal", "new", APP, title, "--note", VALUE).stdout.split()[0]
    hub.run("goal", "move", goal, "active", "--note", VALUE)
    hub.sync()
    assert f"# {title}" in every_object(remote)
    assert VALUE not in every_object(remote)


def test_where_a_password_is_kept_is_no_secret(hub):
    fact = "Kept in Vault at secret/ops/db, and rotated every 90 days."
    assert "Masked" not in hub.run("remember", CI, "db-password", fact).stdout
    assert fact in hub.context(CI)

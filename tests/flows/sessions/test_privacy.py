import pytest
from support.hubs import APP, CI
from support.shell import commit, replace, write


def fill(hub):
    hub.set_state(CI, waiting=["Robin: hush state"], broken=["hush alarm"])
    hub.run("journal", CI, "hush entry")
    write(hub / CI / "memory/fact.md", "hush memory")


@pytest.mark.long(but_first=True)
@pytest.mark.parametrize("name", [CI, "ci-cd", f"{CI}/"])
def test_a_private_folder_is_left_out_of_other_folders_sessions(hub, name):
    hub.configure(private=[name])
    other, own, main = hub.session(APP, "other"), hub.session(CI, "own"), hub.session(None, "main")
    for session in (other, own, main):
        session.start()
    fill(hub)
    shown = [
        other.prompt(),
        other.start(),
        other.hook("SubagentStart", agent_type="ops-ci-cd"),
        other.run("context", "--all", "--json").stdout,
        other.run("context", CI, code=1).stdout,
    ]
    assert not [text for text in shown if "hush" in text or CI in text]
    for session in (own, main):
        assert session.prompt().count("hush") == 4
        assert "hush state" in session.start()


def test_while_the_config_is_broken_no_other_folder_is_shown(hub):
    fill(hub)
    assert "hush" in hub.session(APP).start()
    replace(hub / "hub.yml", "private: []", f"private: [{CI}")
    assert "hush" not in hub.session(APP).start()


def test_a_misspelt_private_folder_fails_the_doctor(hub):
    hub.configure(private=["ops/cicd"])
    assert hub.doctor()["private_folder_exists[ops/cicd]"]["status"] == "failed"


def test_entries_with_a_remark_or_a_former_name_stay_filtered(hub):
    hub.configure(private=[CI])
    other = hub.session(APP)
    other.start()
    write(
        hub / "journal/2999-01-01.md", f"## 09:00 UTC · {CI} (Robin)\nhush\n## 09:01 UTC · ops/former\nhush\n"
    )
    assert "hush" not in other.prompt() + other.run("context").stdout
    assert "hush" in hub.context(CI)


def test_commits_in_a_shared_checkout_go_to_the_private_folder(hub, tmp_path):
    checkout = hub.add_repo(APP, tmp_path / "infra")
    hub.set_repos(CI, ("acme/infra", checkout))
    hub.configure(private=[CI])
    other, own = hub.session(APP, "other"), hub.session(CI, "own")
    other.start(), own.start()
    commit(checkout, "hush")
    assert other.stop() == {}
    other.end(), own.end()
    assert "hush" not in other.run("context").stdout
    assert "hush" in hub.context(CI)

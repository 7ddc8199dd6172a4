"""A remote that anyone can read gets nothing, whatever the forge and the user's settings."""

import pytest
from support import forge as forges
from support.hubs import APP
from support.shell import every_object, git, new_repo, script, write


@pytest.fixture
def forge(hub, remote, home):
    with forges.serving(home / "forge") as server:
        hub.set_state(APP, open=["the zebra plan"])
        yield server


def verdict(hub):
    return hub.doctor("-k", "public")["remote_is_not_public"]


def sign_in(hub, forge, home, way):
    url = f"http://{forge.address}/robin/hub.git"
    name, password = forges.LOGIN.split(":")
    with_login = url.replace("//", f"//{forges.LOGIN}@")
    hub.git("remote", "set-url", "origin", with_login if way == "url" else url)
    if way == "netrc":
        write(home / ".netrc", f"machine 127.0.0.1 login {name} password {password}\n")
    settings = {
        "helper": ("credential.helper", f"!printf 'username={name}\\npassword={password}\\n' #"),
        "header": ("http.extraHeader", f"Authorization: {forges.AUTHORIZATION}"),
        "insteadOf": (f"url.{with_login}.insteadOf", url),
    }
    if way in settings:
        hub.git("config", "--global", *settings[way])


@pytest.mark.long(but_first=True)
@pytest.mark.parametrize("way", ["url", "netrc", "helper", "header", "insteadOf"])
def test_the_users_login_has_no_say_in_it(hub, forge, remote, home, way):
    sign_in(hub, forge, home, way)
    forge.anonymous_status = None
    assert "is a public repo" in hub.sync("refused", 1)
    assert "the zebra plan" not in every_object(remote)
    forge.anonymous_status = 401
    assert "could not tell" not in hub.sync()
    # Sync has just asked, so its push's gate does not.
    assert way != "header" or len(forge.strangers) == 1


@pytest.mark.long
def test_no_route_reaches_a_remote_that_has_become_public(hub, forge, remote, home, start, order):
    sign_in(hub, forge, home, "header")
    here = start(hub, APP, "here")
    hub.sync()
    hub.run("exchange")
    assert verdict(hub)["status"] == "passed"
    forge.anonymous_status, before = None, every_object(remote)
    here.run("send", "main", "the zebra plan")
    assert "is a public repo" in hub.run("exchange", code=1).stderr
    here.run("claim", hub / "README.md", code=1)
    here.run("order", "take", order, code=1)
    hub.git("commit", "--allow-empty", "-m", "By hand")
    hub.git("push", code=1)
    assert verdict(hub)["status"] == "failed"
    # A server that is too busy to answer has not made it private.
    forge.anonymous_status = 503
    hub.sync("refused", 1)
    assert every_object(remote) == before


@pytest.mark.long(but_first=True)
@pytest.mark.parametrize(
    "url", ["git@forge.test:robin/hub.git", "ssh://git@forge.test:2222/robin/hub.git", "work:old/hub.git"]
)
def test_an_ssh_remote_is_asked_at_its_web_address(hub, forge, remote, tmp_path, url):
    lines = [
        'case " $* " in *" -G "*) echo hostname forge.test; exit ;; esac',
        f'for last; do :; done; exec "${{last%% *}}" "{remote}"',
    ]
    hub.git("config", "core.sshCommand", script(tmp_path / "ssh", "\n".join(lines)))
    hub.git("config", "http.proxy", f"http://{forge.address}")
    hub.git("remote", "set-url", "origin", url)
    forge.anonymous_status = None
    assert "is a public repo" in hub.sync("refused", 1)
    forge.anonymous_status = 401
    hub.sync()


@pytest.mark.long
@pytest.mark.parametrize("status", [200, 403])
def test_no_answer_is_shown_as_unknown(hub, forge, home, status):
    sign_in(hub, forge, home, "header")
    forge.anonymous_status = status
    assert "could not tell whether origin is public" in hub.sync()
    assert (verdict(hub)["status"], "could not tell" in verdict(hub)["detail"]) == ("warned", True)


@pytest.mark.long
def test_a_first_push_by_hand_may_ask_for_the_login(hub, forge, home, tmp_path):
    name, password = forges.LOGIN.split(":")
    ask = script(tmp_path / "ask", f"case $1 in User*) echo {name} ;; *) echo {password} ;; esac")
    git(home, "init", "--bare", home / "forge/robin/new.git")
    # The server reads no chunked upload.
    hub.git("config", "http.postBuffer", "50m")
    hub.git("push", f"http://{forge.address}/robin/new.git", "main", env={"GIT_ASKPASS": ask})
    new_repo(home / "forge/robin/code")
    hub.git("push", f"http://{forge.address}/robin/code", "main:hub", env={"GIT_ASKPASS": ask}, code=1)
    assert git(home / "forge/robin/code", "branch", "--list", "hub") == ""


@pytest.mark.parametrize("variable", ["CLICOLOR_FORCE", "GH_FORCE_TTY", "GH_HOST"])
def test_ghs_variables_do_not_turn_the_check_off(hub, remote, on_path, variable):
    lines = [
        '[ "${GH_HOST:-github.com}" = github.com ] || exit 1',
        '[ -n "$CLICOLOR_FORCE$GH_FORCE_TTY" ] && exec printf \'{\\033[1m"isPrivate"\\033[m: false}\'',
        """echo '{"isPrivate":false}'""",
    ]
    script(on_path / "gh", "\n".join(lines))
    hub.set_state(APP, open=["the zebra plan"])
    assert "public" in hub.sync("refused", 1, env={variable: "1"})


def test_one_servers_answer_does_not_count_for_another(hub, forge, home):
    sign_in(hub, forge, home, "header")
    with forges.serving(home / "forge") as mirror:
        mirror.anonymous_status = 403
        address = mirror.address.replace("127.0.0.1", "localhost")
        hub.git("config", "remote.origin.pushurl", f"http://{address}/robin/hub.git")
        assert "could not tell" in hub.sync()


@pytest.mark.long
def test_a_sync_with_nothing_to_push_does_not_ask(hub, forge, home):
    sign_in(hub, forge, home, "header")
    hub.sync()
    forge.strangers.clear()
    hub.sync(None)
    assert forge.strangers == []
    hub.set_state(APP, open=["news"])
    hub.sync()
    assert forge.strangers

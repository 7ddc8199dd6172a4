"""A hub's libraries install from wheels on ordinary machines, and it works without the optional ones."""

import json
import sys

import pytest
from support.hubs import APP
from support.shell import PROJECT, run, script, write

pytestmark = pytest.mark.slow

PINS = PROJECT / "template/.hub/requirements.txt"
OPTIONAL = ".hub/requirements-optional.txt"
MACS = ["x86_64-apple-darwin", "aarch64-apple-darwin"]
LINUXES = ["x86_64-manylinux_2_28", "aarch64-manylinux_2_28"]


def dry_run(requirements, platform, python, target):
    options = [f"--python-platform={platform}", f"--python-version={python}", f"--target={target}"]
    command = [sys.executable, "-m", "uv", "pip", "install", "--dry-run", "--only-binary=:all:", *options]
    return run(*command, *requirements, env={"MACOSX_DEPLOYMENT_TARGET": "13.0"}).stderr


@pytest.mark.parametrize("python", ["3.11", "3.12", "3.13", "3.14", "3.15"])
@pytest.mark.parametrize("platform", MACS + LINUXES)
def test_every_pin_has_a_wheel(platform, python, tmp_path):
    assert "+ mcp==" in dry_run(["--no-deps", "-r", PINS], platform, python, tmp_path)


@pytest.mark.parametrize("platform", MACS + LINUXES)
def test_every_optional_library_has_a_wheel_for_python_3_13(platform, tmp_path):
    plan = dry_run(["--no-deps", "-r", PROJECT / "template" / OPTIONAL], platform, "3.13", tmp_path)
    assert "Would install 3 packages" in plan


@pytest.mark.long
def test_a_hub_gives_the_same_answers_without_the_optional_libraries(hub):
    def answers():
        for index in (hub / ".local").glob("brain.db*"):
            index.unlink()
        found = [json.loads(hub.run("brain", "search", "--json", words).stdout) for words in queries]
        return found, hub.run("scan", "--json", large, code=1).stdout

    def has(module):
        return not run(hub / ".local/venv/bin/python", "-c", f"import {module}", code=None).returncode

    queries = ["rotating certificate", "ошибки сервера"]
    write(hub / APP / "memory/tls.md", "The certificates rotated generously.\n")
    write(hub / APP / "memory/errors.md", "Серверы возвращают ошибку.\n")
    leak = "curl -u deploy:" + "Zq7".join(["x9", "Lm", "4Tw"]) + " https://ci.acme.test\n"
    large = write(hub.root.parent / "large.txt", ("The token is in the keychain.\n" * 10_000 + leak) * 3)
    if not (has("re2") and has("Stemmer")):
        pytest.skip("this Python has no optional libraries to compare with")
    with_all = answers()
    assert all(with_all[0])

    (hub / ".local/venv").unlink()
    wanted = (hub / OPTIONAL).read_text()
    # No wheel of it was ever published, as on a machine that is too old for a library.
    write(hub / OPTIONAL, "pystemmer==1.3.0\nsix==1.16.0\n")
    assert "without pystemmer" in hub.run("setup").stderr
    assert [has(module) for module in ("re2", "Stemmer", "onnxruntime", "six")] == [False, False, False, True]
    assert answers() == with_all

    write(hub / OPTIONAL, wanted)
    hub.run("setup")
    assert has("Stemmer")


@pytest.mark.long
@pytest.mark.parametrize("damage", ["is gone", "is another version", "does not start"])
def test_setup_mends_a_venv_whose_python(hub, damage):
    venv = hub / ".local/venv"
    venv.unlink()
    hub.run("setup")
    if damage == "is another version":
        next(venv.glob("lib/python3*")).rename(venv / "lib/python3.10")
    else:
        (venv / "bin/python").unlink()
        (venv / "bin/python").symlink_to(hub.root.parent / "python")
    if damage == "does not start":
        script(hub.root.parent / "python", "exit 134")
    else:
        assert "bin/setup" in hub.run("status", code=1).stderr
    hub.run("setup")
    hub.run("new", "ops/added")

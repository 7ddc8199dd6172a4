import base64
import json
import shlex
import signal
import subprocess
import sys
import time
from urllib.parse import quote

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.secrets import token
from support.shell import run, wait_for, write
from support.terminal import type_at_terminal

from hub_checks.adapters.keyring.masker import Masker

VALUE, MASK = token(), "[masked: api]"


@pytest.fixture
def giving(hub, vault):
    vault("api", VALUE)
    return [hub / "bin/secret", "run", "api=TOKEN", "--"]


def masked(values, *chunks):
    masker = Masker(values)
    return b"".join([*map(masker.feed, chunks), masker.finish()])


@given(st.lists(st.text("ab", min_size=1, max_size=5), min_size=1, max_size=3), st.lists(st.text("abx")))
def test_chunk_borders_change_nothing(secrets, texts):
    values, chunks = dict(zip("123", secrets, strict=False)), [text.encode() for text in texts]
    result = masked(values, *chunks)
    assert result == masked(values, b"".join(chunks))
    assert not any(value.encode() in result.replace(b"masked", b"") for value in secrets)


def test_common_encodings_are_masked_and_other_text_is_not_held_back():
    value = f'{VALUE} "é"/\nsecond-line-of-it'
    basic = [base64.b64encode(f"{user}:{value}".encode()).decode() for user in ("a", "ab", "abc")]
    for form in (json.dumps(value), quote(value, safe=""), value.replace("\n", "\r\n"), *basic):
        assert len(masked({"api": value}, form.encode()).replace(MASK.encode(), b"")) <= 10
    assert Masker({"api": VALUE}).feed(b"Continue? ") == b"Continue? "


def test_the_command_gets_values_input_and_arguments_and_its_output_is_masked(giving, vault):
    vault("other", token(1))
    halves = 'printf %.9s "$TOKEN"; sleep 0.2; echo "${TOKEN#?????????}"'
    line = f'{halves}; echo "$B" >&2; echo "${{#TOKEN}} $0 $1"; cat; exit 7'
    result = run(*giving[:-1], "other=B", "--", "sh", "-c", line, "--help", "--", stdin="\udcff", code=7)
    assert (result.stdout, result.stderr) == (f"{MASK}\n40 --help --\n\udcff", "[masked: other]\n")


def test_nothing_runs_without_its_secret(giving, tmp_path):
    run(*giving[:-1], "gone=B", "--", "touch", tmp_path / "ran", code=3)
    assert not (tmp_path / "ran").exists()
    assert "cannot run" in run(*giving, "no-such-program", code=1).stderr


@pytest.mark.parametrize(("trap", "code"), [("", -signal.SIGTERM), ("trap 'exit 9' TERM;", 9)])
def test_a_signal_reaches_the_command(giving, trap, code):
    argv = [*giving, "sh", "-c", f"{trap} echo ready; while :; do sleep 0.1; done"]
    with subprocess.Popen(argv, stdout=subprocess.PIPE) as process:
        assert process.stdout.readline() == b"ready\n"
        process.terminate()
        assert process.wait(10) == code


def test_neither_a_gone_reader_nor_a_background_child_keeps_it_waiting(giving):
    assert run("sh", "-c", '"$@" | head -1', "sh", *giving, "yes", timeout=20).stdout == "y\n"
    started = time.monotonic()
    assert run(*giving, "sh", "-c", "sleep 6 & echo done").stdout == "done\n"
    assert time.monotonic() - started < 5


def test_only_a_persons_terminal_is_left_unmasked(hub, giving, tmux):
    command = [*giving, "printenv", "TOKEN"]
    assert type_at_terminal(tmux, hub.root, command) == f"{VALUE}\nexit 0"
    assert type_at_terminal(tmux, hub.root, ["env", "CLAUDECODE=1", *command]) == f"{MASK}\nexit 0"


def test_ctrl_c_reaches_the_command_once(giving, tmux):
    code = "import signal as s, time; s.signal(2, lambda *_: print('stop')); print('ready'); time.sleep(1.5)"
    command = shlex.join(map(str, [*giving, sys.executable, "-c", f"{code}; print('end'); input()"]))
    run("tmux", "new-session", "-d", f"exec {command}")
    wait_for(lambda: "ready" in tmux("capture-pane", "-p"))
    tmux("send-keys", "C-c")
    wait_for(lambda: "end" in tmux("capture-pane", "-p"))
    assert tmux("capture-pane", "-p").count("stop") == 1


@pytest.mark.parametrize("collector", ["file", "socket", "pipe"])
def test_an_agent_cannot_print_a_value_by_accident(hub, giving, tmp_path, collector):
    if collector == "pipe" and sys.platform != "linux":
        pytest.skip("only Linux shows who holds a pipe")
    client = write(
        tmp_path / "codex",
        """import os, socket, subprocess, sys
ends = {"pipe": os.pipe, "socket": lambda: [end.detach() for end in socket.socketpair()],
        "file": lambda: [os.open("out", os.O_RDWR | os.O_CREAT) for _ in "rw"]}
reader, writer = ends[sys.argv[1]]()
subprocess.run(["sh", "-c", *sys.argv[2:]], stdout=writer, stderr=writer)
print(os.read(reader, 9999).decode())
""",
    )
    line = '"$0" api; "$0" api 2>/dev/null; value=$("$0" api); echo "length ${#value}"'
    transcript = run(sys.executable, client, collector, line, hub / "bin/secret", cwd=tmp_path).stdout
    assert VALUE not in transcript
    assert "bin/secret run api=VAR -- CMD\nlength 40" in transcript

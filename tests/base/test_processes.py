import os
import signal
import time

import psutil
import pytest

from hub_checks.base import processes
from hub_checks.base.errors import HubError, UnknownError


@pytest.fixture(params=["posix_spawn", "subprocess"])
def shell(request, monkeypatch):
    """Runs a line of shell in each of the two ways in which a program is started."""

    def unsupported(*_, **__):
        raise NotImplementedError

    if request.param == "subprocess":
        monkeypatch.setattr(os, "posix_spawnp", unsupported)
    return lambda line, **options: processes.run(["sh", "-c", line], **options)


def test_input_and_both_outputs_may_be_larger_than_a_pipe(shell):
    data = os.urandom(1_000_000)
    result = shell("head -c 200000 /dev/zero >&2; cat; exit 3", stdin=data)
    assert result == processes.Finished(3, data, bytes(200_000))


def test_a_program_need_not_read_its_input(shell):
    assert shell("echo done", stdin=bytes(1_000_000)).stdout == b"done\n"


def test_a_program_has_its_own_session_the_usual_signals_and_no_file_of_ours(shell):
    reading, writing = os.pipe()
    os.set_inheritable(writing, True)
    result = shell(f"test -e /dev/fd/{writing} && echo leaked; kill -0 -$$ && echo leader; kill -PIPE $$")
    os.close(reading)
    os.close(writing)
    assert (result.returncode, result.stdout) == (-signal.SIGPIPE, b"leader\n")


@pytest.mark.parametrize("start", ["", "exec >&- 2>&-;"])
def test_the_time_limit_ends_the_whole_group(shell, tmp_path, start):
    with pytest.raises(UnknownError, match=r"sh gave no answer in 0\.5 s"):
        shell(f"{start} sleep 60 & echo $! >{tmp_path}/pid; wait", timeout=0.5)
    time.sleep(0.1)
    pid = int((tmp_path / "pid").read_text())
    assert not psutil.pid_exists(pid) or psutil.Process(pid).status() == psutil.STATUS_ZOMBIE


def test_the_folder_and_the_path_are_those_given(tmp_path):
    (tmp_path / "true").write_text("#!/bin/sh\necho mine\n")
    (tmp_path / "true").chmod(0o755)
    assert processes.run(["true"], env={"PATH": str(tmp_path)}).stdout == b"mine\n"
    assert processes.run(["ls"], cwd=str(tmp_path)).stdout.split().count(b"true") == 1


def test_a_missing_program_is_named_and_leaves_no_file_open():
    before = os.listdir("/dev/fd")
    with pytest.raises(HubError, match="cannot run no-such-program: No such file"):
        processes.run(["no-such-program"])
    assert os.listdir("/dev/fd") == before


@pytest.mark.skipif(not os.path.exists("/proc/self"), reason="elsewhere launchd collects every orphan")
def test_a_killed_process_is_dead_before_it_is_collected():
    pid = os.posix_spawnp("sleep", ["sleep", "30"], os.environ)
    assert processes.is_alive(pid)
    os.kill(pid, signal.SIGKILL)
    os.waitid(os.P_PID, pid, os.WEXITED | os.WNOWAIT)
    assert not processes.is_alive(pid)
    os.waitpid(pid, 0)

"""`bin/secret NAME` under a client whose pipes /proc does not show, as on macOS or in a sandbox."""

import shutil
import sys

import pytest
from support.secrets import token
from support.shell import PROJECT, run, script, write

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the stand-ins read /proc")

VALUE = token()
# Like Codex, it collects the two outputs in two pipes.
CLIENT = """import subprocess, sys
result = subprocess.run(sys.argv[1:], capture_output=True, text=True)
print(result.stdout, result.stderr)
"""
WITHOUT_PROC = f"""import os, sys
sys.path.insert(0, {str(PROJECT)!r})
from hub_checks.adapters.keyring import audience
listdir = os.listdir
os.listdir = lambda path: listdir("/absent" if str(path).endswith("/fd") else path)
print("refused" if audience.reaches_agent(1) else "printed")
"""
# Prints pipes as macOS's lsof does: an end's own address as its device, and the other end's as its name.
LSOF = """import os, sys
for pid in sys.argv[-1].split(","):
    print(f"p{pid}\\nfcwd\\nn/")
    for name in os.listdir(f"/proc/{pid}/fd") if os.path.exists(f"/proc/{pid}") else ():
        link = f"/proc/{pid}/fd/{name}"
        if os.path.exists(link) and os.readlink(link).startswith("pipe:"):
            end = os.stat(link).st_ino * 2 + bool(os.lstat(link).st_mode & 0o400)
            print(f"f{name}\\nd{end:#x}\\nn->{end ^ 1:#x}")
"""
USES = '"$@"; echo "$("$@")"; "$@" | sed "s/^/piped /"'


@pytest.fixture
def client(tmp_path):
    return [sys.executable, write(tmp_path / "codex", CLIENT)]


@pytest.mark.parametrize(
    ("lsof", "verdicts"),
    [(LSOF, "refused printed piped printed"), ("raise SystemExit(1)", "refused refused piped refused")],
    ids=["lsof tells", "nothing tells"],
)
def test_without_proc_only_a_pipe_known_to_be_safe_is_printed_to(client, on_path, tmp_path, lsof, verdicts):
    script(on_path / "lsof", f'exec "{sys.executable}" "{write(tmp_path / "lsof.py", lsof)}" "$@"')
    asking = [sys.executable, write(tmp_path / "asking.py", WITHOUT_PROC)]
    assert run(*client, "sh", write(tmp_path / "uses", USES), *asking).stdout.split() == verdicts.split()


def test_in_a_sandbox_that_hides_the_client_its_pipe_gets_no_value(hub, vault, client):
    sandbox = ["unshare", "--map-root-user", "--pid", "--fork", "--mount-proc"]
    if not shutil.which("unshare") or run(*sandbox, "true", code=None).returncode:
        pytest.skip("this machine allows no process namespace")
    vault("api", VALUE)
    line = '"$0" api; value=$("$0" api); echo "length ${#value}"; "$0" api | wc -c'
    command = [*client, *sandbox, "sh", "-c", line, hub / "bin/secret"]
    transcript = run(*command, env={"CODEX_SANDBOX": "1"}).stdout
    assert VALUE not in transcript
    assert transcript.startswith("length 40\n41\n")
    assert "bin/secret run api=VAR -- CMD" in transcript

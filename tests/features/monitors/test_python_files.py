import contextlib
import ssl
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from support.hubs import APP
from support.keyring import require
from support.shell import age_file, run, write


class Site(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(int(self.path[1:]))
        self.send_header("Location", "/200")
        self.end_headers()
        self.wfile.write(f'{{"who": "{self.headers["X-Who"]}"}}'.encode())

    def log_message(self, *_):
        pass


@contextlib.contextmanager
def serving(certificate=None):
    with ThreadingHTTPServer(("127.0.0.1", 0), Site) as server:
        if certificate:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(certificate, certificate.with_suffix(".key"))
            server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        yield server.server_port
        server.shutdown()


def details(found):
    return {name.rpartition("::")[2]: f"{state} {detail}" for name, (state, detail) in found.items()}


def test_http_and_certificate_against_real_servers(monitors, tmp_path):
    require("openssl")
    pem = tmp_path / "site.pem"
    options = "-x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 10 -subj /CN=site"
    names = ["-addext", "subjectAltName=DNS:localhost"]
    run("openssl", "req", *options.split(), *names, "-out", pem, "-keyout", tmp_path / "site.key")
    with serving() as closed:
        pass
    with serving() as port, serving(pem) as tls:
        monitors.python(
            "monitor_site.py",
            f"""
            import pytest
            CA = "{pem}"
            @pytest.mark.parametrize("status", [200, 302, 503])
            def test_status(http, status):
                assert http(f"http://127.0.0.1:{port}/{{status}}").status == 200
            def test_body(http):
                assert http("https://localhost:{tls}/200", {{"X-Who": "me"}}, ca=CA).json() == {{"who": "me"}}
            def test_closed(http):
                http("http://127.0.0.1:{closed}/200")
            def test_soon(certificate):
                assert certificate("localhost", {tls}, ca=CA).days_left > 14
            def test_later(certificate):
                assert certificate("https://localhost:{tls}/health", ca=CA).days_left > 7
            def test_untrusted(certificate):
                certificate("localhost:{tls}")
            def test_other_name(certificate):
                certificate("127.0.0.1", {tls}, ca=CA)
            """,
        )
        found = details(monitors.run(code=1))
    assert found["test_status[200]"] == found["test_body"] == found["test_later"] == "ok ok"
    assert found["test_status[302]"] == "alert assert 302 == 200 (line 6)"
    assert found["test_status[503]"] == "alert assert 503 == 200 (line 6)"
    assert f"alert no answer from 127.0.0.1:{closed} (Connection refused)" in found["test_closed"]
    assert "alert assert 9 > 14" in found["test_soon"]
    assert "certificate of localhost is not valid (self" in found["test_untrusted"]
    assert "IP address mismatch" in found["test_other_name"]


@pytest.mark.long
def test_many_commands_on_a_real_remote_box(monitors, sshd):
    """More at once than sshd lets log in."""
    write(sshd / "a b", "42\n")
    monitors.python(
        "monitor_box.py",
        """
        import pytest
        @pytest.mark.parametrize("number", range(24))
        def test_reads(remote, number):
            assert int(remote("cat", "a b").stdout) == 42
        def test_fails(remote):
            remote("cat", "missing")
        def test_asks(remote):
            assert remote("exit 7", check=False).returncode == 7
        """,
    )
    found = details(monitors.run(code=1))
    assert "alert exit code 1 on the remote box: cat: missing: No such file" in found.pop("test_fails")
    assert list(found.values()) == ["ok ok"] * 25


def test_file_age(monitors, home):
    age_file(write(home / "backups/old.sql", ""), days=3)
    age_file(write(home / "backups/new.sql", ""), days=0.5)
    monitors.python(
        "monitor_backup.py",
        """
        def test_newest(file_age):
            assert file_age("~/backups/*.sql").hours < 26
        def test_old(file_age):
            assert file_age("~/backups/old.sql").days < 1
        def test_missing(file_age):
            assert file_age("~/backups/none").days < 1
        """,
    )
    assert details(monitors.run(code=1)) == {
        "test_newest": "ok ok",
        "test_old": "alert assert 3.0 < 1 (line 5)",
        "test_missing": "alert there is no file ~/backups/none (line 7)",
    }


@pytest.mark.long
def test_no_file_can_harm_another_or_fail_in_silence(monitors, hub):
    hub.configure(monitors__timeout=3)
    sources = {
        "syntax": ("def test_x(:", "cannot be loaded: SyntaxError"),
        "imports": ("import no_such_module", "cannot be loaded: ModuleNotFoundError"),
        "hangs": ("import time; time.sleep(300)", "timed out after 3 s"),
        "dies": ("import os; os._exit(0)", "exited before its test ended"),
        "quits": ("raise SystemExit", "cannot be loaded: SystemExit"),
        "empty": ("def check(): pass", "no function whose name starts with test_"),
        "returns": ("def test_x(): return False", "use assert"),
        "waits": ("async def test_x(): assert False", "async def functions"),
        "fixture": ("def test_x(htp): pass", "no fixture called htp"),
        "exits": ("import sys\ndef test_x(): sys.exit(0)", "SystemExit: 0"),
        "crashes": ("import os\ndef test_x(): os.abort()", "crashed (Abort"),
        "old": ("from unittest import *\nclass A(TestCase): pass\ndef test_x(): pass", "unittest classes"),
        "bare": ("def test_x(): raise AssertionError", "it failed (line 1)"),
        "below": ("import pytest\ndef test_x(): pytest.fail('\\nno disk')", "no disk"),
        "ca": ("def test_x(certificate): certificate('127.0.0.1', ca='none.pem')", "none.pem is not a file"),
        "comment": ("# monitor: timeout=1\nimport time\ndef test_x(): time.sleep(9)", "timed out after 1 s"),
        "says": ("def test_x(): print('ALERT low on disk')", "low on disk"),
        "option": ("import pytest\n@pytest.mark.monitor(3)\ndef test_x(): pass", "option 3 is wrong"),
        "slow": (
            "import pytest, time\npytestmark = pytest.mark.monitor(timeout=1)\ndef test_x(): time.sleep(9)",
            "timed out after 1 s",
        ),
        "teardown": (
            "import pytest\n@pytest.fixture\ndef db():\n yield\n raise OSError('gone')\ndef test_x(db): pass",
            "OSError: gone",
        ),
    }
    for name, (source, _) in sources.items():
        monitors.python(f"monitor_{name}.py", source)
    found = {name[8:].partition(".")[0]: reading for name, reading in monitors.run(code=1).items()}
    for name, (_, cause) in sources.items():
        assert found[name][0] == "alert", name
        assert cause in found[name][1]


def test_pytests_own_means_work(monitors):
    monitors.python("conftest.py", "import pytest\n@pytest.fixture\ndef site(): return 'ci'")
    monitors.python("helper.py", "LIMIT = 3")
    monitors.python("monitor_same.py", "def test_other(tmp_path): print('in app')", APP)
    monitors.python(
        "monitor_same.py",
        """
        import pytest, helper
        class TestGroup:
            @pytest.mark.parametrize("word", ["a[1]", "b::c", "é"])
            def test_word(self, site, word, monkeypatch):
                print(site, helper.LIMIT, word)
        def test_unsure():
            pytest.skip("the vendor is in maintenance")
        """,
    )
    found = monitors.run(code=3)
    assert found.pop("monitor_same.py::test_unsure") == ("unknown", "the vendor is in maintenance")
    assert [detail for _, detail in found.values()] == ["in app", "ci 3 a[1]", "ci 3 b::c", "ci 3 é"]

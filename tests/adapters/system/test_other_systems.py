"""What macOS and python.org's Python do differently, played on this machine."""

import argparse
import ssl
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import psutil
import pytest
from support.keyring import require
from support.shell import run, script

from hub_checks.adapters.hosts.codex import shared_server
from hub_checks.adapters.scheduler import cron
from hub_checks.adapters.system import owner, web
from hub_checks.base.errors import HubError
from hub_checks.features.comms import connecting
from hub_checks.features.search.ollama import Ollama
from hub_checks.flows.teams import closing
from hub_checks.fronts.cli import notify

pytest_plugins = ["support.comms"]


class Service(BaseHTTPRequestHandler):
    def do_GET(self):
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        body = b'{"ok": true, "user_id": "U0ROBIN", "url": "here", "embeddings": [[1, 0]]}'
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    do_POST = do_GET

    def log_message(self, *_):
        pass


@pytest.mark.skipif(sys.platform == "darwin", reason="the Keychain is not the test's to change")
def test_a_python_with_no_roots_trusts_the_systems(comms, tmp_path, monkeypatch):
    require("openssl")
    pem, key = tmp_path / "site.pem", tmp_path / "site.key"
    options = "-x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 10 -subj /CN=site"
    run(
        "openssl",
        "req",
        *options.split(),
        "-addext",
        "subjectAltName=IP:127.0.0.1",
        "-out",
        pem,
        "-keyout",
        key,
    )
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(pem, key)
    for name in ("SSL_CERT_FILE", "SSL_CERT_DIR"):
        monkeypatch.setenv(name, str(tmp_path / "missing"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with ThreadingHTTPServer(("127.0.0.1", 0), Service) as server:
        server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        url = f"https://127.0.0.1:{server.server_port}"
        try:
            with pytest.raises(HubError, match="is not valid"):
                web.get(url)
            monkeypatch.setattr("truststore._openssl._CA_FILE_CANDIDATES", [str(pem)])
            assert (web.get(url).status, web.certificate(url).days_left) == (200, 9)
            assert len(Ollama(url, "any").embed(["a"])) == 1
            comms.configure(slack={"api_url": url})
            assert connecting.to_chat(comms.hub).site == "here"
        finally:
            server.shutdown()


def test_a_process_that_macos_withholds_is_passed_over(monkeypatch):
    def withheld(_):
        raise SystemError("<built-in function proc_cmdline> returned a result with an exception set")

    # psutil asks for the command line to complete a long name.
    for fact in ("cmdline", "environ", "name"):
        monkeypatch.setattr(psutil.Process, fact, withheld)
    me = psutil.Process()
    assert owner.client_name(me) is None
    assert owner.doubt()
    assert shared_server.terminals(me.pid, "/") is None
    assert "no cron daemon was seen" in cron.caveat()
    assert not closing._is_marked(me, ["one"])


def test_a_notification_that_macos_may_have_dropped_is_not_called_sent(comms, on_path, monkeypatch, capsys):
    script(on_path / "osascript", "exit 0")
    monkeypatch.setattr(sys, "platform", "darwin")
    comms.configure(notify={"desktop": True})
    assert notify.run(comms.hub, argparse.Namespace(text=["Hello"], title="", json=False)) == 3
    assert capsys.readouterr().out.startswith("desktop: unknown: ")

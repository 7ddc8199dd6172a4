"""With the real model, and with a stand-in for Ollama."""

import functools
import json
import signal
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib.util import find_spec

import pytest
from support.secrets import token
from support.shell import wait_for, write

from hub_checks.features.search import models

NOTES = {
    "sms": "The customer chose to stop sending text messages to phones.",
    "tls": "The TLS certificate lapses next spring and must be renewed.",
    "food": "Lunch is pizza on Fridays.",
    "ru": "Сервер перезапущен ночью.",
}


@pytest.fixture
def notes(hub):
    for name, text in NOTES.items():
        write(hub / f"notes/{name}.md", text)


@pytest.fixture
def model(hub, notes):
    pytest.importorskip("onnxruntime")
    hub.configure(brain__meaning="auto")
    assert "indexed; model Xenova" in hub.run("setup").stdout
    hub.run("brain", "index")


def first(hits):
    return hits[0]["path"].removeprefix("notes/").removesuffix(".md") if hits else None


def unembedded(status):
    counts = status()
    return counts["sections"] - counts["embedded"]


def test_a_note_is_found_without_sharing_a_word(hub, model, search):
    for query, note in (("when does the https cert expire", "tls"), ("what do we eat", "food")):
        assert first(search("--in", "notes", query)) == note
        assert search("--in", "notes", "--keyword", query) == []
    why = search("--explain", "when must the certificate be renewed")[0]["why"]
    assert (why["meaning"], why["word_by_word"], why["reranker"] > 3) == (1, 1, True)
    for unanswered in ("what is the capital of France", "how do we rotate the kafka credentials"):
        assert search(unanswered) == []
    assert [hit["path"] for hit in search("серверы")] == ["notes/ru.md"]
    assert search("INC0012345") == []
    assert hub.doctor()["search_model"]["status"] == "passed"
    known = json.loads((hub / ".local/model.json").read_text())
    broken = write(hub / ".local/broken.onnx", "not a model")
    write(hub / ".local/model.json", json.dumps(known | {models.RERANKER_REVISION: {"model": str(broken)}}))
    assert first(search("when does the https cert expire")) == "tls"
    assert "reranker" in hub.doctor()["search_model"]["detail"]


@pytest.mark.long
def test_vectors_follow_by_themselves_and_unchanged_ones_are_reused(hub, model, search, status):
    (hub / "notes/tls.md").rename(hub / "notes/moved.md")
    write(hub / "notes/pets.md", "The office dog is a beagle.")
    hub.run("brain", "index", "--keyword")
    assert unembedded(status) == 1
    result = hub.run("brain", "search", "--json", "which puppy")
    assert (first(json.loads(result.stdout)), result.stderr) == ("pets", "")
    write(hub / "notes/many.md", "".join(f"## Room {number}\nIt is empty.\n" for number in range(40)))
    assert "16 new section(s) are found by keyword only" in hub.run("brain", "search", "rooms").stderr
    wait_for(lambda: unembedded(status) == 0)


def test_the_templates_own_text_does_not_bury_a_note(hub, model, search):
    assert [hit["path"] for hit in search("why did we drop SMS")] == ["notes/sms.md"]
    write(hub / "notes/sms.md", "Dropped SMS: the provider doubled its price.")
    assert "notes/sms.md" in [hit["path"] for hit in search("-n", "2", "why no text messages")]
    assert search("token budget")[0]["path"] == "AGENTS.md"


@pytest.mark.long
def test_indexing_can_be_interrupted_and_resumed(hub, model, status):
    write(hub / "notes/many.md", "".join(f"# {number}\n{'some words here ' * 30}\n" for number in range(600)))
    before = status()["embedded"]
    # A test run in a shell's background ignores Ctrl-C, and would hand that on.
    heed = functools.partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with subprocess.Popen(
        [hub / "bin/brain", "index"], stderr=subprocess.DEVNULL, preexec_fn=heed
    ) as process:
        wait_for(lambda: status()["embedded"] > before)
        process.send_signal(signal.SIGINT)
    assert 0 < unembedded(status) < 600
    hub.run("brain", "index")
    assert unembedded(status) == 0


def test_without_the_model_it_works_by_keyword_and_says_so(hub, notes, tmp_path):
    remedy = "run bin/setup" if find_spec("onnxruntime") else "does not run on this machine"
    hub.configure(brain__meaning="local")
    assert (
        "by keyword only" in hub.run("setup", env={"HF_HOME": tmp_path / "hf", "HF_HUB_OFFLINE": "1"}).stdout
    )
    result = hub.run("brain", "search", "pizza")
    assert ("notes/food.md" in result.stdout, remedy in result.stderr) == (True, True)
    assert hub.doctor()["search_model"]["status"] == "warned"


def test_ollama_gets_masked_text_and_a_change_of_model_embeds_again(hub, model, search, status):
    received = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            received.extend(request["input"])
            self.send_response(
                200 if (self.path, request["model"]) == ("/api/embed", "nomic-embed-text") else 404
            )
            self.end_headers()
            vectors = [[1, 0] if "pizza" in text or "hungry" in text else [0, 1] for text in request["input"]]
            self.wfile.write(json.dumps({"embeddings": vectors}).encode())

    write(hub / "notes/key.md", token())
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        hub.configure(
            brain__embed_model="nomic-embed-text", brain__ollama_url=f"http://127.0.0.1:{server.server_port}"
        )
        assert status()["embedded"] == 0
        hub.run("brain", "index", env={"http_proxy": "http://127.0.0.1:1"})
        assert (unembedded(status), first(search("hungry"))) == (0, "food")
        assert (received[-1], token() in "".join(received)) == ("search_query: hungry", False)
        assert (
            "ollama pull other"
            in hub.run("brain", "search", "pizza", env={"AGENT_EMBED_MODEL": "other"}).stderr
        )
        server.shutdown()
    assert "does not answer" in hub.run("brain", "search", "pizza").stderr

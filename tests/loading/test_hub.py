"""Loading by name. The hub is played by a server on this computer."""

import hashlib
import json
import os
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from huggingface_hub import constants, hf_hub_download
from screens import clipbpe
from tokenizer_files import BYTES

import clipbpe_explained as bpe
from clipbpe_explained.loading import hub
from clipbpe_explained.loading.recognise import load_all

OLD, NEW = "0" * 40, "1" * 40


def pair(rule="a b", folder=""):
    vocab = {piece: id for id, piece in enumerate([*BYTES, "##", rule.replace(" ", "")])}
    return {f"{folder}vocab.json": json.dumps(vocab), f"{folder}merges.txt": rule}


class Handler(BaseHTTPRequestHandler):
    def do_HEAD(self):
        server = self.server
        model, _, rest = self.path.partition("/resolve/")
        revision, _, name = rest.partition("/")
        server.asked.append((self.command, name))
        fault = server.fault(self.command, name)
        if fault == "stall":
            server.finished.wait()
            fault = 400  # which the client does not retry
        commit = server.refs.get(revision, revision)
        body = server.commits.get(commit, {}).get(name, "").encode()
        code = "" if body else "EntryNotFound"
        if commit not in server.commits:
            code = "RevisionNotFound"
        if model != "/me/toy":
            code = "RepoNotFound"
        self.send_response(fault or (404 if code else 200))
        if code and not fault:
            self.send_header("X-Error-Code", code)
        self.send_header("X-Repo-Commit", commit)
        self.send_header("ETag", hashlib.sha256(body).hexdigest())
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        return body

    def do_GET(self):
        self.wfile.write(self.do_HEAD())

    def log_message(self, *arguments):
        pass


@pytest.fixture
def server(tmp_path, monkeypatch):
    """The hub, with the model me/toy. `fault(method, file)` may give a status, or "stall"."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.commits, server.refs = {OLD: pair(), NEW: pair("b a")}, {"main": OLD, "v2": NEW}
        server.asked, server.finished = [], threading.Event()
        server.fault = lambda method, name: None
        server.url = f"http://127.0.0.1:{server.server_port}"
        template = server.url + "/{repo_id}/resolve/{revision}/{filename}"
        monkeypatch.setattr(constants, "ENDPOINT", server.url)
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        monkeypatch.setattr(constants, "HF_HUB_DISABLE_IMPLICIT_TOKEN", True)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.finished.set()
        server.shutdown()


def test_a_model_with_older_files_is_fetched_once(server, tmp_path):
    env = {name: value for name, value in os.environ.items() if not name.startswith("HF_")}
    env |= {"HF_ENDPOINT": server.url, "HF_HOME": str(tmp_path)}
    assert clipbpe("encode", "ab", "-t", "me/toy", env=env).stdout == "257\n"
    server.asked.clear()
    assert bpe.load("me/toy").encode("ab") == [257]
    assert server.asked == []


def test_what_the_hub_lacks_is_named(server):
    with pytest.raises(bpe.Error, match=r"me/typo: no such file or folder, and .* has no model"):
        bpe.load("me/typo")
    with pytest.raises(bpe.Error, match="me/toy: the model has no revision 'v9'"):
        bpe.load("me/toy", revision="v9")
    with pytest.raises(bpe.Error, match=r"me/toy/other: has none of tokenizer\.json"):
        bpe.load("me/toy", subfolder="other")


@pytest.mark.parametrize("revision", ["v2", NEW])
def test_a_revision(server, revision):
    assert bpe.load("me/toy").encode("ab") == [257]
    assert bpe.load("me/toy", revision=revision).encode("ba") == [257]


def test_a_pipeline(server):
    parts = {name: ["transformers", "GPT2Tokenizer"] for name in ("tokenizer", "tokenizer_2")}
    files = pair("a b", "tokenizer/") | pair("b a", "tokenizer_2/")
    files["tokenizer_2/tokenizer_config.json"] = '{"model_max_length": 9}'
    server.commits[OLD] = files | {"model_index.json": json.dumps(parts)}
    with pytest.raises(bpe.Error, match="2 tokenizers: tokenizer, tokenizer_2"):
        bpe.load("me/toy")
    assert bpe.load("me/toy", subfolder="tokenizer_2").framing.length == 9
    found = {name: each.encode("aba") for name, each in load_all("me/toy").items()}
    assert found == {"toy/tokenizer": [257, 64], "toy/tokenizer_2": [64, 257]}


def test_files_come_from_one_commit(server):
    def move_on(method, name):
        if name == "merges.txt":
            server.refs["main"] = NEW

    server.fault = move_on
    assert bpe.load("me/toy").encode("ba") == [257]
    server.asked.clear()
    assert bpe.load("me/toy").encode("ba") == [257]
    assert server.asked == []


@pytest.mark.parametrize("missing", [["merges.txt"], ["vocab.json", "merges.txt"]])
def test_a_file_remembered_as_missing_is_asked_for_again(server, missing):
    server.commits[OLD] = {name: text for name, text in pair().items() if name not in missing}
    for name in missing:
        with pytest.raises(Exception, match="404"):
            hf_hub_download("me/toy", name)
    with pytest.raises(bpe.Error):
        bpe.load("me/toy")
    server.commits[OLD] = pair()
    assert bpe.load("me/toy").encode("ab") == [257]


def test_a_copy_that_another_program_cached_works_offline(server, monkeypatch):
    server.commits[OLD] |= {"tokenizer_config.json": '{"add_prefix_space": true}'}
    for name in pair():
        hf_hub_download("me/toy", name)
    with monkeypatch.context() as offline, pytest.warns(match=r"has no tokenizer_config\.json"):
        offline.setattr(constants, "HF_HUB_OFFLINE", True)
        assert bpe.load("me/toy").encode("ab") == [257]
    hf_hub_download("me/toy", "tokenizer_config.json")
    server.fault = lambda method, name: 503
    assert bpe.load("me/toy").encode("ab") == [220, 257]


def test_offline_with_no_copy(server, monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    with pytest.raises(bpe.Error, match="hub could not be reached"):
        bpe.load("me/toy")


@pytest.mark.parametrize(
    "stalls_at", [("HEAD", "tokenizer.json"), ("HEAD", "merges.txt"), ("GET", "vocab.json")]
)
def test_a_stall_ends_in_an_error(server, monkeypatch, stalls_at):
    monkeypatch.setattr(hub, "PATIENCE", 1.0)
    server.fault = lambda *request: "stall" if request == stalls_at else None
    start = time.monotonic()
    with pytest.raises(bpe.Error, match=r"no such file or folder, and .* could not be reached"):
        bpe.load("me/toy")
    assert time.monotonic() - start < 30  # the client alone takes over a minute


def test_a_rate_limit_is_named(server):
    server.fault = lambda method, name: 429 if name == "merges.txt" else None
    with pytest.raises(bpe.Error, match="rate limit"):
        bpe.load("me/toy")


def test_a_cache_that_cannot_be_written_is_named(server, tmp_path):
    (tmp_path / "hub").write_text("a file, where a folder should be")
    with pytest.raises(bpe.Error, match=r"cache, .*hub, cannot be written"):
        bpe.load("me/toy")


def test_a_browser_has_no_threads(server, monkeypatch):
    def start(thread):
        raise RuntimeError("can't start new thread")

    with monkeypatch.context() as browser, pytest.raises(bpe.Error, match="a browser cannot use"):
        browser.setattr(sys, "platform", "emscripten")
        browser.setattr(hub.Thread, "start", start)
        bpe.load("me/toy")

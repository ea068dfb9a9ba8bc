import hashlib
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit

import pytest
from huggingface_hub import constants

from inference.errors import InputError
from inference.knowledge.download import download
from tests.knowledge.helpers import contents
from tests.knowledge.test_records import parquet

COMMIT = "a" * 40
FIRST, SECOND = (f"20231101.simple/train-0000{number}-of-00002.parquet" for number in (0, 1))


def shard(title):
    text = f"{title} is a drink that a great many people like.\n\nHistory\nIt is old."
    url = f"https://simple.wikipedia.org/wiki/{title}"
    return parquet([{"id": "1", "url": url, "title": title, "text": text}])


FILES = {
    "README.md": b"",
    "20220301.simple/train-00000-of-00001.parquet": shard("Old"),
    "20231101.ja/train-00000-of-00001.parquet": shard("茶"),
    FIRST: shard("Tea"),
    SECOND: shard("Milk"),
}


class Hub(BaseHTTPRequestHandler):
    """The hub's calls for a data set's details and for its files."""

    def do_GET(self):
        path = unquote(urlsplit(self.path).path)
        name = path.removeprefix(f"/datasets/wikimedia/wikipedia/resolve/{COMMIT}/")
        if path == "/api/datasets/wikimedia/wikipedia":
            files = [{"rfilename": name} for name in FILES]
            details = {"id": "wikimedia/wikipedia", "sha": COMMIT, "siblings": files}
            self.reply(200, json.dumps(details).encode())
        elif name not in FILES or name in self.server.refused:
            self.reply(403, b"")
        elif self.command == "HEAD":
            self.reply(200, FILES[name])
        else:
            start = int(self.headers.get("Range", "0").removeprefix("bytes=").rstrip("-"))
            self.server.fetched.append((name, start))
            cut = self.server.cuts.pop(name, None)
            self.reply(206 if start else 200, FILES[name][start:], cut)

    do_HEAD = do_GET

    def reply(self, status, body, cut=None):
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        self.send_header("ETag", f'"{hashlib.sha256(body).hexdigest()}"')
        self.send_header("X-Repo-Commit", COMMIT)
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body[:cut])

    def log_message(self, *arguments):
        pass


@pytest.fixture
def hub(monkeypatch, tmp_path):
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.fetched, server.refused, server.cuts = [], set(), {}
        address = f"http://127.0.0.1:{server.server_port}"
        # Both are worked out from HF_ENDPOINT when the library is imported.
        template = constants.HUGGINGFACE_CO_URL_TEMPLATE.replace(constants.ENDPOINT, address)
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setattr(constants, "ENDPOINT", address)
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "cache"))
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        monkeypatch.setattr(constants, "DOWNLOAD_CHUNK_SIZE", 100)
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


def test_the_newest_dump_is_fetched_and_builds_as_openings(hub, built):
    index, _ = built(*download("Simple"))
    assert contents(index) == {
        title: [f"{title} is a drink that a great many people like."] for title in ("Tea", "Milk")
    }


def test_a_second_run_fetches_only_what_is_missing(hub):
    hub.refused.add(SECOND)
    with pytest.raises(InputError, match="Run the command again"):
        download("simple")
    hub.refused.clear()
    assert len(download("simple")) == 2
    assert hub.fetched == [(FIRST, 0), (SECOND, 0)]


def test_a_dropped_connection_goes_on_from_where_it_stopped(hub):
    hub.cuts[FIRST] = 500
    assert download("simple")[0].read_bytes() == FILES[FIRST]
    assert hub.fetched[:2] == [(FIRST, 0), (FIRST, 500)]


def test_an_unknown_wiki_lists_the_known_ones(hub):
    with pytest.raises(InputError, match="no Wikipedia 'jp'. There are: ja, simple"):
        download("jp")


def test_a_hub_that_is_down_is_a_clear_error(hub):
    hub.shutdown()
    hub.server_close()
    with pytest.raises(InputError, match="Cannot download wikimedia/wikipedia from http://127"):
        download("simple")

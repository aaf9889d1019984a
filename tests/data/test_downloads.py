import hashlib
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from mineralid.data.downloads import client
from mineralid.data.downloads.hosts import Host
from mineralid.errors import UserError
from mineralid.files import cache_dir
from tests.data.helpers import ingested, small_photo


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append((self.path, self.headers["User-Agent"]))
        answer = self.server.pages.get(self.path, (404, {}, b""))
        answer = answer() if callable(answer) else answer
        status, headers, body = (200, {}, answer) if isinstance(answer, bytes) else answer
        with suppress(ConnectionError):
            self.send_response(status)
            for header in headers.items():
                self.send_header(*header)
            self.end_headers()
            self.wfile.write(body)

    def log_message(self, *_):
        pass


class Site(ThreadingHTTPServer):
    def __init__(self, work):
        super().__init__(("127.0.0.1", 0), Handler)
        self.work, self.requests, self.pages = work, [], {"/good": small_photo(0)}
        self.address = f"http://127.0.0.1:{self.server_port}"

    def reasons(self, *paths, sha256="", **downloads):
        rows = "".join(f"{self.address}{path},quartz,{sha256}\n" for path in paths)
        (self.work / "urls.csv").write_text(f"url,label,sha256\n{self.address}/good,quartz,\n{rows}", "utf-8")
        return ingested(self.work / "urls.csv", self.work, downloads=downloads).reason.tolist()[1:]

    def asked(self, path):
        return sum(asked == path for asked, _ in self.requests)


@pytest.fixture
def site(tmp_path, monkeypatch):
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    monkeypatch.setenv("MINERALID_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(client, "BACKOFF", (0,))
    with Site(tmp_path) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


def test_each_bad_address_gets_its_reason(site):
    site.pages |= {
        "/robots.txt": b"User-agent: mineralid\nDisallow: /private",
        "/private": small_photo(1),
        "/moved": (302, {"Location": "/good"}, b""),
        "/to-private": (302, {"Location": "/private"}, b""),
        "/to-file": (302, {"Location": (site.work / "urls.csv").as_uri()}, b""),
        "/loop": (302, {"Location": "/loop"}, b""),
        "/page": b"<html>Please log in</html>",
        "/huge": bytes(20_000),
    }
    expected = {
        "/moved": "",
        "/gone": "dead link (HTTP 404)",
        "/private": "forbidden by robots.txt",
        "/to-private": "forbidden by robots.txt",
        "/to-file": "leads to an address that is not http or https",
        "/loop": "too many redirects",
        "/page": "an HTML page, not a photo",
        "/huge": "too large: over 0.01 MB (data.downloads.max_megabytes)",
    }
    assert site.reasons(*expected, max_megabytes=0.01) == list(expected.values())
    assert site.asked("/private") == 0
    assert site.asked("/robots.txt") == 1
    assert all(agent.startswith("mineralid/") for _, agent in site.requests)


def test_sha256_is_checked(site):
    site.pages |= {"/a": small_photo(1), "/b": small_photo(2)}
    reasons = site.reasons("/a", "/b", sha256=hashlib.sha256(small_photo(1)).hexdigest())
    assert reasons == ["", "its sha256 differs from the manifest's"]


def test_one_picture_behind_many_addresses_is_a_placeholder(site):
    missing = {f"/{number}": small_photo(1) for number in range(5)}
    site.pages |= missing
    assert set(site.reasons(*missing)) == {"a placeholder: the same picture is behind many addresses"}


@pytest.mark.parametrize(
    "fault",
    [(503, {}, b""), (200, {"Content-Length": "5000"}, b"cut short"), lambda: time.sleep(1) or b""],
    ids=["busy", "cut short", "silent"],
)
def test_an_outage_fails_and_the_next_run_fetches_only_the_rest(fault, site):
    site.pages["/a"] = fault
    with pytest.raises(UserError, match="Run again to resume"):
        site.reasons("/a", timeout=0.5 if callable(fault) else 30)
    assert not (site.work / "store").exists()
    site.pages["/a"], before = small_photo(1), site.asked("/good")
    assert site.reasons("/a") == [""]
    assert site.asked("/good") == before


def test_a_finished_crawl_gives_the_same_result_when_the_host_is_down(site):
    first = site.reasons("/gone")
    site.pages["/robots.txt"] = (500, {}, b"")
    assert site.reasons("/gone") == first == ["dead link (HTTP 404)"]


def test_a_host_that_blocks_downloads_is_an_outage_unless_skipped(site):
    blocked = {f"/{number}": (403, {}, b"") for number in range(10)}
    site.pages |= blocked
    with pytest.raises(UserError, match="seems to block downloads"):
        site.reasons(*blocked)
    assert set(site.reasons(*blocked, skip=[site.address + path for path in blocked])) == {
        "listed in data.downloads.skip"
    }


def test_a_skipped_address_is_left_out_even_if_it_is_cached(site):
    site.pages["/a"] = small_photo(1)
    assert site.reasons("/a") == [""]
    assert site.reasons("/a", skip=[site.address + "/a"]) == ["listed in data.downloads.skip"]
    assert site.reasons("/a") == [""]


@pytest.mark.parametrize("written", ["/rosé quartz", "/ros%C3%A9%20quartz"])
def test_an_address_is_skipped_however_it_is_written(written, site):
    site.pages["/ros%C3%A9%20quartz"] = (500, {}, b"")
    assert site.reasons("/rosé quartz", skip=[site.address + written]) == ["listed in data.downloads.skip"]
    with pytest.raises(UserError, match="Run again to resume"):  # The refusal ends with the setting.
        site.reasons("/rosé quartz")


def test_retry_after_pauses_the_host(site, monkeypatch):
    pauses, answers = [], iter([(429, {"Retry-After": "7"}, b""), small_photo(1)])
    monkeypatch.setattr(Host, "pause", lambda _, seconds: pauses.append(seconds))
    site.pages["/a"] = lambda: next(answers)
    assert site.reasons("/a") == [""]
    assert pauses == [7]


def test_a_host_gets_as_many_requests_at_a_time_as_allowed_and_no_more(site):
    slots, together = threading.Semaphore(2), threading.Barrier(2, timeout=20)

    def answer():
        if not slots.acquire(blocking=False):
            return 400, {}, b""
        together.wait()
        slots.release()
        return 404, {}, b""

    paths = dict.fromkeys((f"/{number}" for number in range(8)), answer)
    site.pages |= paths
    assert set(site.reasons(*paths, per_host=2)) == {"dead link (HTTP 404)"}


def test_a_cached_download_cut_short_is_fetched_again(site):
    site.reasons()
    (entry,) = cache_dir("downloads").rglob("*.photo")
    entry.write_bytes(entry.read_bytes()[:-10])
    site.reasons()
    assert site.asked("/good") == 2

"""Fetches one address. It only ever sends GET requests, and only over http and https."""

import threading
import time
from contextlib import suppress
from email.utils import parsedate_to_datetime

import httpx
from protego import Protego

from mineralid import __version__
from mineralid.data.downloads.hosts import Host, Outage, Refused, RefusedBySetting
from mineralid.data.settings import DownloadSettings

AGENT = "mineralid"
HEADERS = {
    "User-Agent": f"{AGENT}/{__version__} (fetches the photos listed in a research data set)",
    "Accept": "image/*, */*;q=0.5",
}
BACKOFF = (0.25, 0.5, 1.0, 2.0)  # seconds before each further attempt
MAX_REDIRECTS = 10
MAX_RETRY_AFTER = 300  # seconds; a host that asks for longer is down for this run
TIMEOUTS_PER_BODY = 20  # A body that trickles in is never silent, so it has a limit of its own.
BUSY = (408, 425, 429)
FORBIDDEN = "the server refuses access"


class Client:
    def __init__(self, settings: DownloadSettings) -> None:
        self._settings = settings
        self._skipped = set(map(_canonical, settings.skip))
        self._http = httpx.Client(headers=HEADERS, timeout=settings.timeout)
        self._hosts: dict[bytes, Host] = {}
        self._robots: dict[str, Protego | Outage] = {}
        self._robots_locks: dict[str, threading.Lock] = {}

    def get(self, address: str) -> bytes:
        try:
            return self._follow(httpx.URL(address), obey_robots=True)
        except (httpx.InvalidURL, UnicodeError):
            raise Refused("not a valid address") from None

    def refuse_if_skipped(self, address: str) -> None:
        if not self._skipped:  # Parsing every cached address would slow a finished crawl.
            return
        with suppress(httpx.InvalidURL, UnicodeError):  # `get` gives such an address its reason.
            url = httpx.URL(address)
            if self._skipped.intersection(map(_canonical, (url.host, url.netloc.decode(), address))):
                raise RefusedBySetting("listed in data.downloads.skip")

    def stop(self) -> None:
        """End the requests that are waiting."""
        for host in list(self._hosts.values()):
            host.give_up("stopped")

    def close(self) -> None:
        self._http.close()

    def _follow(self, url: httpx.URL, obey_robots: bool) -> bytes:
        # By hand, because each hop must pass the same checks and wait for its own host.
        for _ in range(MAX_REDIRECTS + 1):
            if url.scheme not in ("http", "https") or not url.host or (url.port or 0) > 65535:
                raise Refused("leads to an address that is not http or https")
            self.refuse_if_skipped(str(url))
            if obey_robots and not self._rules(url).can_fetch(str(url), AGENT):
                raise Refused("forbidden by robots.txt")
            answer = self._persist(url)
            if isinstance(answer, bytes):
                return answer
            url = answer
        raise Refused("too many redirects")

    def _rules(self, url: httpx.URL) -> Protego:
        address = f"{url.scheme}://{url.netloc.decode()}/robots.txt"
        with self._robots_locks.setdefault(address, threading.Lock()):
            if address not in self._robots:
                self._robots[address] = self._read_rules(httpx.URL(address))
        rules = self._robots[address]
        if isinstance(rules, Outage):
            raise Outage(str(rules))
        return rules

    def _read_rules(self, url: httpx.URL) -> Protego | Outage:
        """As RFC 9309 says: a missing file allows everything, and an unreachable one allows nothing."""
        try:
            rules = Protego.parse(self._follow(url, obey_robots=False).decode("utf-8-sig", errors="replace"))
        except Refused:
            return Protego.parse("")
        except Outage as outage:
            return outage
        self._host(url).delay = rules.crawl_delay(AGENT) or 0
        return rules

    def _host(self, url: httpx.URL) -> Host:
        return self._hosts.setdefault(url.netloc, Host(self._settings.per_host))

    def _persist(self, url: httpx.URL) -> bytes | httpx.URL:
        host, why = self._host(url), ""
        for wait in (0, *BACKOFF):
            host.rest(wait)
            try:
                with host.turn():
                    answer = self._request(url, host)
            except (Outage, httpx.RequestError) as error:
                why = str(error) or type(error).__name__
            else:
                host.answered()
                return answer
        host.failed(why)
        raise Outage(why)

    def _request(self, url: httpx.URL, host: Host) -> bytes | httpx.URL:
        """The body, or where the address redirects to."""
        with self._http.stream("GET", url) as response:
            status = response.status_code
            if response.has_redirect_location:
                return url.join(response.headers["Location"])
            if response.is_success:
                return self._body(response)
            if status in BUSY or response.is_server_error:
                wait = _retry_after(response.headers.get("Retry-After", ""))
                if wait > MAX_RETRY_AFTER:
                    host.give_up(f"HTTP {status}, and it asks to wait {wait:,.0f} s")
                host.pause(wait)
                raise Outage(f"HTTP {status}")
        host.answered()
        raise Refused(f"{FORBIDDEN if status in (401, 403, 407) else 'dead link'} (HTTP {status})")

    def _body(self, response: httpx.Response) -> bytes:
        limit = self._settings.max_megabytes * 1e6
        too_large = RefusedBySetting(
            f"too large: over {self._settings.max_megabytes:g} MB (data.downloads.max_megabytes)"
        )
        if int(response.headers.get("Content-Length", 0)) > limit:
            raise too_large
        body, deadline = bytearray(), time.monotonic() + TIMEOUTS_PER_BODY * self._settings.timeout
        for chunk in response.iter_bytes():
            body += chunk
            if len(body) > limit:
                raise too_large
            if time.monotonic() > deadline:
                raise Outage("timed out")
        return bytes(body)


def _canonical(entry: str) -> str:
    """An address as it is sent, with its spaces and accents encoded, or a host in lower case."""
    with suppress(httpx.InvalidURL, UnicodeError):
        if "://" in entry:
            return str(httpx.URL(entry))
    return entry.lower()


def _retry_after(header: str) -> float:
    """The header is a number of seconds or a date."""
    with suppress(ValueError):
        return float(header)
    with suppress(ValueError):
        return parsedate_to_datetime(header).timestamp() - time.time()
    return 0

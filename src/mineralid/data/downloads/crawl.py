"""Brings a manifest's photos into the cache. An outage is an error, never a smaller data set."""

import hashlib
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

from mineralid.data.downloads import cache
from mineralid.data.downloads.client import FORBIDDEN, Client
from mineralid.data.downloads.hosts import Outage, Refused, RefusedBySetting
from mineralid.data.photos import HTML_PAGE, BadPhoto, normalise
from mineralid.data.settings import DownloadSettings
from mineralid.data.sources.inputs import Input
from mineralid.errors import UserError
from mineralid.progress import track

THREADS = 16
BLOCKED_AFTER = 10  # refusals from one host, if they are also most of its answers

Wanted = tuple[str, str]  # an address, and the sha256 that it should give


def download(inputs: list[Input], settings: DownloadSettings) -> None:
    """Afterwards each input either has its photo in the cache or has a `reason`."""
    wanted = _hosts_in_turn(list(dict.fromkeys((item.url, item.sha256) for item in inputs)))
    with closing(Client(settings)) as client, ThreadPoolExecutor(THREADS) as pool:
        try:
            answers = pool.map(lambda pair: _fetch(client, *pair), wanted)
            results = dict(zip(wanted, track(answers, "Downloading", len(wanted)), strict=True))
        finally:  # So that Ctrl-C does not wait for the queue.
            pool.shutdown(wait=False, cancel_futures=True)
            client.stop()
    _fail_on_outage({url: result for (url, _), result in results.items() if isinstance(result, Outage)})
    _fail_on_block({url: str(result) for (url, _), result in results.items()})
    for item in inputs:
        item.reason = str(results[item.url, item.sha256])


def _fetch(client: Client, url: str, sha256: str) -> str | Outage:
    """An empty reason, a reason, or an outage."""
    try:
        client.refuse_if_skipped(url)
        if cache.photo(url, sha256) is not None:
            return ""
        body = client.get(url)
        normalise(body)  # An error page must not be cached as the photo.
        if sha256 and hashlib.sha256(body).hexdigest() != sha256:
            raise Refused("its sha256 differs from the manifest's")
    except RefusedBySetting as refusal:
        return str(refusal)
    except (Refused, BadPhoto) as refusal:
        cache.keep_refusal(url, sha256, str(refusal))
        return str(refusal)
    except Outage as outage:
        # A dead link is tried again in case it has come back, but it does not stop a run that is offline.
        return cache.refusal(url, sha256) or outage
    cache.keep_photo(url, sha256, body)
    return ""


def _host(url: str) -> str:
    return url.split("/")[2].partition("?")[0].rpartition("@")[2].lower()


def _hosts_in_turn(wanted: list[Wanted]) -> list[Wanted]:
    """Manifests are often sorted by host, which would leave all threads queueing at one."""
    by_host = defaultdict(list)
    for pair in wanted:
        by_host[_host(pair[0])].append(pair)
    turns = [(turn, pair) for pairs in by_host.values() for turn, pair in enumerate(pairs)]
    return [pair for _, pair in sorted(turns)]


def _fail_on_outage(outages: dict[str, Outage]) -> None:
    if not outages:
        return
    hosts = Counter(map(_host, outages))
    url, why = next(iter(outages.items()))
    listed = ", ".join(f"{host} ({count:,})" for host, count in hosts.most_common(20))
    raise UserError(
        f"{len(outages):,} downloads failed, from {listed}; the first is {url}: {why}. Run again to resume, "
        "or list hosts or addresses that are gone for good in data.downloads.skip"
    )


def _fail_on_block(reasons: dict[str, str]) -> None:
    """A firewall or a login page looks like a great many bad links."""
    asked = Counter(map(_host, reasons))
    refused = Counter(_host(url) for url, reason in reasons.items() if reason.startswith((FORBIDDEN, HTML_PAGE)))
    for host, count in refused.items():
        if count >= BLOCKED_AFTER and 2 * count > asked[host]:
            raise UserError(
                f"{host} refused or sent a web page for {count:,} of {asked[host]:,} photos, so it seems "
                "to block downloads. Run again later to resume, or list it in data.downloads.skip"
            )

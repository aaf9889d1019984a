"""Manners towards one host: few requests at a time, pauses when asked, and giving up when it is down."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

FAILURES_IN_A_ROW = 8  # addresses, each after all its attempts


class Refused(Exception):
    """The address gives no photo, and asking again would not help. The message is the reason."""


class RefusedBySetting(Refused):
    """It holds only for as long as the setting does."""


class Outage(Exception):
    """The address could not be reached this time."""


class Host:
    def __init__(self, requests: int) -> None:
        self.delay = 0.0  # between requests, from robots.txt
        self._slots = threading.Semaphore(requests)
        self._lock = threading.Lock()
        self._not_before = 0.0
        self._failures = 0
        self._given_up = threading.Event()
        self._why = ""

    @contextmanager
    def turn(self) -> Iterator[None]:
        """Wait until a request may start."""
        with self._slots:
            while not self._given_up.is_set() and (wait := self._claim()):
                self._given_up.wait(wait)
            self.rest(0)
            yield

    def rest(self, seconds: float) -> None:
        """Hold back one request, which ends here if the host is given up."""
        if self._given_up.wait(seconds):
            raise Outage(self._why)

    def pause(self, seconds: float) -> None:
        """Hold back every request."""
        with self._lock:
            self._not_before = max(self._not_before, time.monotonic() + seconds)

    def answered(self) -> None:
        with self._lock:
            self._failures = 0

    def failed(self, why: str) -> None:
        with self._lock:
            self._failures += 1
            if self._failures >= FAILURES_IN_A_ROW:
                self.give_up(why)

    def give_up(self, why: str) -> None:
        self._why = self._why or why
        self._given_up.set()

    def _claim(self) -> float:
        """Take the next start and return 0, or return how long there is still to wait."""
        with self._lock:
            now = time.monotonic()
            if now < self._not_before:
                return self._not_before - now
            self._not_before = now + self.delay
            return 0

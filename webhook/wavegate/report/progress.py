"""Progress on standard error, for runs that are long enough to need it."""

import time
from collections.abc import Callable
from typing import Self, TextIO

_ERASE_LINE = "\r\x1b[K"


class Progress:
    """One line that a terminal redraws; in a log, a new line now and then. A short run shows nothing."""

    def __init__(self, stream: TextIO, what: str, clock: Callable[[], float] = time.monotonic) -> None:
        self._stream = stream
        self._what = what
        self._clock = clock
        self._on_terminal = stream.isatty()
        self._interval = 0.1 if self._on_terminal else 10
        self._due = clock() + max(self._interval, 1)
        self._drawn = False

    def __call__(self, done: int, total: int | None = None) -> None:
        if (now := self._clock()) < self._due:
            return
        self._due = now + self._interval
        text = f"{self._what}: {done:,}" + (f" of {total:,}" if total else "")
        self._stream.write(_ERASE_LINE + text if self._on_terminal else f"{text}\n")
        self._stream.flush()
        self._drawn = self._on_terminal

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._drawn:
            self._stream.write(_ERASE_LINE)
            self._stream.flush()

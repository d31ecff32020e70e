"""Progress on standard error, for runs that are long enough to need it."""

import time
from threading import Event, Thread
from typing import Self, TextIO

_ERASE_LINE = "\r\x1b[K"


class Progress:
    """One line that a terminal redraws; in a log, a new line now and then. A short run shows nothing.

    A thread does the drawing, so the seconds still pass during one large file or one slow render.
    """

    def __init__(self, stream: TextIO, what: str, interval: float | None = None) -> None:
        self._stream = stream
        self._what = what
        self._interval = interval or (1 if stream.isatty() else 10)
        self._count = ""
        self._finished = Event()
        self._thread = Thread(target=self._draw, daemon=True)

    def __call__(self, done: int, total: int | None = None) -> None:
        self._count = f" {done:,}" + (f" of {total:,}" if total else "")

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._finished.set()
        self._thread.join()

    def _draw(self) -> None:
        started, on_terminal, text = time.monotonic(), self._stream.isatty(), ""
        while not self._finished.wait(self._interval):
            text = f"{self._what}{self._count} ({time.monotonic() - started:.0f} s)"
            print(_ERASE_LINE + text if on_terminal else f"{text}\n", end="", file=self._stream, flush=True)
        if text and on_terminal:
            print(_ERASE_LINE, end="", file=self._stream, flush=True)

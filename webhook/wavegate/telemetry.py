"""Logs as one JSON object a line. Give facts in `extra`, and never an object's body."""

import logging
import sys
import time
from datetime import UTC, datetime

import msgspec

_STANDARD = {*vars(logging.makeLogRecord({})), "message", "asctime", "color_message", "taskName"}
_LONGEST_TEXT = 2000


class JsonFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "message": _clipped(record.getMessage()),
            **{key: _clipped(value) for key, value in vars(record).items() if key not in _STANDARD},
        }
        if record.exc_info:
            line["exception"] = self.formatException(record.exc_info)
        return msgspec.json.encode(line, enc_hook=str).decode()


def _clipped(value: object) -> object:
    """Names and messages can quote a request, whose size is the caller's choice."""
    if isinstance(value, str) and len(value) > _LONGEST_TEXT:
        return value[: _LONGEST_TEXT - 3] + "..."
    return value


class FloodGuard(logging.Filter):
    """Lets each message through `burst` times in `seconds`. The next line says how many were dropped."""

    def __init__(self, burst: int = 100, seconds: float = 10) -> None:
        super().__init__()
        self._burst = burst
        self._seconds = seconds
        self._windows: dict[tuple[str, int], tuple[float, int]] = {}

    def filter(self, record: logging.LogRecord) -> bool:
        site, now = (record.pathname, record.lineno), time.monotonic()
        opened, count = self._windows.get(site, (now, 0))
        if now - opened >= self._seconds:
            if count > self._burst:
                record.dropped = count - self._burst
            opened, count = now, 0
        self._windows[site] = opened, count + 1
        return count < self._burst


def configure_logging(level: str) -> None:
    handler = logging.StreamHandler(sys.stderr)
    handler.setFormatter(JsonFormatter())
    handler.addFilter(FloodGuard())
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    logging.getLogger("wavegate").setLevel(level.upper())
    logging.captureWarnings(True)

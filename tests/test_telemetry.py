import json
import logging

from wavegate import telemetry
from wavegate.telemetry import FloodGuard, JsonFormatter


def record(line=1, **extra):
    return logging.makeLogRecord({"msg": "denied", "pathname": "a.py", "lineno": line, **extra})


def test_a_flood_from_one_place_silences_no_other_and_is_accounted_for(monkeypatch):
    guard, now = FloodGuard(burst=2, seconds=10), 0
    monkeypatch.setattr(telemetry.time, "monotonic", lambda: now)

    assert [guard.filter(record()) for _ in range(5)] == [True, True, False, False, False]
    assert guard.filter(record(line=2))
    now, later = 10, record()
    assert guard.filter(later)
    assert json.loads(JsonFormatter().format(later))["dropped"] == 3

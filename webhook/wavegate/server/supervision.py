"""Keeping background tasks alive."""

import asyncio
import logging
from collections.abc import Awaitable, Callable

from prometheus_client import Counter

log = logging.getLogger(__name__)

CRASHES = Counter("wavegate_task_crashes", "Background tasks that raised an exception and were restarted.")


async def supervised(task: Callable[[], Awaitable[None]], pause: float = 5) -> None:
    """Start `task` again whenever it crashes.

    Every replica sees the same cluster, so ending the process instead would end them all at once.
    """
    while True:
        try:
            return await task()
        except Exception:
            CRASHES.inc()
            log.exception("a background task crashed, and will be started again")
        await asyncio.sleep(pause)

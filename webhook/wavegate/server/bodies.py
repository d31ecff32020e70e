"""Reading request bodies within limits of size, time and memory."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from starlette.requests import Request

MAX_BODY_BYTES = 8 * 2**20
"""A review holds up to two objects of 3 MiB."""

_SMALL_BYTES = 2**19
_LARGE_AT_ONCE = 4


class RefusalError(Exception):
    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status


class Bodies:
    """Large bodies take turns, and wait in their sockets meanwhile."""

    def __init__(self) -> None:
        self._turns = asyncio.Semaphore(_LARGE_AT_ONCE)

    @asynccontextmanager
    async def read(self, request: Request, deadline: float) -> AsyncIterator[bytes]:
        declared = request.headers.get("content-length")
        size = int(declared) if declared else None
        if size is not None and size > MAX_BODY_BYTES:
            raise _too_large()
        if size is not None and size <= _SMALL_BYTES:
            yield await _receive(request, deadline)
            return
        try:
            async with asyncio.timeout_at(deadline):
                await self._turns.acquire()
        except TimeoutError:
            raise RefusalError(503, "too many large reviews are under way") from None
        try:
            yield await _receive(request, deadline)
        finally:
            self._turns.release()


async def _receive(request: Request, deadline: float) -> bytes:
    chunks, size = [], 0
    try:
        async with asyncio.timeout_at(deadline):
            async for chunk in request.stream():
                size += len(chunk)
                if size > MAX_BODY_BYTES:
                    raise _too_large()
                chunks.append(chunk)
    except TimeoutError:
        raise RefusalError(408, "the body did not arrive within the review's timeout") from None
    return b"".join(chunks)


def _too_large() -> RefusalError:
    return RefusalError(413, f"the body is larger than {MAX_BODY_BYTES // 2**20} MiB")

"""Limits that uvicorn does not set on a connection, so that no client can make the server hold much."""

import asyncio
import time
from typing import cast

from prometheus_client import Counter
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

from wavegate.server.bodies import ARRIVED

DROPPED = Counter("wavegate_connections_dropped", "Connections cut for passing a limit.", ["reason"])

MAX_CONNECTIONS = 640
MAX_HEAD_BYTES = 2**16
_READ_AHEAD_BYTES = 2**15


class Connection(HttpToolsProtocol):
    """At the limit a new connection displaces the stalest, so a crowd of silent ones locks nobody out."""

    _head_bytes = 0
    _last_used = 0.0

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        if len(self.connections) >= MAX_CONNECTIONS:
            others = cast("set[Connection]", self.connections)
            min(others, key=Connection._worth)._drop("crowded")
        super().connection_made(transport)
        self._last_used = time.monotonic()
        # uvicorn starts this clock only after a first answer.
        self.timeout_keep_alive_task = self.loop.call_later(self.timeout_keep_alive, transport.abort)
        if limit_read_ahead := getattr(transport, "set_read_buffer_limits", None):  # Only TLS reads ahead.
            limit_read_ahead(_READ_AHEAD_BYTES)

    def data_received(self, data: bytes) -> None:
        self._head_bytes += len(data)
        super().data_received(data)
        if self._head_bytes > MAX_HEAD_BYTES:
            self._drop("long-head")
        elif self.pipeline:
            # The API server never sends a request ahead of the last answer, and uvicorn would queue them all.
            self._drop("pipelining")

    def on_body(self, body: bytes) -> None:
        self._head_bytes = 0
        super().on_body(body)

    def on_message_complete(self) -> None:
        super().on_message_complete()
        self.scope["state"][ARRIVED] = True

    def on_response_complete(self) -> None:
        self._head_bytes = 0
        self._last_used = time.monotonic()
        super().on_response_complete()

    def _worth(self) -> tuple[bool, float]:
        is_busy = bool(self.cycle) and not self.cycle.response_complete
        return is_busy, self._last_used

    def _drop(self, reason: str) -> None:
        DROPPED.labels(reason).inc()
        self.connections.discard(self)
        # Closing would wait for the client to end TLS in good order.
        self.transport.abort()

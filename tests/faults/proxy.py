"""A relay on loopback that can go silent, as a NAT does when it forgets a connection."""

import asyncio
from contextlib import suppress

from tests.lab.processes import LOOPBACK


class Proxy:
    def __init__(self, port):
        self._target = port
        self._writers = []
        self.silent = False

    async def __aenter__(self):
        self._server = await asyncio.start_server(self._relay, LOOPBACK, 0)
        self.url = f"https://{LOOPBACK}:{self._server.sockets[0].getsockname()[1]}"
        return self

    async def __aexit__(self, *_):
        self._server.close()
        self.reset()
        await self._server.wait_closed()

    def reset(self):
        """Break the connections so far, and relay new ones."""
        self.silent = False
        while self._writers:
            self._writers.pop().transport.abort()

    async def _relay(self, reader, writer):
        self._writers.append(writer)
        with suppress(OSError):
            far_reader, far_writer = await asyncio.open_connection(LOOPBACK, self._target)
            self._writers.append(far_writer)
            await asyncio.gather(self._copy(reader, far_writer), self._copy(far_reader, writer))
        writer.close()

    async def _copy(self, reader, writer):
        with suppress(OSError):
            while data := await reader.read(2**16):
                if not self.silent:
                    writer.write(data)
        writer.close()

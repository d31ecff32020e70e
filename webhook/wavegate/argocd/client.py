"""Argo CD's API, as far as an account that may only `get` Applications reaches."""

import ssl
from pathlib import Path
from typing import Self, TypeVar
from urllib.parse import urlsplit

import aiohttp
import msgspec

from wavegate import __version__

MAX_ANSWER_BYTES = 32 * 2**20

T = TypeVar("T")
Query = list[tuple[str, str]]


class ArgoError(Exception):
    """Argo CD refused, made no sense or could not be reached. The message never holds the token."""

    def __init__(self, message: str, status: int = 0) -> None:
        super().__init__(message)
        self.status = status


class _Refusal(msgspec.Struct):
    message: str = ""


class ArgoClient:
    def __init__(
        self, url: str, token_file: Path, ca_file: Path | None = None, *, seconds: float = 60
    ) -> None:
        parts = urlsplit(url)
        if parts.scheme not in ("https", "http") or not parts.hostname or parts.username:
            raise ArgoError("Argo CD's URL should look like https://argocd-server.argocd.svc")
        try:
            self._trust = ssl.create_default_context(cafile=ca_file)
        except OSError as error:
            raise ArgoError(f"cannot use {ca_file} as Argo CD's CA: {error.strerror or error}") from error
        self._url = url.rstrip("/")
        self._token_file = token_file
        self._seconds = seconds
        self._session: aiohttp.ClientSession | None = None
        self._token()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        if self._session:
            await self._session.close()

    async def get(self, path: str, query: Query, shape: type[T]) -> T:
        self._session = self._session or aiohttp.ClientSession(
            headers={"User-Agent": f"wavegate/{__version__}"},
            timeout=aiohttp.ClientTimeout(total=self._seconds),
        )
        headers = {"Authorization": f"Bearer {self._token()}"}
        try:
            async with self._session.get(
                self._url + path, params=query, headers=headers, ssl=self._trust, allow_redirects=False
            ) as response:
                data = await _read(response)
        except TimeoutError as error:
            raise ArgoError("Argo CD did not answer in time") from error
        except (aiohttp.ClientError, OSError) as error:
            raise ArgoError(f"cannot reach Argo CD: {error or type(error).__name__}") from error
        if response.status != 200:
            raise ArgoError(f"Argo CD answered {response.status}: {_reason(data, response)}", response.status)
        try:
            return msgspec.json.decode(data, type=shape)
        except (ValueError, RecursionError) as error:
            raise ArgoError(f"Argo CD's answer makes no sense: {error}") from error

    def _token(self) -> str:
        """Read for each call, so that a rotated Secret takes effect at once."""
        try:
            token = self._token_file.read_bytes().strip()
        except OSError as error:
            raise ArgoError(f"cannot read the token file {self._token_file}: {error.strerror}") from error
        if len(token.split()) != 1 or not token.isascii() or not token.decode().isprintable():
            raise ArgoError(f"the token file {self._token_file} should hold one token and nothing else")
        return token.decode()


async def _read(response: aiohttp.ClientResponse) -> bytearray:
    data = bytearray()
    async for chunk in response.content.iter_any():
        data += chunk
        if len(data) > MAX_ANSWER_BYTES:
            raise ArgoError(f"Argo CD's answer is larger than {MAX_ANSWER_BYTES // 2**20} MiB")
    return data


def _reason(data: bytearray, response: aiohttp.ClientResponse) -> str:
    try:
        return msgspec.json.decode(data, type=_Refusal).message[:300]
    except (ValueError, RecursionError):
        return response.reason or ""

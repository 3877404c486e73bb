"""The browser's only way out: a SOCKS5 proxy on loopback that applies the address rule to each connection.

Intercepting requests in the browser would miss redirects, WebSockets and workers, and would let a name resolve
differently the second time.
"""

import asyncio
import socket
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, closing, suppress
from dataclasses import dataclass, field

from siteops_core.sdk.addresses import AddressRefused, resolve_public

CONNECT_SECONDS = 10
MOST_BYTES = 500_000_000
_NO_LOGIN_NEEDED = b"\x05\x00"
_CONNECT_BY_NAME = b"\x05\x01\x00\x03"
_GRANTED = b"\x05\x00\x00\x01" + bytes(6)
_DENIED = b"\x05\x02\x00\x01" + bytes(6)


@dataclass
class Proxy:
    allowed_hosts: Sequence[str]
    url: str = ""
    failures: dict[str, str] = field(default_factory=dict)
    """By host, why it could not be reached. The browser itself only learns that it could not."""
    bytes_left: int = MOST_BYTES

    async def serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with closing(writer), suppress(OSError, EOFError, asyncio.CancelledError):
            _, methods = await reader.readexactly(2)
            await reader.readexactly(methods)
            writer.write(_NO_LOGIN_NEEDED)
            # Chromium sends even an address as a name.
            if await reader.readexactly(4) != _CONNECT_BY_NAME:
                return
            host = (await reader.readexactly(ord(await reader.readexactly(1)))).decode(errors="replace")
            remote = await self._connect(host, int.from_bytes(await reader.readexactly(2)))
            writer.write(_GRANTED if remote else _DENIED)
            if remote:
                await asyncio.gather(self._relay(reader, remote[1]), self._relay(remote[0], writer))

    async def _connect(self, host: str, port: int) -> tuple[asyncio.StreamReader, asyncio.StreamWriter] | None:
        try:
            addresses = await asyncio.to_thread(resolve_public, host, port, self.allowed_hosts)
        except AddressRefused as refusal:
            self.failures[host] = str(refusal)
        except socket.gaierror:
            self.failures[host] = f"{host} does not resolve."
        else:
            for address in addresses:
                with suppress(OSError):
                    return await asyncio.wait_for(asyncio.open_connection(address, port), CONNECT_SECONDS)
            self.failures[host] = f"{host} takes no connection on port {port}."
        return None

    async def _relay(self, source: asyncio.StreamReader, sink: asyncio.StreamWriter) -> None:
        with closing(sink), suppress(OSError):
            while self.bytes_left > 0 and (piece := await source.read(64 * 1024)):
                self.bytes_left -= len(piece)
                sink.write(piece)
                await sink.drain()


@asynccontextmanager
async def guarding_proxy(allowed_hosts: Sequence[str]) -> AsyncIterator[Proxy]:
    proxy = Proxy(allowed_hosts)
    with closing(await asyncio.start_server(proxy.serve, "127.0.0.1", 0)) as server:
        proxy.url = f"socks5://127.0.0.1:{server.sockets[0].getsockname()[1]}"
        yield proxy

"""Real websockets on the overview, which note when each marker reaches them."""

import asyncio
import re
import time
import zlib
from collections import defaultdict
from contextlib import suppress
from functools import lru_cache

from websockets.asyncio.client import connect
from websockets.exceptions import ConnectionClosed

MARKER = re.compile(rb"marker-\d+")

# Every socket gets the same frames, and each person's browser would have a machine of its own.
unpacked = lru_cache(4)(zlib.decompress)


@lru_cache(4)
def markers(frame):
    return frozenset(MARKER.findall(frame))


class Sockets:
    def __init__(self):
        self.arrivals, self.tasks, self.bytes = defaultdict(list), [], 0

    async def open(self, site, token, count, revision, page="page=overview&finished=20"):
        address = f"{site.url.replace('http', 'ws')}/live/?{page}&inbox={revision}&trees={revision}"
        for _ in range(count):
            headers = {"Authorization": f"Bearer {token}"}
            socket = await connect(address, additional_headers=headers, max_size=None, compression=None, proxy=None)
            self.tasks.append(asyncio.create_task(self.read(socket)))

    async def read(self, socket):
        seen = set()
        with suppress(ConnectionClosed):
            async with socket:
                while True:
                    frame = await socket.recv(decode=False)
                    now = time.perf_counter()
                    self.bytes += len(frame)
                    if not frame.startswith(b"{"):
                        frame = unpacked(frame)
                    for marker in markers(frame) - seen:
                        seen.add(marker)
                        self.arrivals[marker.decode()].append(now)
                    await socket.send("inbox" if frame.endswith(b'"inbox"}') else "trees")

    async def reached(self, marker, timeout=60):
        """When it got to the last of the sockets."""
        async with asyncio.timeout(timeout):
            while len(self.arrivals[marker]) < len(self.tasks):
                await asyncio.sleep(0.005)
        return max(self.arrivals[marker])

    def close(self):
        for task in self.tasks:
            task.cancel()
        self.tasks = []

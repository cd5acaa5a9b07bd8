"""The size of what a page's websocket carries."""

import json
import random
import re
import zlib

import pytest
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect


def test_a_frame_of_any_size_reaches_a_page_but_a_page_cannot_send_a_large_one(agent_site):
    agent, site = agent_site
    revision = re.search(r'data-revision="(\d+)"', site.api.get("/inbox/").text)[1]
    # Random, so that it stays large when it is compressed; and in many cards, since one card draws only so much.
    noise = random.Random(0)
    requests = [
        {
            "type": "request",
            "id": f"r{number}",
            "kind": "permission",
            "action": "shell",
            "input": {"command": noise.randbytes(5000).hex()},
        }
        for number in range(300)
    ]
    address = f"{site.url.replace('http', 'ws')}/live/?page=inbox&inbox={revision}"
    headers = {"Authorization": site.api.headers["Authorization"]}
    agent.session("Overwrite").report(*requests)
    with connect(address, additional_headers=headers, max_size=None, compression=None, proxy=None) as socket:
        frame = socket.recv(30)
        assert len(frame) > 2**20
        assert "item-r299" in [part[0] for part in json.loads(zlib.decompress(frame))["parts"]]
        with pytest.raises(ConnectionClosed):
            socket.send("x" * (2**20 + 1))
            while True:
                socket.recv(10)

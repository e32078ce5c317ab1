"""Prints each object that passes. Usage: python client.py LINK. It needs `pip install websockets`."""

import json
import sys

from websockets.sync.client import connect

with connect(sys.argv[1].replace("http", "ws", 1).replace("/?", "/ws?"), proxy=None) as socket:
    for text in socket:
        message = json.loads(text)
        if message["type"] == "object":
            print(message["label"] or "something else", flush=True)

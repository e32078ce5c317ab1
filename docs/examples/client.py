"""Prints each object that passes. It needs `pip install websockets`.

Usage: python client.py "LINK", with the whole link that fewcam shows, since that holds the token.
"""

import json
import sys

from websockets.sync.client import connect

with connect(sys.argv[1].replace("http", "ws", 1).replace("/?", "/ws?"), proxy=None) as socket:
    for text in socket:
        message = json.loads(text)
        if message["type"] == "object":
            print(message["label"] or "something else", flush=True)

"""Real receivers of answers: Mosquitto and a UDP socket on loopback, and a pseudo-terminal."""

import contextlib
import getpass
import json
import os
import select
import shutil
import socket
import subprocess
import sys

from paho.mqtt.client import Client
from paho.mqtt.enums import CallbackAPIVersion
from pythonosc.osc_message import OscMessage

from .command import wait_for
from .data import need


class Inbox:
    def __init__(self):
        self.messages = []

    def fetch(self):
        """Add whatever has come."""

    def take(self, count=1):
        """Wait for the next so many."""
        wait_for(lambda: self.fetch() or len(self.messages) >= count)
        taken, self.messages[:count] = self.messages[:count], []
        return taken

    def until(self, wanted):
        """Pass over messages up to such a one."""
        return wait_for(lambda: next(filter(wanted, self.take(max(len(self.messages), 1))), None))


class OscReceiver(Inbox):
    def __init__(self, udp):
        super().__init__()
        self._udp, self.target = udp, f"osc://127.0.0.1:{udp.getsockname()[1]}"

    def fetch(self):
        while select.select([self._udp], [], [], 0)[0]:
            message = OscMessage(self._udp.recv(65536))
            self.messages.append([message.address, *message.params])


@contextlib.contextmanager
def osc_receiver():
    with socket.socket(type=socket.SOCK_DGRAM) as udp:
        udp.bind(("127.0.0.1", 0))
        yield OscReceiver(udp)


class Board(Inbox):
    """Its port is a link, so that it can be plugged in again under the same name."""

    def __init__(self, link):
        super().__init__()
        self._link, self.target, self._rest, self._ends = link, f"serial:{link}", b"", ()

    def plug_in(self):
        import tty

        self._ends = os.openpty()
        tty.setraw(self._ends[1])
        self._link.symlink_to(os.ttyname(self._ends[1]))

    def unplug(self):
        self._link.unlink(missing_ok=True)
        for end in self._ends:
            os.close(end)
        self._ends = ()

    def write(self, data):
        os.write(self._ends[0], data)

    def fetch(self):
        while select.select([self._ends[0]], [], [], 0)[0]:
            *lines, self._rest = (self._rest + os.read(self._ends[0], 65536)).split(b"\n")
            self.messages += [line.decode("ascii") for line in lines]


@contextlib.contextmanager
def board(folder):
    need(sys.platform == "linux", "Linux's pseudo-terminals")
    port = Board(folder / "port")
    port.plug_in()
    try:
        yield port
    finally:
        port.unplug()


class Broker:
    def __init__(self, folder, login, more, certificate):
        self._program = shutil.which("mosquitto", path=f"{os.environ['PATH']}{os.pathsep}/usr/sbin")
        need(self._program, "Mosquitto")
        with socket.create_server(("127.0.0.1", 0)) as spare, socket.create_server(("127.0.0.1", 0)) as second:
            self.port, self.encrypted_port = spare.getsockname()[1], second.getsockname()[1]
        if certificate:
            more += (
                f"\nlistener {self.encrypted_port} 127.0.0.1\ncertfile {certificate.file}\nkeyfile {certificate.file}"
            )
        self.address, self.login, self._settings = f"127.0.0.1:{self.port}", login, folder / "mosquitto.conf"
        if login:
            subprocess.run(["mosquitto_passwd", "-b", "-c", folder / "passwords", *login], check=True)
        access = f"password_file {folder / 'passwords'}" if login else "allow_anonymous true"
        self._settings.write_text(f"user {getpass.getuser()}\nlistener {self.port} 127.0.0.1\n{access}\n{more}\n")

    def start(self):
        self.process = subprocess.Popen([self._program, "-c", self._settings], stderr=subprocess.PIPE, text=True)
        assert any("running" in line for line in self.process.stderr)

    def kill(self):
        self.process.kill()
        self.process.communicate()


@contextlib.contextmanager
def broker(folder, login=None, more="", certificate=None):
    """`more` is added to its settings."""
    server = Broker(folder, login, more, certificate)
    server.start()
    try:
        yield server
    finally:
        if server.process.poll() is None:
            server.kill()


@contextlib.contextmanager
def listening(server, status=False):
    """Every answer on the broker, with its `topic` added. With `status`, the retained topics instead, as pairs."""
    inbox, client, subscribed = Inbox(), Client(CallbackAPIVersion.VERSION2), []

    def heard(_client, _data, message):
        if message.topic.endswith(("/state", "/availability", "/config")) == status:
            text = message.payload.decode()
            inbox.messages.append((message.topic, text) if status else {"topic": message.topic, **json.loads(text)})

    client.on_message = heard
    client.on_subscribe = lambda *_: subscribed.append(True)
    if server.login:
        client.username_pw_set(*server.login)
    client.connect("127.0.0.1", server.port)
    client.subscribe("#")
    client.loop_start()
    try:
        wait_for(lambda: subscribed)
        yield inbox
    finally:
        client.disconnect()
        client.loop_stop()

"""Open connections to receivers. Each raises OSError when it fails, and is then thrown away."""

import contextlib
import socket
import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from ..certificates import Verifier
from .home_assistant import Device
from .messages import Message
from .targets import Target

if TYPE_CHECKING:
    from paho.mqtt.reasoncodes import ReasonCode

TIMEOUT_SECONDS = 3
BOUNCE_SECONDS = 0.01
"""How long a computer on the local network takes to say that nothing listens at a UDP port."""


class Refused(Exception):
    """The receiver did not take this message, though the link still works. The text says why."""


class Link:
    def __init__(self, target: Target, request: Callable[[], None]) -> None:
        """Connects. `request` is for a receiver that can ask for an answer."""
        self.target = target
        self.ready_at = 0.0
        """The time from which the receiver listens."""
        self.broken = threading.Event()

    def send(self, message: Message) -> None:
        raise NotImplementedError

    def close(self) -> None:
        """May be called from another thread, and more than once."""


class FileLink(Link):
    """It holds no file open, so a reader may move or empty one at any time."""

    def __init__(self, target: Target, request: Callable[[], None]) -> None:
        super().__init__(target, request)
        self._path = Path(target.place)
        if not self._path.is_fifo():  # Opening a named pipe waits for its reader.
            with self._path.open("a+b") as file:
                file.seek(max(file.tell() - 1, 0))
                if file.read(1) not in (b"", b"\n"):  # An editor or a full disk has left the last line open.
                    file.write(b"\n")

    def send(self, message: Message) -> None:
        with self._path.open("ab") as file:
            if self.target.kind == "jsonl":
                file.write(message.json_line())
            else:
                file.write(message.csv_header() * (file.seekable() and not file.tell()) + message.csv_line())


class OscLink(Link):
    def __init__(self, target: Target, request: Callable[[], None]) -> None:
        super().__init__(target, request)
        found = socket.getaddrinfo(target.place, target.port, type=socket.SOCK_DGRAM)
        # Most OSC programs listen on IPv4 alone, and `localhost` may come as IPv6 first.
        family, kind, _, _, self._address = min(found, key=lambda entry: entry[0] != socket.AF_INET)
        # Only a connected socket hears of a closed port. It then fails to send its next packet too.
        self._socket, self._connected = socket.socket(family, kind), socket.socket(family, kind)
        for each in (self._socket, self._connected):
            each.setsockopt(socket.SOL_SOCKET, socket.SO_BROADCAST, 1)
        self._connected.settimeout(BOUNCE_SECONDS)

    def send(self, message: Message) -> None:
        packets = message.osc_packets(self.target.topic)
        if not message.requested:
            for packet in packets:
                self._socket.sendto(packet, self._address)
            return
        try:
            self._connected.connect(self._address)
            for packet in packets:
                self._connected.sendall(packet)
            with contextlib.suppress(TimeoutError):  # UDP has no receipts, so silence is the best news.
                self._connected.recv(65536)
        except ConnectionError as error:
            raise Refused("nothing listens at that port") from error

    def close(self) -> None:
        self._socket.close()
        self._connected.close()


class MqttLink(Link):
    def __init__(self, target: Target, request: Callable[[], None]) -> None:
        super().__init__(target, request)
        self._availability = f"{target.topic}/availability"
        self._device = Device(target.topic)
        self._online = False
        self._refusals: dict[int, str] = {}
        # Only from version 5 does a broker say that it has refused a message.
        if (verdict := self._connect(5)) in (None, "Unsupported protocol version"):
            verdict = self._connect(4)
        if verdict != "Success":
            cure = f"Give {target.address.partition(':')[0]}://user:password@host/topic"
            raise OSError(f"the broker says “{verdict}”. {cure}" if verdict else "no MQTT broker answers there")
        if target.status:
            self._online = True
            self._client.publish(self._availability, "online", qos=1, retain=True)

    def _connect(self, version: int) -> str | None:
        """Returns the broker's verdict, if it gives one. MQTT 3.1.1 is version 4."""
        from paho.mqtt.client import Client
        from paho.mqtt.enums import CallbackAPIVersion, MQTTProtocolVersion

        target, protocol = self.target, MQTTProtocolVersion(version)
        self._client = client = Client(CallbackAPIVersion.VERSION2, protocol=protocol, reconnect_on_failure=False)
        self.broken = broken = threading.Event()
        verdicts, answered = [], threading.Event()

        def connected(*details: object) -> None:
            verdicts.append(str(details[3]))
            answered.set()

        def disconnected(*_: object) -> None:
            broken.set()
            answered.set()

        def published(_client: object, _data: object, number: int, reason: "ReasonCode", _more: object) -> None:
            if reason.is_failure:
                self._refusals[number] = f"the broker says “{reason}”"

        client.on_connect, client.on_disconnect, client.on_publish = connected, disconnected, published
        client.connect_timeout = TIMEOUT_SECONDS
        if target.encrypted:
            client.tls_set_context(Verifier())
        if target.login:
            client.username_pw_set(*target.login)
        if target.status:
            client.will_set(self._availability, "offline", qos=1, retain=True)
        client.connect(target.place, target.port, keepalive=10)
        client.loop_start()
        answered.wait(TIMEOUT_SECONDS)
        if verdicts != ["Success"]:
            client.disconnect()
        return next(iter(verdicts), None)

    def send(self, message: Message) -> None:
        self._refusals.clear()
        receipts = [receipt := self._client.publish(self.target.topic, message.mqtt_payload(), qos=1)]
        for place, text in self._device.news(message).items() if self.target.status else ():
            receipts.append(self._client.publish(place, text, qos=1, retain=True))
        # Waiting for the broker's receipt keeps the backlog here, where old answers can be dropped.
        with contextlib.suppress(RuntimeError):  # Its way of saying that the connection has gone.
            receipts[-1].wait_for_publish(TIMEOUT_SECONDS)  # They come in order.
            if receipt.mid in self._refusals:
                raise Refused(self._refusals[receipt.mid])
            if receipt.is_published():
                return
        raise OSError("the broker has stopped answering")

    def close(self) -> None:
        online, self._online = self._online, False
        if online and not self.broken.is_set():  # A broker sends the last will only for a connection that breaks.
            with contextlib.suppress(RuntimeError):
                self._client.publish(self._availability, "offline", qos=1, retain=True).wait_for_publish(0.3)
        self._client.disconnect()


class SerialLink(Link):
    def __init__(self, target: Target, request: Callable[[], None]) -> None:
        import serial

        super().__init__(target, request)
        try:
            # With no time-out on writing: a board that is busy must not be reset by opening its port again.
            self._port = serial.Serial(target.place, target.baud, timeout=0.2, exclusive=True)
        except OSError:
            raise
        except Exception as error:  # A rate that the driver lacks, or `termios.error` from a board that is restarting.
            raise OSError(str(error.args[-1])) from error
        self.ready_at = time.monotonic() + target.wait
        self._writing = threading.Lock()
        self._listener = threading.Thread(target=self._listen, args=(request,), name="serial", daemon=True)
        self._listener.start()

    def send(self, message: Message) -> None:
        with self._writing:
            self._port.write(line := message.serial_line())
        time.sleep(10 * len(line) / self.target.baud)  # Or the system's buffer would fill with old answers.

    def close(self) -> None:
        self.broken.set()
        with contextlib.suppress(OSError):
            self._port.cancel_read()
            self._port.cancel_write()
        self._listener.join()
        with self._writing, contextlib.suppress(OSError):
            self._port.close()

    def _listen(self, request: Callable[[], None]) -> None:
        try:
            while not self.broken.is_set():
                if self._port.read() == b"?":
                    self.ready_at = 0.0  # A board that asks has started.
                    request()
        except OSError:
            pass
        finally:
            self.broken.set()


LINKS = {"jsonl": FileLink, "csv": FileLink, "osc": OscLink, "mqtt": MqttLink, "serial": SerialLink}


def serial_ports() -> dict[str, str]:
    """Each port's description. Those with no device behind them, which every PC has, come last."""
    from serial.tools.list_ports import comports

    ports = sorted(comports(), key=lambda port: (port.vid is None, port.device))
    return {port.device: port.description for port in ports}

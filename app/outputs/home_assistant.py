"""Home Assistant's MQTT discovery: the messages that make fewcam appear there as a device."""

import functools
import hashlib
import json
from importlib.metadata import version

from ...core.results import Form, Result
from .messages import Message


class Device:
    """One connection's retained messages. Each zone has a topic of its own, which is quiet while others change."""

    def __init__(self, topic: str) -> None:
        self._topic = topic
        self._configs: dict[str, str] = {}
        self._states: dict[str, object] = {}

    def news(self, message: Message) -> dict[str, str]:
        """Payloads by topic. An empty one removes what was retained there, and with it an entity that has gone."""
        topic, result = self._topic, message.result
        if not message.requested and self._states.get(state_topic(topic)) == result.state:
            return {}
        answers: dict[str | None, Result] = {None: result} | dict(result.zones)
        configs = {
            place: text
            for zone, answer in answers.items()
            for place, text in discovery_messages(topic, answer.prediction.form, zone).items()
        }
        states = {state_topic(topic, zone): answer for zone, answer in answers.items()}
        news = {place: "" for place in (*self._configs, *self._states) if place not in configs and place not in states}
        news |= {place: text for place, text in configs.items() if self._configs.get(place) != text}
        for place, answer in states.items():
            if message.requested or self._states.get(place) != answer.state:
                news[place] = Message(answer).mqtt_payload()
        self._configs, self._states = configs, {place: answer.state for place, answer in states.items()}
        return news


def state_topic(topic: str, zone: str | None = None) -> str:
    """A zone's name is one level of it, whatever characters it has."""
    level = zone and "".join(f"%{ord(each):02X}" if each in "%/+#" else each for each in zone)
    return f"{topic}/zones/{level}/state" if zone else f"{topic}/state"


@functools.lru_cache(1024)
def discovery_messages(topic: str, form: Form, zone: str | None = None) -> dict[str, str]:
    """Payloads by topic. The device follows from the topic, so it outlives a restart and a change of project."""
    device, state = f"fewcam_{_digest(topic)}", state_topic(topic, zone)
    prefix = f"zone_{_digest(zone)}_" if zone else ""
    return {
        f"homeassistant/sensor/{device}/{prefix}{name}/config": json.dumps(
            {
                "name": (zone if name == "label" else f"{zone} {name}") if zone else name.title(),
                "unique_id": f"{device}_{prefix}{name}",
                "state_topic": state,
                "value_template": template,
                "availability_topic": f"{topic}/availability",
                **({"json_attributes_topic": state} if name == "label" else {}),
                **({} if name in ("label", *form.words) else {"state_class": "measurement"}),
                "device": {"identifiers": [device], "name": f"fewcam {topic}", "sw_version": version("fewcam")},
            }
        )
        for name, template in _templates(form).items()
    }


def _templates(form: Form) -> dict[str, str]:
    """A sensor for the label, for each number, and for each list: its words, or else its length."""
    label = f"{{{{ 'Camera lost' if value_json['class'] < 0 else value_json.label or {form.nothing!r} }}}}"
    numbers = {name: f"{{{{ value_json.get({name!r}) }}}}" for name, empty in form.empty.items() if empty is None}
    lists = {
        name: f"{{{{ value_json.get({name!r}, []) | count }}}}" for name, empty in form.empty.items() if empty == ()
    }
    words = {name: f"{{{{ value_json.get({name!r}, []) | join(', ') }}}}" for name in form.words}
    return {"label": label, **numbers, **lists, **words}


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:12]

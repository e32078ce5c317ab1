"""Home Assistant's MQTT discovery: the messages that make fewcam appear there as a device."""

import hashlib
import json
from importlib.metadata import version

from ...core.results import Form


def _templates(form: Form) -> dict[str, str]:
    """A sensor for the label, for each number, and for the length of each list."""
    label = f"{{{{ 'Camera lost' if value_json['class'] < 0 else value_json.label or {form.nothing!r} }}}}"
    numbers = {name: f"{{{{ value_json.get({name!r}) }}}}" for name, empty in form.empty.items() if empty is None}
    lists = {
        name: f"{{{{ value_json.get({name!r}, []) | count }}}}" for name, empty in form.empty.items() if empty == ()
    }
    return {"label": label, **numbers, **lists}


def discovery_messages(topic: str, form: Form) -> dict[str, str]:
    """Payloads by topic. The device follows from the topic, so it outlives a restart and a change of project."""
    device = f"fewcam_{hashlib.sha256(topic.encode()).hexdigest()[:12]}"
    return {
        f"homeassistant/sensor/{device}/{name}/config": json.dumps(
            {
                "name": name.title(),
                "unique_id": f"{device}_{name}",
                "state_topic": f"{topic}/state",
                "value_template": template,
                "availability_topic": f"{topic}/availability",
                **({"json_attributes_topic": f"{topic}/state"} if name == "label" else {"state_class": "measurement"}),
                "device": {"identifiers": [device], "name": f"fewcam {topic}", "sw_version": version("fewcam")},
            }
        )
        for name, template in _templates(form).items()
    }

"""Home Assistant's MQTT discovery: the messages that make fewcam appear there as a device."""

import hashlib
import json
from importlib.metadata import version

_LABEL = "{{ 'Camera lost' if value_json['class'] < 0 else value_json.label or 'NOTHING' }}"
_SENSORS = {
    "classify": {"label": _LABEL.replace("NOTHING", "None of these")},
    "detect": {
        "label": _LABEL.replace("NOTHING", "No objects"),
        "objects": "{{ value_json.get('objects', []) | count }}",
    },
    "inspect": {"label": _LABEL.replace("NOTHING", "No part"), "anomaly": "{{ value_json.get('anomaly') }}"},
}


def discovery_messages(topic: str, task: str) -> dict[str, str]:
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
        for name, template in _SENSORS[task].items()
    }

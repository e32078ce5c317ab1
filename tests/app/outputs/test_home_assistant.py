import json

import jinja2

from fewcam.app.outputs.home_assistant import discovery_messages
from fewcam.core.tasks.catalogue import TASKS


def test_an_inspections_reasons_are_read_out_and_are_no_measurement():
    sensors = {
        each["name"]: each for each in map(json.loads, discovery_messages("shop", TASKS["inspect"].form).values())
    }
    template = jinja2.Template(sensors["Reasons"]["value_template"])
    assert template.render(value_json={"reasons": ["missing", "colour"]}) == "missing, colour"
    assert {name for name, each in sensors.items() if "state_class" in each} == {"Anomaly", "Objects"}

"""Describing the public interface of whichever fewcam is imported, so that two releases can be compared."""

import csv
import dataclasses
import inspect
import json
import subprocess
import sys

import numpy as np

from .data import PRODUCTS, SAMPLES, class_folders, photographs
from .exported import session_of
from .receivers import broker, listening

RELEASE = SAMPLES / "release-1"
TINY_RECIPE = "widths = [4, 8, 8, 16]\nsize = 16\nepochs = 1\ncycles = 1\nbatch = 16\n"


def released(part):
    return json.loads((RELEASE / "interface.json").read_text())[part]


def python_api():
    """Each public function's, class's and method's parameters, by its dotted name. An attribute has None."""
    from fewcam import core
    from fewcam.core import public

    outcomes, features = [], core.FeatureSet.of([np.eye(8)], [0, 1] * 4)
    result = core.evaluate(features, ["ncm"], core.Plan(ways=2, queries=1, episodes=1), outcomes.append)
    things = {name: getattr(core, name) for name in public.__all__}
    things |= {"Calibration": type(result.calibration["ncm"]), "Outcome": type(outcomes[0])}
    api = {}
    for name, thing in things.items():
        api[name] = _parameters(thing) if inspect.isfunction(thing) or dataclasses.is_dataclass(thing) else None
        if inspect.isclass(thing):
            for member in sorted({*dir(thing), *thing.__annotations__} - set(dir(Exception))):
                if not member.startswith("_"):
                    value = getattr(thing, member, None)
                    api[f"{name}.{member}"] = _parameters(value) if inspect.isfunction(value) else None
    return api


def _parameters(function):
    def default(value):
        return "required" if value is inspect.Parameter.empty else "function" if callable(value) else repr(value)

    return [f"{p.name} {p.kind.name} {default(p.default)}" for p in inspect.signature(function).parameters.values()]


def command_line():
    """Each argument and flag, by its command and its name."""
    from fewcam.app.cli.main import fewcam

    return {
        f"{name} {flag}": {
            "takes": [parameter.nargs, parameter.multiple, getattr(parameter, "is_flag", False)],
            "required": parameter.required,
            "choices": list(getattr(parameter.type, "choices", ())),
        }
        for name, command in fewcam.commands.items()
        for place, parameter in enumerate(command.params)
        for flag in (parameter.opts if parameter.param_type_name == "option" else [f"argument {place + 1}"])
    }


def head_options():
    from fewcam.core import load_head

    return [f"{name}:{option}" for name in ("ncm", "soft-kmeans", "fusion") for option in vars(load_head(name))]


def key_paths(value, prefix=""):
    """Every key of a JSON value, with the keys that lead to it."""
    if isinstance(value, list):
        return {path for each in value for path in key_paths(each, prefix)}
    if isinstance(value, dict):
        return {path for key, each in value.items() for path in (prefix + key, *key_paths(each, f"{prefix}{key}."))}
    return set()


def run(folder, *arguments):
    command = [sys.executable, "-P", "-m", "fewcam.app", *map(str, arguments)]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def _columns(path):
    return dict.fromkeys(next(csv.reader(path.read_text("utf-8-sig").splitlines())))


def _answers(folder):
    run(
        folder, "teach", "p.fewcam", class_folders(folder / "shop", PRODUCTS[:2], slice(1)), "--model=fast", "--crops=1"
    )
    run(folder, "export", "p.fewcam", "p.onnx")
    with broker(folder) as mqtt, listening(mqtt) as heard:
        outputs = [f"--output={target}" for target in (f"mqtt://{mqtt.address}/t", "a.csv", "a.jsonl")]
        printed = run(folder, "predict", "p.fewcam", photographs("Lime")[0], "--json", *outputs)
        published = heard.take()
    exported = session_of(folder / "p.onnx")
    return {
        "stdout": json.loads(printed),
        "mqtt": published,
        "jsonl": json.loads((folder / "a.jsonl").read_text()),
        "csv": _columns(folder / "a.csv"),
        "onnx": dict.fromkeys(each.name for each in (*exported.get_inputs(), *exported.get_outputs())),
        "onnx metadata": dict(exported.get_modelmeta().custom_metadata_map),
    }


def _benchmark(folder):
    def benchmark(*arguments):
        return json.loads(run(folder, "benchmark", *arguments, "--episodes=4", "--shots=1", "--json"))

    shops = [class_folders(folder / f"shop{at}", PRODUCTS[at::2], slice(2)) for at in (0, 1)]
    found = [benchmark(*shops, "--model=fast", "--crops=1", "--queries=1", "--csv=a.csv", "--per-episode=b.csv")]
    for protocol in ("imbalanced", "stream", "open-set", "semi-supervised"):
        found.append(benchmark(SAMPLES / "easy_parity.npz", "--protocol", protocol))
    return {"stdout": found, "csv": _columns(folder / "a.csv"), "per-episode": _columns(folder / "b.csv")}


def _train(folder):
    (folder / "tiny.toml").write_text(TINY_RECIPE)
    shop = class_folders(folder / "shop", PRODUCTS[:4], slice(8))
    card = json.loads(run(folder, "train", shop, "--recipe=tiny.toml", "--out=m", "--device=cpu", "--json"))
    return {"card": card, "metrics": _columns(folder / "m" / "metrics.csv")}


REPORTS = {
    "answers": _answers,
    "benchmark": _benchmark,
    "train": _train,
    "doctor": lambda folder: json.loads(run(folder, "doctor", "--json")),
    "speed": lambda folder: json.loads(run(folder, "speed", "--model=fast", "--crops=1", "--frames=1", "--json")),
}
"""Each runs some commands in an empty folder, and returns what they wrote for programs to read."""

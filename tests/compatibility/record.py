"""Records a release for the tests in this folder. Run it with that release imported, and give it a new folder."""

import json
import sys
import tempfile
from pathlib import Path

from PIL import Image

from fewcam.core import open_project
from helpers import interface
from helpers.data import SAMPLES, photographs


def record(out):
    out.mkdir(parents=True)
    described = {
        "python": interface.python_api(),
        "command line": interface.command_line(),
        "head options": interface.head_options(),
    }
    for name, report in interface.REPORTS.items():
        with tempfile.TemporaryDirectory() as folder:
            described[name] = sorted(interface.key_paths(report(Path(folder))))
    (out / "interface.json").write_text(json.dumps(described, indent=1) + "\n")

    project = open_project(out / "project.fewcam", model="fast", crops=3, strictness=0.4, device="cpu")
    for name, product in (("Bananas", "Banana"), ("=Limões", "Lime")):
        shots = (Image.open(file).resize((144, 96)) for file in photographs(product)[:2])
        project.teach(name, *shots, background=product == "Lime")
    queries = [photographs(product)[2].relative_to(SAMPLES) for product in ("Banana", "Lime", "Garlic")]
    answers = interface.run(SAMPLES, "predict", project.path, *queries, "--json", "--precision=float32")
    (out / "answers.jsonl").write_text(answers)


if __name__ == "__main__":
    record(Path(sys.argv[1]).absolute())

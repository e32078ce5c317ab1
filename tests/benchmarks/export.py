"""How often an exported file gives `predict`'s `best`. Five pictures of each class teach, and the others are judged."""

import shutil
import tempfile
from pathlib import Path

import numpy as np

from helpers.command import fewcam, json_lines
from helpers.data import data
from helpers.exported import exported_answers


def compare(folder, name):
    classes, project = sorted(data("objects", name).iterdir()), folder / "p.fewcam"
    for path in classes:
        (folder / "shots" / path.name).mkdir(parents=True)
        for file in sorted(path.iterdir())[:5]:
            shutil.copyfile(file, folder / "shots" / path.name / file.name)
    fewcam("teach", project, folder / "shots").check_returncode()
    queries = [file for path in classes for file in sorted(path.iterdir())[5:15]]
    for head in ("fusion", "ncm"):
        fewcam("export", project, folder / "p.onnx", "--head", head).check_returncode()
        exported = exported_answers(folder / "p.onnx", queries)
        for precision in ("float32", "auto"):
            done = fewcam("predict", project, *queries, "--json", "--head", head, "--precision", precision)
            answers = json_lines(done.stdout)
            pairs = list(zip(answers, exported, strict=True))
            same = sum(ours["best"] == list(ours["scores"])[np.argmax(scores)] for ours, (scores, _) in pairs)
            gap = max(abs(ours["familiarity"] - familiarity) for ours, (_, familiarity) in pairs)
            print(f"{name}, {head}, {precision}: {same} of {len(queries)}; familiarity within {gap:.4f}", flush=True)


if __name__ == "__main__":
    for name in ("grocery", "eth80-cups"):
        with tempfile.TemporaryDirectory() as scratch:
            compare(Path(scratch), name)

"""Checks and times the CUDA path, with no network. `make gpu-check` runs it. Usage: gpu_check.py [DEVICE]

The weights are random, but for the bundled model's. With the device `cpu` it rehearses the same steps at a small size.
"""

import gc
import json
import os
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import timm
import torch
import transformers
from PIL import Image
from safetensors.torch import save_file

from fewcam.app import latency
from fewcam.app.cli.speed import as_text, task_lines
from fewcam.app.task_latency import measure_tasks
from fewcam.core.backbones.backbone import NORMALISATIONS
from fewcam.core.backbones.catalogue import MODELS
from fewcam.core.backbones.crops import crop_box
from fewcam.core.backbones.model import load_model, prepare
from fewcam.core.backbones.networks.resnet12 import ResNet12
from fewcam.core.backbones.runtimes.cuda_graphs import Replayed
from fewcam.core.backbones.runtimes.torch_runtime import TorchRuntime
from fewcam.core.backbones.weights.cache import Fetched, write_fetched
from fewcam.core.data.data_sets import read_data_set
from fewcam.core.heads.geometry import unit
from fewcam.core.progress import silent
from fewcam.core.tasks.catalogue import TASKS
from fewcam.core.workflow.fitting import FitContext
from fewcam.trainer.class_split import ClassSplit
from fewcam.trainer.corpus import read_corpus
from fewcam.trainer.distributed import ProcessGroup
from fewcam.trainer.learner import Learner
from fewcam.trainer.recipe import Member, load_recipe
from helpers.command import fewcam

MIN_COSINE = 0.999

PATCHES = [task.patches for task in TASKS.values() if task.patches]


def random_hub_models(folder):
    """Put random weights where the downloaded ones would be, in a cache of this run's own."""
    shape = {"hidden_size": 384, "num_attention_heads": 6, "image_size": 518}
    transformers.Dinov2Model(transformers.Dinov2Config(**shape)).save_pretrained(folder / "dinov2")
    for backbone in (*MODELS["accurate"], *MODELS["default"], *PATCHES):
        name = "dinov2" if backbone.library == "dinov2" else backbone.name.partition(".")[0]
        weights = folder / name / "model.safetensors"
        if not weights.exists():
            weights.parent.mkdir()
            save_file(timm.create_model(name).state_dict(), weights)
        write_fetched(backbone, Fetched(name, "random", str(weights), backbone.size, *NORMALISATIONS["imagenet"]))


def random_ensemble(folder):
    """The paper's full setting: three ResNet12s at 84 px."""
    files = [folder / f"{at}.pt" for at in range(3)]
    for file in files:
        torch.save(ResNet12([64, 160, 320, 640]).state_dict(), file)
    return ",".join(map(str, files))


def worst_cosine(model, frames, crops):
    """Against float32 on the CPU. Several frames of one size, so that the later ones replay a recorded graph."""
    reference, worst = TorchRuntime(model.backbones, prepare(model.backbones, onnx=False), "cpu"), 1.0
    for at, frame in enumerate(frames):
        cuts = [(frame.pixels, [crop_box(at + index, 1280, 720) for index in range(crops)])]
        for ours, theirs in zip(model.runtime.embed(cuts), reference.embed(cuts), strict=True):
            worst = np.minimum(worst, np.vecdot(unit(ours), unit(theirs)).min())
    return worst


def runs_the_other_tasks(frame, frames, device):
    """The row for hands needs Google's two files, in FEWCAM_WEIGHTS or from the network."""
    pixels, cosines = frame.pixels[None, :280, :420].transpose(0, 3, 1, 2).astype(np.float32), []
    for backbone in PATCHES:
        reference = TorchRuntime([backbone], prepare([backbone], onnx=False), "cpu").run_patches(pixels)
        ours = load_model("default", device, precision="auto" if device == "cuda" else "float32", patches=backbone)
        cosines.append(np.vecdot(unit(ours.patches.run(pixels)), reference).min())
    print(f"\nLeast cosine to the CPU's patches: {np.min(cosines):.5f}")
    rows, notes = measure_tasks(frames, FitContext(sys.exit, silent, device, "auto" if device == "cuda" else "float32"))
    print(*task_lines(rows), *notes, sep="\n")
    return bool(np.min(cosines) >= MIN_COSINE)


def trains(folder, scenes, device):
    for at, scene in enumerate(scenes):
        (folder / "pictures" / str(at)).mkdir(parents=True)
        for frame in scene:
            Image.fromarray(frame.pixels).resize((128, 72)).save(folder / "pictures" / str(at) / f"{frame.index}.png")
    (folder / "few.toml").write_text('extends = "smoke"\nepochs = 2\nepoch_pictures = 256\n')
    options = "--recipe", folder / "few.toml", "--out", folder / "trained", "--device", device, "--json"
    done = fewcam("train", folder / "pictures", *options)
    print("Training:", json.loads(done.stdout)["validation"] if done.returncode == 0 else done.stderr)
    return done.returncode == 0


def replays_steps_faithfully(folder):
    """Recorded and padded steps against plain ones. The rate is low, so that rounding does not set them apart."""
    recipe = replace(load_recipe("smoke"), precision="float32", rate=1e-4, widths=(5, 20, 40, 75))
    group, classes = ProcessGroup(torch.device("cuda")), read_data_set(folder / "pictures", sys.exit).classes
    base = read_corpus(ClassSplit(classes, classes, ()), recipe, group.device, sys.exit, silent).base
    quick, plain = (Learner(recipe, Member("y", 0), base, group, multiple=multiple) for multiple in (0, 1))
    plain.records_steps = False
    ours, theirs = (torch.stack(list(learner.losses(range(30)))) for learner in (quick, plain))
    gap = (ours - theirs).abs().max().item()
    print(f"Recorded steps: the loss goes from {ours[0]:.3f} to {ours[-1]:.3f}, within {gap:.4f} of plain steps'")
    return quick.records_steps and gap < 0.02


def survives_a_step_that_cannot_be_recorded():
    def waiting(pictures, boxes):
        return pictures * boxes.sum().item()

    results = []
    for step in (waiting, torch.mul):  # The next model must still work.
        replayed = Replayed()
        results += [replayed(step, torch.ones(1), torch.tensor([float(at)])).item() for at in range(6)]
    print("Around a failed recording:", results)
    return results == [*range(6)] * 2


def frees_a_replaced_model(frame):
    def memory_after_a_model():
        model = load_model("accurate", "cuda")
        for _ in range(2):  # Too few for a recording, whose new stream would get a lasting workspace.
            model.embed(frame.pixels, range(2))
        del model
        return torch.cuda.memory_allocated()

    gc.collect()
    gc.disable()
    first, second = memory_after_a_model(), memory_after_a_model()
    gc.enable()
    print(f"A replaced model leaves {second - first} bytes on the GPU")
    return second <= first


def main(folder, device="cuda"):
    if device == "cuda" and not torch.cuda.is_available():
        sys.exit("PyTorch finds no CUDA device here.")
    print(torch.cuda.get_device_name() if device == "cuda" else device)
    crops, frames = (2, 3) if device == "cpu" else (30, 100)
    scenes = latency.demo_scenes()
    passed = trains(folder, scenes, device)
    random_hub_models(folder)
    for name in ("easy", random_ensemble(folder), "accurate"):
        model = load_model(name, device, precision="float32" if device == "cpu" else "auto")
        if device == "cpu":
            model = replace(model, runtime=TorchRuntime(model.backbones, prepare(model.backbones, onnx=False), "cpu"))
        cosine = worst_cosine(model, [scene[0] for scene in scenes], 2)
        passed &= bool(cosine >= MIN_COSINE)
        print(f"\nLeast cosine to the CPU's features: {cosine:.5f}")
        print(as_text(latency.measure_latency(model, crops, "fusion", frames, silent)), flush=True)
    passed &= runs_the_other_tasks(scenes[0][0], frames, device)
    if device == "cuda":
        passed &= replays_steps_faithfully(folder)
        passed &= frees_a_replaced_model(scenes[0][0])
        passed &= survives_a_step_that_cannot_be_recorded()
    sys.exit(0 if passed else "The check failed.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["FEWCAM_CACHE"] = scratch
        main(Path(scratch), *sys.argv[1:])

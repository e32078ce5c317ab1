"""`fewcam speed`."""

import json
from typing import Any

import click

from .console import Skipped, one_line, progress_display, say
from .options import crops_option, device_option, head_option, model_option, precision_option


@click.command(short_help="Time a frame's way to its answer, beside other runtimes.")
@model_option()
@head_option()
@crops_option
@device_option
@precision_option
@click.option(
    "--frames", type=click.IntRange(min=1), default=100, metavar="N", help="Frames to time with each runtime: 100."
)
@click.option("--json", "as_json", is_flag=True, help="Print JSON in place of the table.")
def speed(
    model: str | None,
    head: str | None,
    crops: int | None,
    device: str,
    precision: str | None,
    frames: int,
    as_json: bool,
) -> int:
    """Time the window's whole step, from a 1280x720 frame to the answers, with 5 classes of 5 shots.

    Plain PyTorch, and OpenVINO if it is installed, take turns with it on the same frames.
    Unless --model is given, hands, detection and inspection are timed too.
    """
    from ...core.backbones.model import load_model
    from ...core.workflow.fitting import FitContext
    from ..latency import measure_latency
    from ..session.model_loader import on_its_own_thread
    from ..task_latency import measure_tasks

    with progress_display() as report:
        loaded = on_its_own_thread(lambda: load_model(model or "default", device, report, precision or "auto"))
        outcome = measure_latency(loaded, crops or loaded.default_crops, head or "fusion", frames, report)
        context = FitContext(Skipped(), report, device, precision or "auto")
        outcome["tasks"], notes = ([], []) if model else measure_tasks(frames, context)
        outcome["notes"] += notes
    for remark in filter(None, [loaded.device.advice, *outcome["notes"]]):
        say(remark)
    click.echo(json.dumps(outcome, indent=1) if as_json else as_text(outcome))
    return 0


def as_text(outcome: dict[str, Any]) -> str:
    from ...core.text import counted

    about, rows = outcome["settings"], outcome["results"]
    backbones = ", ".join(map("{} by {}".format, about["backbones"], rows[0]["engines"]))
    lines = [
        one_line(f"{about['device'].upper()}, {counted(about['crops_a_frame'], 'crop')} a frame: {backbones}"),
        "",
        f"{'':14}{'median ms':>10}{'95% ms':>9}{'× fewcam':>10}{'crops':>7}{'networks':>10}{'heads':>7}"
        + ("  beside float32: same best, cosine" if rows[0]["float32"] else ""),
    ]
    for row in rows:
        times = f"{row['median_ms']:10.1f}{row['p95_ms']:9.1f}{row['median_ms'] / rows[0]['median_ms']:10.2f}"
        shares = "{crops:7.0%}{networks:10.0%}{heads:7.0%}".format(**row["stages"])
        faithful = "{agreement:27.0%}{cosine:8.3f}".format(**row["float32"]) if row["float32"] else ""
        lines.append(f"{row['name']:14}{times}{shares}{faithful}")
    lines += task_lines(outcome.get("tasks", []))
    if about["floor_ms"]:
        arithmetic = f"{about['gflop']:.1f} GFLOP at {about['gflop_a_second']:.0f} GFLOP/s"
        lines += ["", f"Arithmetic floor in {about['floor_precision']}: {about['floor_ms']:.1f} ms ({arithmetic})"]
    return "\n".join(lines)


def task_lines(rows: list[dict[str, Any]]) -> list[str]:
    return ["{name:14}{median_ms:10.1f}{p95_ms:9.1f}".format(**row) for row in rows]

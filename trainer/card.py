"""The card: what a trained model is, and how it came to be. Writing it is what makes a folder a model."""

import contextlib
import json
import subprocess
from collections.abc import Mapping
from datetime import UTC, datetime
from importlib.metadata import distribution, version
from pathlib import Path
from typing import Any

from ..core.backbones.weights.local import FORMAT_VERSION
from .recipe import Member
from .schedule import RunContext


def make_card(context: RunContext, started_as: Mapping[str, Any]) -> dict[str, Any]:
    recipe, validation, folder = context.recipe, context.validation, context.folder
    states = (folder.tensors(folder.weights(member)) for member in recipe.members)
    views = [validation.features(validation.network(state), state["base_mean"]) for state in states]
    backbones = [_entry(context, member) for member in recipe.members]
    return {
        "format": FORMAT_VERSION,
        "size": recipe.size,
        "normalisation": recipe.normalisation,
        "seed": recipe.seed,
        "validation": {
            "accuracy": validation.accuracy(views),
            "head": "ncm",
            "crops": 1,
            "ways": validation.plans[0].ways,
            "episodes": validation.plans[0].episodes,
            "per_class": recipe.validation_pictures,
        },
        "hardware": list(dict.fromkeys(name for entry in backbones for name in entry["hardware"])),
        "minutes": round(sum(entry["minutes"] for entry in backbones), 1),
        "finished": datetime.now(UTC).isoformat(timespec="seconds"),
        "backbones": backbones,
        **started_as,
    }


def _entry(context: RunContext, member: Member) -> dict[str, Any]:
    record = context.folder.record(member)
    paces = [row["pictures_per_second"] for row in record.history]
    return {
        "title": f"ResNet12 {member.name}",
        "file": context.folder.weights(member).name,
        "method": member.method,
        "seed": member.seed,
        "widths": context.recipe.widths,
        "steps": record.step,
        "kept_epoch": record.kept_epoch,
        "validation": record.validation,
        "hardware": record.hardware,
        "minutes": round(record.seconds / 60, 1),
        "pictures_per_second": round(sum(paces) / len(paces)),
    }


def provenance() -> dict[str, Any]:
    return {"commit": _commit(), "versions": {name: version(name) for name in ("fewcam", "torch")}}


def _commit() -> str | None:
    """Of the checkout that is running, or of the git URL that pip installed. A wheel has none."""
    checkout = Path(__file__).resolve().parents[1]
    if (checkout / ".git").exists():
        with contextlib.suppress(OSError):
            command = ["git", "describe", "--always", "--dirty", "--abbrev=40", "--exclude=*"]
            return subprocess.run(command, cwd=checkout, capture_output=True, text=True).stdout.strip() or None
    origin = json.loads(distribution("fewcam").read_text("direct_url.json") or "{}")
    return origin.get("vcs_info", {}).get("commit_id")

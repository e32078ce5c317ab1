"""Fetching weights from the Hugging Face hub. Runs in the child process."""

from pathlib import Path
from typing import Any

from huggingface_hub import hf_hub_download
from tqdm import tqdm

from ...errors import DownloadError, ModelError
from ...progress import Progress, Report
from ..backbone import NORMALISATIONS, Backbone
from .cache import Fetched


def fetch(backbone: Backbone, report: Report, revision: str | None) -> Fetched:
    report(Progress(f"Downloading {backbone.title}"))
    if repository := backbone.repository:
        files = ["config.json", "model.safetensors"] if backbone.library == "dinov2" else ["model.safetensors"]
        size, (mean, std) = 224, NORMALISATIONS["imagenet"]
    else:
        card = _timm_card(backbone.name)
        repository, files = card.hf_hub_id, [card.hf_hub_filename or "model.safetensors"]
        size, mean, std = card.input_size[-1], list(card.mean), list(card.std)
    weights = [_download(backbone, repository, file, revision, report) for file in files][-1]
    # The hub's cache keeps each file in a folder named for its commit.
    return Fetched(repository, weights.parent.name, str(weights), backbone.size or size, mean, std)


def _timm_card(name: str) -> Any:
    import timm

    try:
        card = timm.get_pretrained_cfg(name)
    except RuntimeError:  # A known architecture with an unknown tag.
        card = None
    if card is None or not card.hf_hub_id:
        raise ModelError(f"timm has no pretrained model called {name!r}. Its names are at huggingface.co/timm.")
    return card


def _download(backbone: Backbone, repository: str, file: str, revision: str | None, report: Report) -> Path:
    class Bar(tqdm):
        def display(self, *_: Any, **__: Any) -> None:
            report(Progress(f"Downloading {backbone.title}", int(self.n), int(self.total or 0)))

        def update(self, n: float | None = 1) -> None:
            super().update(n)
            self.display()  # tqdm skips quick updates, and the last before a stall would never be shown.

    try:
        return Path(hf_hub_download(repository, file, revision=revision, tqdm_class=Bar))
    except Exception as error:  # The hub's client, its HTTP library and the disk share no narrower base.
        cause = str(error).strip().partition("\n")[0].partition(". ")[0].rstrip(".") or type(error).__name__
        raise DownloadError(
            f"Could not download {backbone.title} from huggingface.co ({cause}). "
            "Check the connection and try again. The model called easy needs no download."
        ) from error

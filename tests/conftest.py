import os

import pytest

from fewcam.core.backbones.model import load_model

os.environ["QT_QPA_PLATFORM"] = "offscreen"


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """No test touches the user's own projects or preferences. The model cache is shared, to download only once."""
    monkeypatch.setenv("FEWCAM_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


@pytest.fixture(scope="session")
def default_model():
    return load_model("default", "cpu")


@pytest.fixture(scope="session")
def fast_model():
    return load_model("fast", "cpu")

"""Questions that need a dialog. The preview goes on behind them."""

from importlib.metadata import version
from pathlib import Path

from PyQt6.QtCore import Qt
from PyQt6.QtWidgets import QDialog, QDialogButtonBox, QFileDialog, QGridLayout, QInputDialog, QMessageBox, QWidget

from ...core.pictures.folders import ARCHIVE_SUFFIXES, EXAMPLE_SUFFIXES, PICTURE_SUFFIXES, VIDEO_SUFFIXES
from .parts import Label
from .theme import em

_PROJECTS = "fewcam projects (*.fewcam)"


def ask_new_project(parent: QWidget, folder: Path) -> Path | None:
    return _ask_new_file(parent, "New Project", folder, {_PROJECTS: ".fewcam"})


def ask_answers_file(parent: QWidget, folder: Path) -> Path | None:
    kinds = {"Spreadsheet (*.csv)": ".csv", "JSON lines (*.jsonl)": ".jsonl"}
    return _ask_new_file(parent, "Write Answers to File", folder, kinds)


def ask_project(parent: QWidget, folder: Path) -> Path | None:
    name, _ = QFileDialog.getOpenFileName(parent, "Open Project", str(folder), f"{_PROJECTS};;All files (*)")
    return Path(name) if name else None


def ask_onnx_file(parent: QWidget, proposal: Path) -> Path | None:
    name, _ = QFileDialog.getSaveFileName(parent, "Export as ONNX", str(proposal), "ONNX files (*.onnx)")
    if not name or name.lower().endswith(".onnx"):
        return Path(name) if name else None
    # The dialog has asked about replacing the name as it was typed, and not this one.
    return ask_onnx_file(parent, path) if (path := Path(f"{name}.onnx")).exists() else path


def ask_new_folder(parent: QWidget, proposal: Path, holding: str = "pictures") -> Path | None:
    name, _ = QFileDialog.getSaveFileName(parent, "Export to a New Folder", f"{proposal} {holding}")
    return Path(name) if name else None


def ask_pictures(parent: QWidget, title: str = "Add Pictures") -> list[Path]:
    kinds = _kinds("Pictures, videos, zips and Teachable Machine projects", EXAMPLE_SUFFIXES | ARCHIVE_SUFFIXES)
    return [Path(name) for name in QFileDialog.getOpenFileNames(parent, title, "", kinds)[0]]


def ask_media(parent: QWidget, kinds: str) -> Path | None:
    name, _ = QFileDialog.getOpenFileName(parent, "Choose a File", "", kinds)
    return Path(name) if name else None


def ask_video(parent: QWidget) -> str:
    return QFileDialog.getOpenFileName(parent, "Play a Video", "", _kinds("Videos", VIDEO_SUFFIXES))[0]


def ask_head_file(parent: QWidget) -> str:
    return QFileDialog.getOpenFileName(parent, "Run a Head from a Python File", "", "Python files (*.py)")[0]


def ask_folder(parent: QWidget, title: str) -> str:
    return QFileDialog.getExistingDirectory(parent, title)


def ask_text(parent: QWidget, title: str, question: str) -> str:
    text, accepted = QInputDialog.getText(parent, title, question)
    return (text or "").strip() if accepted else ""


def show_keys(parent: QWidget, keys: list[tuple[str, str]]) -> None:
    dialog = QDialog(parent)
    dialog.setWindowTitle("Keys")
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    grid, rows = QGridLayout(dialog), (len(keys) + 1) // 2
    grid.setContentsMargins(*[em(parent, 1.2)] * 4)
    grid.setHorizontalSpacing(em(parent))
    grid.setColumnMinimumWidth(2, em(parent, 0.5))
    for at, (key, meaning) in enumerate(keys):
        grid.addWidget(Label(key, "strong"), at % rows, 3 * (at // rows))
        grid.addWidget(Label(meaning), at % rows, 3 * (at // rows) + 1)
    close = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
    close.rejected.connect(dialog.reject)
    grid.addWidget(close, rows, 0, 1, 5)
    dialog.open()


def show_about(parent: QWidget) -> None:
    QMessageBox.about(
        parent,
        "About fewcam",
        f"fewcam {version('fewcam')}\n\nA few-shot camera classifier, after EASY (Bendou et al., 2022) and MDFM "
        "(Shao et al., 2021).\n\nEverything runs on this computer. No picture leaves it unless you share it.",
    )


def _ask_new_file(parent: QWidget, title: str, folder: Path, suffixes: dict[str, str]) -> Path | None:
    """`suffixes` has each kind's."""
    # fewcam replaces neither a project nor a file of answers, so the dialog must not offer to.
    keep = QFileDialog.Option.DontConfirmOverwrite
    name, kind = QFileDialog.getSaveFileName(parent, title, str(folder), ";;".join(suffixes), options=keep)
    if not name or name.lower().endswith(tuple(suffixes.values())):
        return Path(name) if name else None
    return Path(name + (suffixes.get(kind) or next(iter(suffixes.values()))))


def _kinds(title: str, suffixes: frozenset[str]) -> str:
    patterns = " ".join(f"*{suffix} *{suffix.upper()}" for suffix in sorted(suffixes))
    return f"{title} ({patterns});;All files (*)"


SOUNDS = _kinds("Sounds", frozenset({".wav", ".mp3", ".ogg", ".flac", ".aiff"}))
PICTURES = _kinds("Pictures", PICTURE_SUFFIXES)

"""The desktop bundle, for PyInstaller. `make bundle` runs it, and `make bundle-cuda` adds `-- --cuda`."""

import re
import shutil
import subprocess
import sys
import sysconfig
from importlib import metadata
from pathlib import Path

from PyInstaller.building.api import COLLECT, EXE, PYZ
from PyInstaller.building.build_main import Analysis
from PyInstaller.building.osx import BUNDLE
from PyInstaller.config import CONF
from PyInstaller.utils.hooks import collect_dynamic_libs
from PyQt6.QtCore import QSize
from PyQt6.QtGui import QImageReader

from fewcam.core.backbones.catalogue import parse_model
from fewcam.core.backbones.model import prepare
from fewcam.core.backbones.weights.landmark_weights import FILES, checked_file
from fewcam.core.backbones.weights.packed import pack
from fewcam.core.progress import silent

CUDA = "--cuda" in sys.argv
NAME = "fewcam-cuda" if CUDA else "fewcam"
ROOT, STAGE = Path(CONF["specpath"]), Path(CONF["workpath"]) / "stage"

PYTORCH = ["torch", "torchvision", "timm", "hf_xet", "matplotlib", "onnxscript", "onnx_ir", "sympy", "fewcam.trainer"]
NEVER = [
    "_pytest",
    "easyfsl",
    "hypothesis",
    "nncf",
    "openvino",
    "pandas",
    "pyarrow",
    "pytest",
    "scipy",
    "sklearn",
    "tkinter",
    "transformers",
    "trio",
]
VERSIONS_READ = {"fewcam", "numpy", "onnxruntime", "onnxruntime-ep-webgpu", "pillow", "torch"}
UNUSED = ("Qt6Pdf", "qpdf", "Qt6/translations", "cv2/data", "mpl-data/sample_data")
# Sound effects and speech need neither Qt's media player nor what that brings in.
PLAYER = ("plugins/multimedia", "Qt6FFmpegStub", "Qt6Qml", "Qt6Quick", "QtQml", "QtQuick")
QT_FFMPEG = re.compile(
    r"(PyQt6/.*/)?(lib)?(avcodec|avformat|avutil|swresample|swscale)(\.so\.\d+|-\d+\.dll|\.\d+\.dylib)"
)
GTK = ("libqgtk3", "libgtk", "libgdk", "libatk", "libcairo", "libepoxy", "libpango", "libpixman")
STRIPPED = (
    "libpython*",
    "python3*/lib-dynload/*.so",
    "PyQt6/*.so",
    "PIL/_imaging.*.so",
    "yaml/*.so",
    "cryptography/**/*.so",
    "libx265*",
    "libdav1d*",
    "libicui18n*",
)
"""Only these, since stripping breaks some of the libraries that wheels bring."""


def stage() -> list[str]:
    """The four folders under the one name that they are installed as, with the models. Returns their modules."""
    shutil.rmtree(STAGE, ignore_errors=True)
    for name in ("app", "assets", "core", "trainer"):
        shutil.copytree(ROOT / name, STAGE / "fewcam" / name, ignore=shutil.ignore_patterns("__pycache__"))
    (STAGE / "fewcam/__init__.py").touch()
    (STAGE / "start.py").write_text("from fewcam.app.bundled import main\n\nmain()\n")
    backbones = parse_model("default")
    for backbone, fetched in zip(backbones, prepare(backbones, onnx=False), strict=True):
        pack(backbone, fetched, STAGE / "fewcam/assets/packed")
    for model, files in FILES.items():
        for file in files:
            (STAGE / "fewcam/assets/packed" / file.name).write_bytes(checked_file(model, file, silent))
    icon = QImageReader(str(ROOT / "assets/icon.svg"))
    icon.setScaledSize(QSize(512, 512))
    if not icon.read().save(str(STAGE / "fewcam.png")):
        sys.exit(f"Cannot draw the icon: {icon.errorString()}")
    modules = (path.relative_to(STAGE).with_suffix("").parts for path in (STAGE / "fewcam").rglob("*.py"))
    return [".".join(parts) for parts in modules if not parts[-1].startswith("__") and (CUDA or parts[1] != "trainer")]


def notices(analysis: Analysis) -> list[tuple[str, str, str]]:
    """The licence files of every package that went in, and the versions that fewcam reads as it runs."""
    used = {str(Path(source).resolve()) for _, source, _ in (*analysis.pure, *analysis.binaries) if source}
    python = (Path(folder, "LICENSE.txt") for folder in (sysconfig.get_path("stdlib"), sys.base_prefix))
    entries = [("licences/Python/LICENSE.txt", str(file), "DATA") for file in python if file.is_file()][:1]
    for package in metadata.distributions():
        files = {file: Path(str(package.locate_file(file))).resolve() for file in package.files or ()}
        if package.name != "fewcam" and used.isdisjoint(map(str, files.values())):
            continue
        texts = [file for file, path in files.items() if file.suffix not in (".py", ".pyc", ".h") and path.is_file()]
        legal = [file for file in texts if any(word in str(file).lower() for word in ("licen", "copying", "notice"))]
        about = [file for file in texts if file.parts[1:] == ("METADATA",)]
        for file in legal or about:  # Some name their licence, and bring no text of it.
            name = "-".join(file.parts[1:]) or file.name
            entries.append((f"licences/{package.name}/{name}", str(files[file]), "DATA"))
        if package.name.lower() in VERSIONS_READ:
            entries += [(str(file), str(files[file]), "DATA") for file in about]
    return entries


analysis = Analysis(
    [str(STAGE / "start.py")],
    hiddenimports=stage() + (["timm", "torchvision", "onnxscript"] if CUDA else []),
    # torchvision loads its operators by path, and timm cannot be imported without them.
    binaries=(collect_dynamic_libs("torchvision", search_patterns=["*.so", "*.pyd", "*.dll"]) if CUDA else [])
    + collect_dynamic_libs("onnxruntime_ep_webgpu"),
    pathex=[str(STAGE)],
    datas=[(str(STAGE / "fewcam/assets"), "fewcam/assets")],
    excludes=NEVER + ([] if CUDA else [*PYTORCH, "fsspec", "pydoc_data", "pygments", "readline", "setuptools"]),
    hooksconfig={"matplotlib": {"backends": ["Agg", "SVG"]}},
    module_collection_mode={"onnxscript": "pyz+py"},  # It reads its own source.
)
files = [
    entry
    for entry in (*analysis.binaries, *analysis.datas, *notices(analysis))
    if not any(part in Path(entry[0]).as_posix() for part in UNUSED + PLAYER + GTK)
    and not (QT_FFMPEG.fullmatch(Path(entry[0]).as_posix()) and "PyQt6" in entry[0] + entry[1])
]
archive, icon = PYZ(analysis.pure), str(STAGE / "fewcam.png")
# On Linux one program serves both. Elsewhere a double click must open no console, and a command needs one.
consoles = {"fewcam": True} if sys.platform == "linux" else {"fewcam-window": False, "fewcam": True}
programs = [
    EXE(archive, analysis.scripts, exclude_binaries=True, name=name, console=console, icon=icon)
    for name, console in consoles.items()
]
folder = COLLECT(*programs, files, name=NAME)
for extra in (STAGE / "fewcam.png", ROOT / "docs/licences.md"):
    shutil.copy(extra, folder.name)
if sys.platform == "linux":
    inside = Path(folder.name, "_internal")
    subprocess.run(["strip", *(file for pattern in STRIPPED for file in inside.glob(pattern))], check=True)
if sys.platform == "darwin":
    about = {
        "CFBundleExecutable": "fewcam-window",
        "LSBackgroundOnly": False,
        "NSCameraUsageDescription": "fewcam recognises what you show it. No picture leaves this computer.",
    }
    BUNDLE(folder, name=f"{NAME}.app", icon=icon, version=metadata.version("fewcam"), info_plist=about)

"""Installs fewcam into `.venv` at the first use, and runs it. Usage: python start.py [--full] [fewcam's arguments]

PyTorch is several gigabytes, and the built-in models run on a CPU without it. So it is left out, unless this is Linux
with an NVIDIA card, or `--full` asks for it.
"""

import os
import re
import shutil
import signal
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")
STAMP = VENV / "requirements.txt"
MINORS = range(14, 10, -1)
"""Of the Pythons for which ONNX Runtime has wheels, the newest first."""
NEEDS_PYTORCH = re.compile(r"(torch|torchvision|timm|onnxscript|matplotlib)\b")


def is_suitable(python: "list[str]") -> bool:
    """There are no wheels for 32 bits either, or for a free-threaded build."""
    test = (
        "import sys, sysconfig; "
        "print(sys.version_info[:2], sys.maxsize > 2**32, bool(sysconfig.get_config_var('Py_GIL_DISABLED')))"
    )
    try:
        answer = subprocess.run([*python, "-c", test], stdin=subprocess.DEVNULL, capture_output=True, text=True).stdout
    except OSError:
        return False
    return answer.strip() in [f"(3, {minor}) True False" for minor in MINORS]


def suitable_python() -> "list[str]":
    others = (["py", f"-3.{minor}"] if sys.platform == "win32" else [f"python3.{minor}"] for minor in MINORS)
    for python in ([sys.executable], *others):
        if is_suitable(python):
            return python
    this = "{}.{}".format(*sys.version_info)
    sys.exit(
        f"fewcam needs a 64-bit Python from 3.{MINORS[-1]} to 3.{MINORS[0]}, and this {this} will not do. "
        f"Get Python 3.{MINORS[0]} at python.org, and run this again. The two can be installed side by side."
    )


def requirements(*, full: bool) -> "list[str]":
    import tomllib

    every = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]["dependencies"]
    return [each for each in every if full or not NEEDS_PYTORCH.match(each)]


def install(*, full: bool) -> None:
    """Nothing is done, and no network is needed, once the stamp says that these requirements are met."""
    met = STAMP.read_text(encoding="utf-8").splitlines() if STAMP.exists() and PYTHON.exists() else []
    full = full or any(map(NEEDS_PYTORCH.match, met)) or (sys.platform == "linux" and bool(shutil.which("nvidia-smi")))
    wanted = [*requirements(full=full), f"# For {ROOT}"]
    if met == wanted:
        return
    # An environment that an unsuitable Python has left behind is made afresh.
    venv = [*suitable_python(), "-m", "venv", *([] if is_suitable([str(PYTHON)]) else ["--clear"]), VENV]
    print(f"Installing fewcam into {VENV}. This takes a few minutes, once.", file=sys.stderr, flush=True)
    pip = [PYTHON, "-m", "pip", "install", "--disable-pip-version-check"]
    steps = [
        (venv, "On Debian, Ubuntu or a Raspberry Pi: sudo apt install python3-venv"),
        ([*pip, "--prefer-binary", *wanted[:-1]], "Check the network, and that the README lists this system."),
        ([*pip, "--no-deps", "--editable", ROOT], "Check the network."),
    ]
    for command, cure in steps:
        if subprocess.run(command, stdout=sys.stderr).returncode:
            sys.exit(f"The installation failed, as said above. {cure}")
    STAMP.write_text("\n".join(wanted), encoding="utf-8")


def main(arguments: "list[str]") -> None:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit(subprocess.run([*suitable_python(), __file__, *arguments]).returncode)
    full = arguments[:1] == ["--full"]
    install(full=full)
    command = [str(PYTHON), "-P", "-m", "fewcam.app", *arguments[full:]]
    if sys.platform != "win32":
        os.execv(PYTHON, command)
    signal.signal(signal.SIGINT, lambda *_: None)  # fewcam gets Ctrl+C too, and ends in its own time.
    sys.exit(subprocess.run(command).returncode)


if __name__ == "__main__":
    main(sys.argv[1:])

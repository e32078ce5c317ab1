"""What Qt needs from a Linux system. Without it Qt aborts, with no word of the cure.

It uses the standard library alone, so that the Makefile can run it before anything is installed.
"""

import ctypes
import os
import shutil
import sys

_INSTALLERS = ("apt-get", "dnf", "pacman")
_COMMANDS = ("sudo apt-get install", "sudo dnf install", "sudo pacman -S")

# Each library's package, for each of the installers.
_ALWAYS = {
    "libEGL.so.1": ("libegl1", "libglvnd-egl", "libglvnd"),
    "libGL.so.1": ("libgl1", "libglvnd-glx", "libglvnd"),
    "libglib-2.0.so.0": ("libglib2.0-0", "glib2", "glib2"),
    "libdbus-1.so.3": ("libdbus-1-3", "dbus-libs", "dbus"),
    "libfontconfig.so.1": ("libfontconfig1", "fontconfig", "fontconfig"),
    "libxkbcommon.so.0": ("libxkbcommon0", "libxkbcommon", "libxkbcommon"),
}
_FOR_X11 = {
    "libX11-xcb.so.1": ("libx11-xcb1", "libX11-xcb", "libx11"),
    "libxkbcommon-x11.so.0": ("libxkbcommon-x11-0", "libxkbcommon-x11", "libxkbcommon-x11"),
    "libxcb-cursor.so.0": ("libxcb-cursor0", "xcb-util-cursor", "xcb-util-cursor"),
    "libxcb-icccm.so.4": ("libxcb-icccm4", "xcb-util-wm", "xcb-util-wm"),
    "libxcb-image.so.0": ("libxcb-image0", "xcb-util-image", "xcb-util-image"),
    "libxcb-keysyms.so.1": ("libxcb-keysyms1", "xcb-util-keysyms", "xcb-util-keysyms"),
    "libxcb-randr.so.0": ("libxcb-randr0", "libxcb", "libxcb"),
    "libxcb-render-util.so.0": ("libxcb-render-util0", "xcb-util-renderutil", "xcb-util-renderutil"),
    "libxcb-shape.so.0": ("libxcb-shape0", "libxcb", "libxcb"),
    "libxcb-sync.so.1": ("libxcb-sync1", "libxcb", "libxcb"),
    "libxcb-xfixes.so.0": ("libxcb-xfixes0", "libxcb", "libxcb"),
}


def obstacle() -> str | None:
    """Why no window can open here, and the cure."""
    if sys.platform != "linux":
        return None
    platform = os.environ.get("QT_QPA_PLATFORM") or (
        "wayland" if os.environ.get("WAYLAND_DISPLAY") else "xcb" if os.environ.get("DISPLAY") else None
    )
    if platform is None or (platform == "xcb" and not os.environ.get("DISPLAY")):
        return "There is no screen to open a window on (DISPLAY is not set). `teach` and `predict` need none."
    return missing_libraries(x11=platform == "xcb")


def missing_libraries(*, x11: bool) -> str | None:
    missing = {name: packages for name, packages in (_ALWAYS | (_FOR_X11 if x11 else {})).items() if not _loads(name)}
    if not missing:
        return None
    for at, installer in enumerate(_INSTALLERS):
        if shutil.which(installer):
            packages = " ".join(dict.fromkeys(packages[at] for packages in missing.values()))
            return f"The window needs system libraries that are missing. Install them with: {_COMMANDS[at]} {packages}"
    return f"The window needs system libraries that are missing. Install the packages that hold {', '.join(missing)}."


def _loads(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True


if __name__ == "__main__" and sys.platform == "linux":
    sys.exit(missing_libraries(x11=not os.environ.get("WAYLAND_DISPLAY")))

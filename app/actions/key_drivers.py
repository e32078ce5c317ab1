"""Each system's way to make a key go down or up."""

from collections.abc import Callable

from ...core.errors import FewcamError

Touch = Callable[[str, bool], None]
"""Takes a character or a key's name, and whether it goes down."""

_X11_NAMES = {
    **{"space": "space", "enter": "Return", "esc": "Escape", "backspace": "BackSpace"},
    **{"shift": "Shift_L", "ctrl": "Control_L", "alt": "Alt_L", "cmd": "Super_L"},
}


def pynput_keys() -> Touch:
    from pynput.keyboard import Controller, Key

    controller = Controller()
    return lambda name, down: controller.touch(Key[name] if name[1:] else name, down)


def x11_keys() -> Touch:
    """On Linux, pynput cannot be installed without a compiler."""
    from Xlib import XK, X, display, error
    from Xlib.ext.xtest import fake_input

    try:
        screen = display.Display()
    except error.DisplayError as failure:
        raise FewcamError("Cannot press keys, because the screen that DISPLAY names cannot be reached.") from failure

    def touch(name: str, down: bool) -> None:
        symbol = XK.string_to_keysym(_X11_NAMES.get(name, name.title())) if name[1:] else ord(name)
        code, level = next(iter(screen.keysym_to_keycodes(symbol)), (0, 0))
        if not code:
            raise FewcamError(f"This keyboard has no key “{name}”. Choose another for the action.")
        codes = [screen.keysym_to_keycode(XK.string_to_keysym("Shift_L"))] * (level == 1) + [code]
        for each in codes if down else codes[::-1]:
            fake_input(screen, X.KeyPress if down else X.KeyRelease, each)
        screen.sync()

    return touch

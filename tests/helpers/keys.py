"""Another program's window on a virtual screen, which notes the keys that it gets."""

import contextlib

from Xlib import XK, X, display

from .receivers import Inbox


class KeyWindow(Inbox):
    def __init__(self, screen):
        super().__init__()
        self._screen = screen
        self._window = screen.screen().root.create_window(
            0, 0, 50, 50, 0, X.CopyFromParent, event_mask=X.KeyPressMask | X.KeyReleaseMask
        )
        self._window.map()
        screen.change_keyboard_control(auto_repeat_mode=X.AutoRepeatModeOff)
        self.focus()

    def focus(self):
        self._window.set_input_focus(X.RevertToParent, X.CurrentTime)
        self._screen.sync()

    def fetch(self):
        """As `+a` for a key that goes down, and `-a`."""
        names = {symbol: name[3:] for name, symbol in vars(XK).items() if name.startswith("XK_")}
        while self._screen.pending_events():
            if (event := self._screen.next_event()).type in (X.KeyPress, X.KeyRelease):
                self.messages.append(
                    "-+"[event.type == X.KeyPress] + names[self._screen.keycode_to_keysym(event.detail, 0)]
                )


@contextlib.contextmanager
def key_window(environment):
    with contextlib.closing(display.Display(environment["DISPLAY"])) as screen:
        yield KeyWindow(screen)

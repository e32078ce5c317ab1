"""The Boxes menu, of a project that detects."""

from functools import partial

from PyQt6.QtWidgets import QWidget

from ...session import commands
from ..boxes.layer import BoxLayer
from ..bridge import Bridge
from .menu import Menu


class BoxesMenu(Menu):
    def __init__(self, owner: QWidget, bridge: Bridge, layer: BoxLayer) -> None:
        super().__init__("&Boxes", owner)
        editor, choose_line = layer.editor, partial(bridge.submit, commands.choose_line)
        self.command("&Draw a Box", layer.new_box, "D")
        self.command("Select &Next Box", lambda: layer.freeze() and editor.select_next(1), ".", repeats=True)
        self.command("Select &Previous Box", lambda: layer.freeze() and editor.select_next(-1), ",", repeats=True)
        self.command("Not &This", lambda: editor.name(None), "X")
        self.command("&Remove Box\tDelete", lambda: editor.frame and editor.remove())
        self.command("&Accept Proposals\tEnter", lambda: editor.frame and editor.accept_proposals())
        self.addSeparator()
        line = self.submenu("Counting &Line")
        line.command("&Draw", layer.start_line)
        line.command("Down the &Middle", lambda: choose_line((0.5, 0, 0.5, 1)))
        line.command("&Across the Middle", lambda: choose_line((0, 0.5, 1, 0.5)))
        line.command("&Remove", lambda: choose_line(None))
        self.command("Reset &Counts", partial(bridge.submit, commands.reset_counts))
        self.only_for(lambda task: task.rules.boxes, *self.actions(), *filter(None, [self.menuAction()]))

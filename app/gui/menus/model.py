"""The Model menu."""

from functools import partial

from PyQt6.QtWidgets import QWidget

from ....core.backbones.catalogue import LANDMARK_MODELS
from ...session import commands, events
from .. import dialogs
from ..bridge import Bridge
from ..head_strip import HEAD_TITLES
from ..strictness import Strictness
from .menu import Choice, Menu

_MODELS = {
    "default": "Default",
    "accurate": "Accurate (best with a GPU)",
    "fast": "Fast (for slow computers)",
    "hands": "Hands (for signs and gestures)",
    "body": "Body (for poses)",
    "easy": "Easy (needs no download)",
}
_OTHER_QUESTION = "A timm model, as in timm:resnet50.a1_in1k, a checkpoint's path,\nor several models joined by commas:"


class ModelMenu(Menu):
    def __init__(self, owner: QWidget, bridge: Bridge, strictness: Strictness) -> None:
        super().__init__("&Model", owner)
        self._bridge = bridge
        self._model = Choice(self, _MODELS, partial(bridge.submit, commands.choose_model))
        self.command("&Trained Model…", self._ask_folder)
        self.command("&Other Model…", self._ask_model)
        models = self.actions()
        self._crops = Choice(
            self.submenu("&Crops"),
            {n: str(n) for n in (1, 4, 8, 16, 30)},
            partial(bridge.submit, commands.choose_crops),
        )
        self.addSeparator()
        self._head = Choice(self, HEAD_TITLES, partial(bridge.submit, commands.choose_head))
        self.command("Head from &File…", self._ask_head)
        self.command("Next &Head", partial(bridge.submit, commands.next_head), "H")
        self.only_for(lambda task: task.has_heads, *self.actions())
        self.only_for(lambda task: "model" in task.options and not task.models, *models)
        for name in LANDMARK_MODELS:
            self.only_for(lambda task, name=name: task.has_heads or name in task.models, self._model.actions[name])
        self.addSeparator()
        self.command("More &Strict", lambda: strictness.nudge(1), "]", repeats=True)
        self.command("L&ess Strict", lambda: strictness.nudge(-1), "[", repeats=True)
        self._watching = self.switch("&Learn by Watching", partial(bridge.submit, commands.set_pseudo_labeling), "L")
        self.only_for(lambda task: task.has_heads, self._watching)

    def handle(self, event: events.Event) -> None:
        match event:
            case events.ModelInUse(name=name, crops=crops):
                self._model.mark(name)
                self._crops.mark(crops)
            case events.HeadChosen(name):
                self._head.mark(name)
            case events.ProjectOpened():
                self._watching.setChecked(False)

    def _ask_head(self) -> None:
        if file := dialogs.ask_head_file(self.owner):
            self._bridge.submit(commands.choose_head, file)

    def _ask_folder(self) -> None:
        if folder := dialogs.ask_folder(self.owner, "A Folder That fewcam train Wrote"):
            self._bridge.submit(commands.choose_model, folder)

    def _ask_model(self) -> None:
        if name := dialogs.ask_text(self.owner, "Other Model", _OTHER_QUESTION):
            self._bridge.submit(commands.choose_model, name)

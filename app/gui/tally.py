"""How many objects have passed."""

from functools import partial

from PyQt6.QtWidgets import QHBoxLayout, QWidget

from ..session import commands, events
from .bridge import Bridge
from .overlay import UNKNOWN
from .parts import Label, button
from .theme import em


class Tally(QWidget):
    """It is shown on request, and whenever an output gets one answer for each object, or labels are events."""

    def __init__(self, bridge: Bridge) -> None:
        super().__init__()
        self._bridge, self._asked = bridge, False
        self.text = Label(role="strong", wrap=True)
        row = QHBoxLayout(self)
        row.setContentsMargins(*[em(self, 0.5)] * 4)
        row.addWidget(self.text, 1)
        row.addWidget(button("Reset", partial(bridge.submit, commands.reset_counts), "Reset the tally"))
        self.hide()

    def ask(self, wanted: bool) -> None:
        self._asked = wanted
        self._bridge.session.count_objects("tally", wanted)
        self._show()

    def handle(self, event: events.Event) -> None:
        if isinstance(
            event, events.TallyChanged | events.ContentsChanged | events.OutputsChosen | events.ProjectOpened
        ):
            self._show()

    def _show(self) -> None:
        snapshot = self._bridge.session.snapshot
        names = {entry.number: entry.name for entry in snapshot.contents.classes} | {0: UNKNOWN}
        counts = [f"{count} × {names[number]}" for number, count in snapshot.tally if number in names]
        momentary = snapshot.project.task.form.momentary
        title, nothing = (
            ("So far", "Nothing so far.") if momentary else ("Passed", "Nothing has passed yet. Keep the camera still.")
        )
        self.text.setText(f"{title}: {', '.join(counts)}" if counts else nothing)
        self.setVisible(self._asked or (momentary and bool(counts)) or self._bridge.session.outputs.takes_objects)

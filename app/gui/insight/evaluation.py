"""How the project did on a folder of new pictures."""

from PyQt6.QtCore import QSize, Qt
from PyQt6.QtGui import QIcon, QPixmap
from PyQt6.QtWidgets import QDialog, QListWidget, QListWidgetItem, QTableWidget, QTableWidgetItem, QVBoxLayout, QWidget

from ....core.tasks.evaluation import MAX_THUMBNAILS, Evaluation
from ..parts import CENTRE, Label, button
from ..theme import em


class EvaluationDialog(QDialog):
    def __init__(self, owner: QWidget, evaluation: Evaluation) -> None:
        super().__init__(owner)
        self.summary = Label(" ".join(evaluation.summary), wrap=True)
        self.matrix, self.mistakes = (
            _matrix(evaluation),
            _mistakes(evaluation, em(self, 14 if evaluation.drawn else 4)),
        )
        self.setWindowTitle("Test on New Pictures")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.resize(owner.size() * 0.8)
        layout = QVBoxLayout(self)
        for widget in (
            self.summary,
            *(Label(note, "warning", wrap=True) for note in evaluation.notes),
            Label(evaluation.table.title, "strong"),
            self.matrix,
            Label(f"Mistakes: {len(evaluation.mistakes)}", "strong"),
            self.mistakes,
        ):
            layout.addWidget(widget)
        layout.addWidget(button("Close", self.reject), alignment=Qt.AlignmentFlag.AlignRight)


def _matrix(evaluation: Evaluation) -> QTableWidget:
    rows, header = evaluation.table.rows, evaluation.table.header[1:]
    table = QTableWidget(len(rows), len(header))
    table.setAccessibleName(evaluation.table.title)
    table.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
    table.setVerticalHeaderLabels([row[0] for row in rows])
    table.setHorizontalHeaderLabels(header)
    for row, (_, *some) in enumerate(rows):
        for column in (column for column, count in enumerate(some) if count != "0"):
            table.setItem(row, column, item := QTableWidgetItem(some[column]))
            item.setTextAlignment(CENTRE)
    table.resizeColumnsToContents()
    return table


def _mistakes(evaluation: Evaluation, side: int) -> QListWidget:
    listing = QListWidget()
    listing.setAccessibleName("Mistakes")
    listing.setIconSize(QSize(side, side))
    for case in [case for case in evaluation.mistakes if case.thumbnail][:MAX_THUMBNAILS]:
        picture = QPixmap()
        picture.loadFromData(case.thumbnail, "JPEG")
        QListWidgetItem(QIcon(picture), f"{case.truth}: {case.answer}\n{case.source}", listing)
    return listing

"""How the project did on a folder of new pictures."""

from PyQt6.QtCore import QSize, Qt
from PyQt6.QtGui import QIcon, QPixmap
from PyQt6.QtWidgets import QDialog, QListWidget, QListWidgetItem, QTableWidget, QTableWidgetItem, QVBoxLayout, QWidget

from ....core.evaluation.project_evaluation import MAX_THUMBNAILS, NONE, Evaluation
from ....core.evaluation.reports.project_page import outcome
from ..parts import CENTRE, Label, button
from ..theme import em


class EvaluationDialog(QDialog):
    def __init__(self, owner: QWidget, evaluation: Evaluation) -> None:
        super().__init__(owner)
        self.summary = Label(" ".join(evaluation.summary), wrap=True)
        self.matrix, self.mistakes = _matrix(evaluation), _mistakes(evaluation, em(self, 4))
        self.setWindowTitle("Test on New Pictures")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.resize(owner.size() * 0.8)
        layout = QVBoxLayout(self)
        for widget in (
            self.summary,
            *(Label(note, "warning", wrap=True) for note in evaluation.notes),
            Label("Each row is a class, and each column an answer", "strong"),
            self.matrix,
            Label(f"Mistakes: {len(evaluation.mistakes)}", "strong"),
            self.mistakes,
        ):
            layout.addWidget(widget)
        layout.addWidget(button("Close", self.reject), alignment=Qt.AlignmentFlag.AlignRight)


def _matrix(evaluation: Evaluation) -> QTableWidget:
    truths, labels, counts = evaluation.confusion
    table = QTableWidget(len(truths), len(labels))
    table.setAccessibleName("Confusion matrix")
    table.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
    table.setVerticalHeaderLabels(truths)
    table.setHorizontalHeaderLabels([label or NONE for label in labels])
    for row, some in enumerate(counts):
        for column in (column for column, count in enumerate(some) if count):
            table.setItem(row, column, item := QTableWidgetItem(str(some[column])))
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
        QListWidgetItem(QIcon(picture), f"{case.truth}: {outcome(case)}\n{case.source}", listing)
    return listing

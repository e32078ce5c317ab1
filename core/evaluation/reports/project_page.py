"""What `fewcam evaluate` prints, and its report."""

from html import escape

from ..project_evaluation import NONE, Case, Evaluation
from .page import html_document, html_image, html_table
from .tables import Table, as_text

MAX_PRINTED_CLASSES = MAX_PRINTED_MISTAKES = 20


def evaluation_text(evaluation: Evaluation) -> str:
    table, mistakes = _confusion_table(evaluation), evaluation.mistakes
    blocks = ["\n".join([*evaluation.summary, *evaluation.notes])]
    blocks += [as_text(table)] if table.figures <= MAX_PRINTED_CLASSES + 1 else []
    if mistakes:
        rows = [[case.source, case.truth, outcome(case)] for case in mistakes[:MAX_PRINTED_MISTAKES]]
        blocks.append(
            as_text(Table(f"Mistakes: {len(rows)} of {len(mistakes)}", ["Picture", "Class", "Answer"], rows, 0))
        )
    return "\n\n".join(blocks)


def evaluation_page(evaluation: Evaluation, project: str) -> str:
    mistakes = "".join(
        f'<figure class="picture">{html_image(case.thumbnail, case.truth)}<figcaption><b>{escape(case.truth)}</b>: '
        f"{escape(outcome(case))}<br>{escape(case.source)}</figcaption></figure>"
        for case in evaluation.mistakes
    )
    parts = [
        f"<h1>Evaluation of {escape(project)}</h1><p>{escape(' '.join(evaluation.summary))}</p>",
        *(f'<p class="note">{escape(note)}</p>' for note in evaluation.notes),
        html_table(_confusion_table(evaluation)),
        f'<h2>Mistakes</h2><div class="row">{mistakes or "<p>There were none.</p>"}</div>',
    ]
    return html_document("fewcam evaluate", parts)


def outcome(case: Case) -> str:
    return f"{case.label} ({case.score:.0%})" if case.label else f"{NONE}, most like {case.best}"


def _confusion_table(evaluation: Evaluation) -> Table:
    truths, labels, counts = evaluation.confusion
    rows = [[truth, *map(str, row)] for truth, row in zip(truths, counts, strict=True)]
    title = "Confusion matrix: each row is a class, and each column an answer"
    return Table(title, ["Class", *(label or NONE for label in labels)], rows, len(labels))

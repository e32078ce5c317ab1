"""What `fewcam evaluate` prints, and its report."""

from html import escape

from ..reports import Table, as_text, html_document, html_image, html_table
from ..tasks.evaluation import Evaluation

MAX_PRINTED_CLASSES = MAX_PRINTED_MISTAKES = 20


def evaluation_text(evaluation: Evaluation) -> str:
    table, mistakes = evaluation.table, evaluation.mistakes
    blocks = ["\n".join([*evaluation.summary, *evaluation.notes])]
    blocks += [as_text(table)] if table.figures <= MAX_PRINTED_CLASSES + 1 else []
    if mistakes:
        rows = [[case.source, case.truth, case.answer] for case in mistakes[:MAX_PRINTED_MISTAKES]]
        blocks.append(
            as_text(Table(f"Mistakes: {len(rows)} of {len(mistakes)}", ["Picture", "Class", "Answer"], rows, 0))
        )
    return "\n\n".join(blocks)


def evaluation_page(evaluation: Evaluation, project: str) -> str:
    kind = "scene" if evaluation.drawn else "picture"
    mistakes = "".join(
        f'<figure class="{kind}">{html_image(case.thumbnail, case.truth)}<figcaption><b>{escape(case.truth)}</b>: '
        f"{escape(case.answer)}<br>{escape(case.source)}</figcaption></figure>"
        for case in evaluation.mistakes
    )
    parts = [
        f"<h1>Evaluation of {escape(project)}</h1><p>{escape(' '.join(evaluation.summary))}</p>",
        *(f'<p class="note">{escape(note)}</p>' for note in evaluation.notes),
        html_table(evaluation.table),
        f'<h2>Mistakes</h2><div class="row">{mistakes or "<p>There were none.</p>"}</div>',
    ]
    return html_document("fewcam evaluate", parts)

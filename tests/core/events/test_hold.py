from fewcam.core.events.hold import Hold
from fewcam.core.results import Prediction, Result


def shown(labels, seconds, edited_at=None):
    hold = Hold()
    results = (Result("", at, Prediction(label)) for at, label in enumerate(labels))
    return "".join(hold.answer(r, r.frame, seconds, edited=r.frame == edited_at).prediction.label for r in results)


def test_a_state_is_the_answer_only_once_it_has_lasted():
    assert shown("aaaabaaxbbbb", 2) == "aaaaaaaaaabb"


def test_without_a_hold_time_every_change_counts():
    assert shown("aaba", 0) == "aaba"


def test_a_correction_counts_at_once():
    assert shown("aaabb", 9, edited_at=3) == "aaabb"

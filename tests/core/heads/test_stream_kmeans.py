from fewcam.core import Plan, evaluate
from helpers.features import cifar_features

PAPER = "soft-kmeans:stream=paper"


def is_main(**plan):
    result = evaluate(cifar_features(), ["ncm", "soft-kmeans", PAPER], Plan("stream", episodes=60, **plan))
    return result.lead["soft-kmeans", "ncm"].mean, result.lead[PAPER, "ncm"].mean


def test_it_gains_on_runs_of_five():
    assert is_main(run_length=5)[0] > 2


def test_it_survives_one_class_filling_the_frames_where_the_papers_form_does_not():
    safe, paper = is_main(run_length=75)
    assert paper < -10
    assert safe > 0

import pytest

from fewcam.core import open_project
from fewcam.core.classifier.early_stopping import embed_until_sure, is_sure
from fewcam.core.pictures.stills import read_picture
from fewcam.core.results import Prediction
from fewcam.core.workflow.fitting import FitContext, Overrides, fit
from fewcam.core.workflow.project import Project
from helpers.command import fewcam, json_lines
from helpers.data import PRODUCTS, class_folders, photographs


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    folder = tmp_path_factory.mktemp("shop")
    open_project(folder / "shop.fewcam", model="fast").teach_classes(
        class_folders(folder / "a", PRODUCTS[:4], slice(5))
    )
    return folder / "shop.fewcam"


@pytest.mark.parametrize(
    ("best", "familiarity", "taken", "sure"),
    [(0.9, 0.7, 1, True), (0.6, 0.7, 1, False), (0.9, 0.53, 1, False), (0.9, 0.53, 4, True), (0.9, 0.4, 1, False)],
)
def test_a_close_call_takes_more_crops(best, familiarity, taken, sure):
    assert is_sure(Prediction("a", "a", {"a": best, "b": 1 - best}, familiarity), 0.5, taken, 8) == sure


def test_fewer_crops_give_the_answers_of_all(shop):
    with Project(shop) as project:
        task = fit(project, Overrides(), FitContext(pytest.fail)).task
    taken = []
    for file in [file for product in PRODUCTS[:5] for file in photographs(product)[5:9]]:
        picture = read_picture(file)
        early, whole = (
            embed_until_sure(task.extractor, task.classifier, picture),
            task.extractor.embed(picture, range(8)),
        )
        answers = [task.classifier.predict(tuple(v.mean(0, keepdims=True) for v in e.views)) for e in (early, whole)]
        assert answers[0].label == answers[1].label
        taken.append(early.crops)
    assert min(taken) == 1 and max(taken) > 2 and sum(taken) < 4 * len(taken)


def test_a_picture_gets_the_same_answer_alone_and_among_others_and_a_bad_one_stops_nothing(shop, tmp_path):
    folder = class_folders(tmp_path / "new", PRODUCTS[:3], slice(6, 8))
    (folder / PRODUCTS[1] / "0.jpg").write_text("no picture")

    done = fewcam("predict", shop, folder, "--json")

    answers, project = json_lines(done.stdout), open_project(shop)
    assert (done.returncode, len(answers), "0.jpg" in done.stderr) == (1, 6, True)
    for answer in answers:
        assert project.predict(answer["source"]).scores == pytest.approx(answer["scores"], abs=1e-5)

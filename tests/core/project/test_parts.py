import pytest
from PIL import Image

from fewcam.core.errors import InputNote
from fewcam.core.tasks.inspect.folders import examples_of_parts
from fewcam.core.tasks.inspect.verdicts import FAULTY, GOOD, verdict_of


@pytest.mark.parametrize(
    ("names", "verdict"),
    [
        ("good, good 2, Good parts, good_day2, line3-OK, GoodParts, no defects, non-defective, defect_free", GOOD),
        ("NG, bad 2, Faulty parts, not good, NotOK, no_good, nok, rejects, Anomaly", FAULTY),
        ("unsorted, goods, packing, good and bad, maybe good, ok?, anomaly detection, not so good, 2", None),
    ],
)
def test_what_a_name_says(names, verdict):
    assert {name: verdict_of(name) for name in names.split(", ")} == dict.fromkeys(names.split(", "), verdict)


def read(place, folders, **options):
    for folder in folders:
        (place / folder).mkdir(parents=True)
        mask = "mask" in folder.lower() or "truth" in folder
        Image.new("RGB", (32, 32), "black" if mask else "teal").save(place / folder / "0.png")
    said = []
    examples = examples_of_parts(place, said.append, **options)
    errors = [str(each) for each in said if not isinstance(each, InputNote)]
    return {each.path.parent.relative_to(place).as_posix(): each.label for each in examples}, errors


@pytest.mark.parametrize(
    "layout",
    [
        {"train/good": None, "test/good": GOOD, "test/flip": FAULTY, "test/no-chip": FAULTY, "ground_truth/flip": None},
        {"Data/Images/Normal": GOOD, "Data/Images/Anomaly": FAULTY, "Data/Masks/Anomaly": None},
        {"normal": GOOD, "normal_test": GOOD, "abnormal/crack": FAULTY, "mask/crack": None},
        {"defects/Good parts": GOOD, "defects/scratched lid": FAULTY},
    ],
    ids=["MVTec AD", "VisA", "anomalib", "named for the job"],
)
def test_layouts_give_their_parts_and_not_their_masks(tmp_path, layout):
    assert read(tmp_path, layout, test=True) == ({folder: each for folder, each in layout.items() if each}, [])


@pytest.mark.parametrize("folder", ["unsorted", "monday", "no scratches", "bad/pass 2"])
def test_a_folder_that_says_neither_is_asked_about_and_the_rest_go_on(tmp_path, folder):
    taught, (question,) = read(tmp_path / "defects", ["good", folder])
    assert taught == {"good": GOOD}
    assert f"{tmp_path / 'defects' / folder} good or faulty?" in question and "--label faulty" in question

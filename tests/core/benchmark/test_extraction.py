import os
import shutil
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from PIL import Image

from fewcam.core.backbones.cropping import Cropping
from fewcam.core.benchmark.extraction import extract
from fewcam.core.data.data_sets import read_data_set
from fewcam.core.errors import Cancelled, DataError
from fewcam.core.pictures.stills import read_picture
from fewcam.core.progress import silent
from helpers.data import class_folders


@pytest.fixture
def fruit(tmp_path, monkeypatch, fast_model, default_model):
    monkeypatch.setenv("FEWCAM_CACHE", str(tmp_path / "cache"))
    return class_folders(tmp_path / "fruit", ["Banana", "Lime"], slice(5))


def run(folder, model, cropping, skip=pytest.fail, report=silent):
    """The features, and the number of pictures in each batch that was embedded."""
    batches = []

    def embed(cuts):
        batches.append(len(cuts))
        return model.runtime.embed(cuts)

    counting = replace(model, runtime=SimpleNamespace(embed=embed, engines=model.runtime.engines))
    return extract(read_data_set(folder, skip).classes, counting, cropping, "fruit", skip, report).features, batches


def test_features_are_the_windows_own_and_are_extracted_once_in_batches(fruit, fast_model):
    features, batches = run(fruit, fast_model, Cropping(8))
    assert batches == [4, 4, 2]
    (crops,) = fast_model.embed(read_picture(fruit / features.pictures[7]), range(8)).views
    np.testing.assert_allclose(features.views[0][7], crops.mean(axis=0), atol=1e-5)

    again, batches = run(shutil.move(fruit, fruit.with_name("moved")), fast_model, Cropping(8))
    single, more = run(fruit.with_name("moved"), fast_model, Cropping(1))
    oblong = sum(len(set(read_picture(path).shape[:2])) > 1 for path in fruit.with_name("moved").glob("*/*"))
    assert (batches, sum(more)) == ([], oblong)  # Of a square, the first crop is the lone one.
    np.testing.assert_array_equal(again.views[0], features.views[0])
    np.testing.assert_allclose(single.views[0][7], crops[0], atol=1e-5)


def test_another_model_or_cropping_is_not_served_from_the_cache(fruit, fast_model, default_model):
    croppings = [Cropping(1), Cropping(1, centre=0.9), Cropping(2), Cropping(2, 0.08), Cropping(2, 0.14), Cropping(3)]
    for model, cropping in [*((fast_model, each) for each in croppings), (default_model, Cropping(1))]:
        assert sum(run(fruit, model, cropping)[1]) == 10, cropping


def test_a_changed_picture_is_noticed_though_its_size_and_date_are_the_same(fruit, fast_model):
    path = fruit / "Lime" / "flat.bmp"
    results = []
    for colour in ("red", "blue"):
        Image.new("RGB", (40, 40), colour).save(path)
        os.utime(path, (1, 1))
        results.append(run(fruit, fast_model, Cropping(1)))
    assert results[1][1] == [1]
    assert not np.allclose(results[0][0].views[0], results[1][0].views[0])


def test_an_interrupted_run_resumes(fruit, fast_model):
    def interrupt(progress):
        if progress.text.startswith("Extracting") and progress.done == 8:
            raise Cancelled

    with pytest.raises(Cancelled):
        run(fruit, fast_model, Cropping(8), report=interrupt)
    assert run(fruit, fast_model, Cropping(8))[1] == [2]


def test_an_unreadable_picture_is_named_and_the_labels_stay_right(fruit, fast_model):
    (fruit / "Banana" / "0.jpg").write_text("no picture")
    skipped = []
    features, _ = run(fruit, fast_model, Cropping(1), skipped.append)
    assert ["0.jpg" in str(error) for error in skipped] == [True]
    assert [features.classes[label] for label in features.labels] == [name.split("/")[-2] for name in features.pictures]


def test_a_damaged_cache_is_named_with_the_cure(fruit, fast_model, tmp_path):
    (tmp_path / "cache").mkdir()
    (tmp_path / "cache" / "features.sqlite").write_text("damaged " * 99)
    with pytest.raises(DataError, match=r"features\.sqlite.*Delete it"):
        run(fruit, fast_model, Cropping(1))


def test_the_papers_random_boxes_cover_its_range_and_are_the_same_at_every_run():
    boxes = Cropping(2000, 0.14).boxes(400, 400, b"digest")
    left, top, right, bottom = np.array(boxes).T
    areas, shapes = (right - left) * (bottom - top) / 400**2, (right - left) / (bottom - top)
    assert (areas.min(), areas.max(), shapes.min(), shapes.max()) == pytest.approx((0.14, 1, 3 / 4, 4 / 3), abs=0.03)
    assert 0 <= np.min(boxes) < np.max(boxes) <= 400
    assert boxes[:30] == Cropping(30, 0.14).boxes(400, 400, b"digest") != Cropping(30, 0.14).boxes(400, 400, b"other")

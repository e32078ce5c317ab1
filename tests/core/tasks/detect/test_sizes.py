"""Objects at other sizes than were taught, and many of them."""

from dataclasses import replace

import numpy as np
import pytest

from fewcam.core.backbones.grids import PATCH_SIDE, grid_shape
from fewcam.core.boxes import Box
from fewcam.core.pictures.frame import Frame
from fewcam.core.pictures.region import Region
from fewcam.core.project.contents import Scene, Shot
from fewcam.core.tasks.detect.detector import TOO_SMALL
from fewcam.core.tasks.detect.locator import DIM, ROW_DIM, Candidates, Locator
from fewcam.core.tasks.detect.look_alikes import look_alikes, templates_of
from fewcam.core.tasks.detect.scales import Scales
from fewcam.core.tasks.detect.tiles import tiled_grid
from fewcam.core.workflow.fitting import FitContext, Overrides, fit
from fewcam.core.workflow.project import Project
from helpers.scenes import lay, overlap, table

WHOLE = Region(sides=(1, 1))


@pytest.fixture(scope="module")
def detector(fruit_project):
    """Its limes and tomatoes are about 120 pixels wide."""
    with Project(fruit_project) as project:
        return fit(project, Overrides(), FitContext(pytest.fail)).task


def limes(boxes, seed=0):
    picture = table(seed)
    for at, box in enumerate(boxes):
        lay(picture, "Lime", at + 2, box)
    return np.asarray(picture)


def test_a_third_the_same_and_three_times_the_size_are_each_one_object(detector):
    boxes = (10, 60, 360, 360), (460, 30, 120, 120), (430, 260, 40, 40), (550, 390, 40, 40)
    result = detector.predict(Frame(limes(boxes), ""), WHOLE)
    assert result.prediction.counts == {"lime": 4, "tomato": 0}
    assert all(any(overlap(found.box, box) > 0.5 for found in result.prediction.objects) for box in boxes)


def test_a_moving_scene_keeps_to_the_grids_in_use_and_notices_smaller_objects(detector):
    sizes, network = [], detector.extractor.patches
    counting = replace(network, run=lambda pixels: sizes.append(pixels[0, 0].size) or network.run(pixels))
    stream = replace(detector, extractor=replace(detector.extractor, patches=counting)).open_stream()

    def count(index, side):
        picture = limes([(60 + 12 * index, 200, side, side)], index)
        return stream.update(Frame(picture, "belt", index, 0.1 if side > 100 else 0.5), WHOLE).prediction.counts["lime"]

    assert stream.update(Frame(limes([(60, 200, 120, 120)]), "belt", 0, 0.1), WHOLE).note is None
    sizes.clear()
    assert [count(index, 120) for index in range(1, 7)] == [1] * 6
    assert sum(sizes) / PATCH_SIDE**2 / 6 < 500
    assert [count(index, 36) for index in range(14, 18)][-2:] == [1, 1]


def test_a_thousand_objects_are_all_found():
    """The grid holds the heat itself, and every patch votes for a box of three cells around the nearest peak."""
    away = np.stack(np.meshgrid(*[1 - np.arange(96) % 3] * 2), axis=-1) / 3
    grid, weights = np.zeros((96, 96, DIM), np.float32), np.zeros((ROW_DIM, 6), np.float32)
    grid[..., 0], grid[..., 1:3] = np.exp(-8 * np.square(away).sum(axis=-1)), away
    weights[[0, 1, 2], [0, 1, 2]], weights[-1, 3:5] = 1, np.log(3)
    found = Locator(weights).find(grid, 0.2)
    assert (
        len(Scales(inner=[False]).merged({1.0: found, 2.0: replace(found, zooms=2 * found.zooms)}, 0.2).cells) == 1024
    )


def test_objects_at_the_limit_of_the_finest_grid_bring_a_note(detector):
    assert detector.predict(Frame(limes([(90, 90, 26, 26), (400, 280, 26, 26)]), ""), WHOLE).note == TOO_SMALL


@pytest.mark.parametrize(("cap", "count"), [((0.4, 0.1, 0.6, 0.3), 2), ((0.0, 0.0, 0.2, 0.2), 1)])
def test_a_box_within_another_is_its_part_unless_its_class_was_taught_that_way(cap, count):
    bottle = 0.3, 0.1, 0.7, 0.9
    scales = Scales.of([Scene(Shot(1, b"", 1), (Box(1, bottle), Box(2, cap)))], [1, 2])
    finds = {
        zoom: Candidates(np.array([corners]), np.ones(1), np.eye(2)[[at]], np.array([zoom]), np.array([9.0]))
        for at, (zoom, corners) in enumerate([(0.58, bottle), (1.0, (0.4, 0.1, 0.6, 0.3))])
    }
    assert len(scales.merged(finds, 0.2).corners) == count


@pytest.mark.parametrize(("width", "height", "patches"), [(640, 480, 2320), (300, 900, 5220), (5000, 1, 9280)])
def test_tiles_are_joined_with_every_patch_in_its_place(width, height, patches):
    class Middles:
        def grid(self, picture, patches):
            assert grid_shape(*picture.shape[1::-1], patches) == tuple(np.array(picture.shape[:2]) // PATCH_SIDE)
            return picture[PATCH_SIDE // 2 :: PATCH_SIDE, PATCH_SIDE // 2 :: PATCH_SIDE]

    cells = np.random.default_rng(0).integers(256, size=(*grid_shape(width, height, patches), 3), dtype=np.uint8)
    assert np.array_equal(tiled_grid(Middles(), cells.repeat(PATCH_SIDE, 0).repeat(PATCH_SIDE, 1), patches), cells)


def test_unboxed_objects_that_fill_a_picture_are_not_taught_as_background(detector):
    boxes = [(8 + 80 * x, 8 + 80 * y, 64, 64) for x in range(8) for y in range(6)]
    grid = detector.grids(limes(boxes), [1.0])[1.0]  # Ten photographs, of which two are boxed.
    corners = np.array([(x, y, x + w, y + h) for x, y, w, h in boxes]) / (640, 480, 640, 480)
    left_out = look_alikes(grid, corners[:2], templates_of(grid, corners[:2])).reshape(grid.shape[:2])
    columns, rows = ((corners[2:, :2] + corners[2:, 2:]) / 2 * left_out.shape[::-1]).astype(int).T
    assert left_out[rows, columns].mean() > 0.85

import pytest

from fewcam.core.backbones.cropping import Cropping
from fewcam.core.backbones.crops import MAX_CROPS, crop_box


def test_a_benchmarks_lone_crop_is_the_largest_centred_square():
    assert Cropping(1).boxes(300, 200, b"") == [(50, 0, 250, 200)]


@pytest.mark.parametrize(("width", "height"), [(1, 1), (256, 256), (192, 256), (1024, 576)])
def test_crops_lie_inside_the_picture_and_cover_half_of_its_largest_square(width, height):
    for left, top, right, bottom in (crop_box(index, width, height) for index in range(MAX_CROPS)):
        assert 0 <= left < right <= width
        assert 0 <= top < bottom <= height
        assert (right - left) * (bottom - top) >= min(width, height) ** 2 / 2


def test_crops_differ():
    assert len({crop_box(index, 612, 612) for index in range(30)}) == 30


def test_crops_reach_both_ends_of_a_wide_picture():
    boxes = [crop_box(index, 1024, 576) for index in range(8)]
    assert boxes[0] == (0, 0, 1024, 576)
    assert sum(box[0] < 1024 / 5 for box in boxes) >= 5 <= sum(box[2] > 1024 * 4 / 5 for box in boxes)

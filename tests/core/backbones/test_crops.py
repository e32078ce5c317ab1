import itertools

import pytest

from fewcam.core.backbones.crops import EDGE_TO_EDGE, MAX_CROPS, SQUARES, crop_box


def test_the_first_crop_is_the_largest_centred_square():
    assert crop_box(0, 300, 200) == (50, 0, 250, 200)


@pytest.mark.parametrize(("width", "height"), [(1, 1), (256, 256), (192, 256), (1024, 576)])
def test_crops_are_squares_inside_the_picture_that_cover_half_of_it(width, height):
    for left, top, right, bottom in (crop_box(index, width, height) for index in range(MAX_CROPS)):
        assert 0 <= left < right <= width
        assert 0 <= top < bottom <= height
        assert right - left == bottom - top
        assert (right - left) ** 2 >= width * height / 2


def test_crops_differ():
    assert len({crop_box(index, 612, 612) for index in range(30)}) == 30


def test_edge_to_edge_crops_reach_both_ends_of_a_wide_picture_and_leave_a_square_as_it_was():
    boxes = [crop_box(index, 1024, 576, EDGE_TO_EDGE) for index in range(MAX_CROPS)]
    assert boxes[0] == (0, 0, 1024, 576)
    assert all(0 <= left < right <= 1024 and 0 <= top < bottom <= 576 for left, top, right, bottom in boxes)
    assert sum(box[0] < 1024 / 5 for box in boxes[:8]) >= 5 <= sum(box[2] > 1024 * 4 / 5 for box in boxes[:8])
    for side, index in itertools.product((1, 32, 255, 612), range(MAX_CROPS)):
        assert crop_box(index, side, side, EDGE_TO_EDGE) == crop_box(index, side, side, SQUARES)

import pytest

from fewcam.core.backbones.crops import MOST_CROPS, crop_box


def test_the_first_crop_is_the_largest_centred_square():
    assert crop_box(0, 300, 200) == (50, 0, 250, 200)


@pytest.mark.parametrize(("width", "height"), [(1, 1), (256, 256), (192, 256), (1024, 576)])
def test_crops_are_squares_inside_the_picture_that_cover_half_of_it(width, height):
    for left, top, right, bottom in (crop_box(index, width, height) for index in range(MOST_CROPS)):
        assert 0 <= left < right <= width
        assert 0 <= top < bottom <= height
        assert right - left == bottom - top
        assert (right - left) ** 2 >= width * height / 2


def test_crops_differ():
    assert len({crop_box(index, 612, 612) for index in range(30)}) == 30

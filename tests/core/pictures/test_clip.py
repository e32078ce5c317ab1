import numpy as np
import pytest

from fewcam.core.errors import PictureError
from fewcam.core.pictures.clip import Clip
from fewcam.core.pictures.stills import decode_shot, encode_thumbnail


def fading(times, size=(48, 64)):
    return [(time, np.full((*size, 3), 10 + 5 * at, np.uint8)) for at, time in enumerate(times)]


def test_clip_keeps_its_pictures_and_their_uneven_times():
    clip = Clip.of_data(Clip.of_pictures(fading([0, 0.1, 0.35, 1.2]), "a").data)
    assert clip.times == (0, 0.1, 0.35, 1.2)
    assert [clip.picture(at).mean() for at in range(4)] == pytest.approx([10, 15, 20, 25], abs=1)


def test_fast_and_large_video_is_thinned_and_shrunk():
    clip = Clip.of_pictures(fading(np.arange(30) / 30, (720, 1280)), "a")
    assert (len(clip.times), clip.picture(0).shape) == (15, (360, 640, 3))


def test_reader_of_stills_sees_the_first_picture_and_the_thumbnail_moves():
    clip = Clip.of_pictures(fading([0, 0.5, 1]), "a")
    assert decode_shot(clip.data).mean() == pytest.approx(10, abs=1)
    assert Clip.of_data(encode_thumbnail(clip)).times == clip.times


@pytest.mark.parametrize(("times", "cause"), [([0], "is a still picture"), ([0, 21], "more than 20 seconds")])
def test_what_is_no_take_is_refused(times, cause):
    with pytest.raises(PictureError, match=cause):
        Clip.of_pictures(fading(times), "a")

import numpy as np

from fewcam.core.pictures.miniature import IdleThrottle
from fewcam.core.pictures.stills import read_picture
from helpers.data import photographs

RATE = 32


def noisy(picture, seed):
    return (picture + np.random.default_rng(seed).normal(0, 3, picture.shape)).clip(0, 255).astype(np.uint8)


def due_in_each_second(throttle, pictures, start=0):
    due = [throttle.is_due(picture, start + index / RATE) for index, picture in enumerate(pictures)]
    return np.reshape(due, (-1, RATE)).sum(axis=1).tolist()


def test_a_noisy_scene_comes_to_rest_and_its_first_changed_frame_is_due():
    picture, throttle = read_picture(photographs("Lime")[0]), IdleThrottle()
    assert due_in_each_second(throttle, [noisy(picture, seed) for seed in range(4 * RATE)]) == [RATE, RATE, 4, 4]
    spotted = picture.copy()
    spotted[40:48, 40:48] ^= 128
    assert due_in_each_second(throttle, [picture] * 3 + [spotted] * (RATE - 3), 4) == [RATE - 2]


def test_a_moving_scene_never_rests_and_a_resting_one_can_be_woken():
    picture, throttle = read_picture(photographs("Lime")[0]), IdleThrottle()
    moving = [np.roll(picture, index, axis=1) for index in range(4 * RATE)]
    assert due_in_each_second(throttle, moving + moving[-1:] * 4 * RATE)[::3] == [RATE, RATE, 4]
    throttle.wake(8)
    assert due_in_each_second(throttle, moving[-1:] * RATE, 8) == [RATE]

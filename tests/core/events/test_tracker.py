import numpy as np
import pytest

from fewcam.core.pictures.frame import Frame
from helpers.traffic import HEIGHT, KINDS, SIDE, WIDTH, BoxCounter, Traffic


def shown(counter, places, index, rate=10, numbers=None):
    """Identical squares at those lefts, on a plain belt."""
    picture, boxes = np.full((HEIGHT, WIDTH, 3), 70, np.uint8), [(x, 70, x + SIDE, 70 + SIDE) for x in places]
    for left, top, right, bottom in boxes:
        picture[top:bottom, max(left, 0) : max(right, 0)] = 200
    return counter.update(Frame(picture, "belt", index, 1 / rate), np.clip(boxes, 0, WIDTH), numbers)


def crossed(script, rate=10):
    counter = BoxCounter()
    for index, places in enumerate(script):
        shown(counter, places, index, rate)
    return dict(counter.crossed)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(("rate", "step"), [(15, 0.7), (4, 2)])
def test_every_object_on_a_belt_crosses_once_and_none_backwards(kind, rate, step):
    passed, right, left = Traffic(rate, step, **KINDS[kind]).crossings(seed=0)
    assert (right, left) == (passed, 0)


@pytest.mark.parametrize("hidden_answers", [3, 20, 150])
def test_an_object_that_is_hidden_on_the_line_is_counted_when_it_comes_out(hidden_answers):
    way = [[x] for x in range(40, 141, 20)] + [[140]] * 8
    assert crossed(way + [[]] * hidden_answers + [[x] for x in range(160, 260, 20)]) == {"right": 1}


def test_an_object_that_trembles_on_the_line_is_not_counted():
    assert crossed([[142 + shake] for shake in (-6, 6, -7, 5, -5, 7) * 4]) == {}


def test_a_fast_object_that_is_first_seen_past_the_line_is_counted_unless_it_was_there_at_the_start():
    assert crossed([[], [160], [220], [280]]) == {"right": 1}
    assert crossed([[160], [220], [280]]) == {}


def test_evenly_spaced_twins_stop_counting_when_the_belt_stops():
    running = [[x for x in range(44 * step - SIDE, -SIDE, -48) if x < WIDTH] for step in range(12)]
    assert crossed(running + running[-1:] * 20) == crossed(running) == {"right": 7}


def test_an_object_whose_class_flips_is_counted_once_under_the_commoner():
    counter = BoxCounter()
    for index, number in enumerate([2, 2, 1, 2, 2, 2, 1, 1, 2, 1]):
        shown(counter, [30 + 20 * index], index, numbers=[number])
    assert counter.classes == {2: 1}


def test_a_tray_of_twins_keeps_its_numbers_before_a_shaking_camera():
    counter, chance, numbers = BoxCounter(), np.random.default_rng(0), set()
    corners = np.array([(x, y, x + 14, y + 14) for x in range(10, 300, 18) for y in range(10, 160, 18)])
    for index in range(8):
        boxes, picture = corners + np.tile(chance.integers(-2, 3, 2), 2), np.zeros((HEIGHT, WIDTH, 3), np.uint8)
        for left, top, right, bottom in boxes:
            picture[top:bottom, left:right] = 200
        numbers.add(tuple(counter.update(Frame(picture, "tray", index, 0.1), boxes)))
    assert (len(numbers), counter.crossed) == (1, {})

import numpy as np

from fewcam.core.heads.geometry import unit
from fewcam.core.tasks.detect.locator import DIM
from fewcam.core.tasks.detect.regression import Marked, RunningRegression


def test_changing_what_is_left_out_gives_the_locator_of_a_fresh_fit():
    chance = np.random.default_rng(0)
    grid = unit(chance.normal(size=(12, 16, DIM)).astype(np.float32))
    corners = np.array([[0.1, 0.1, 0.4, 0.5], [0.5, 0.2, 0.56, 0.27], [0.6, 0.6, 0.9, 0.9]])
    old, new = (Marked(corners, [1, 2, None], chance.random(12 * 16) < 0.3) for _ in range(2))
    changed, fresh = RunningRegression(), RunningRegression()
    changed.add(grid, old, 7)
    fresh.add(grid, new, 7)
    wanted = fresh.solve([1, 2]).weights
    assert np.abs(changed.solve([1, 2]).weights - wanted).max() > 1e-2
    changed.change_left_out(grid, old, new, 7)
    np.testing.assert_allclose(changed.solve([1, 2]).weights, wanted, atol=1e-4)

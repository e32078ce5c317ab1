"""A large project keeps the slow parts of its fit. Here every project counts as large."""

import shutil
import sqlite3
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from fewcam.core.tasks.detect import details_fit, running_fit
from fewcam.core.tasks.detect.details import Details
from fewcam.core.tasks.detect.learner import after_teaching
from fewcam.core.tasks.detect.regression import RunningRegression
from fewcam.core.workflow.fitting import FitContext, Overrides, features_for, fit
from fewcam.core.workflow.project import Project

KEPT = "backbone LIKE '% sums-v%' OR backbone LIKE '% details-v%'"
context = FitContext(pytest.fail)


def fitted(path):
    with Project(path) as project:
        return fit(project, Overrides(), context).task


def taught(path):
    with Project(path, write=True) as project:
        after_teaching(features_for(project, context.load("fast", project.task), 1, pytest.fail).support_set())


def run(path, statement):
    with closing(sqlite3.connect(path)) as sql, sql:
        return sql.execute(statement).fetchall()


def assert_as_afresh(path):
    kept = fitted(path)
    run(path, f"DELETE FROM features WHERE {KEPT}")
    fresh = fitted(path)
    np.testing.assert_allclose(kept.locator.weights, fresh.locator.weights, atol=1e-4)
    np.testing.assert_allclose(kept.details.weights, fresh.details.weights, atol=1e-4)
    assert all(np.array_equal(kept.left_out[shot], mask) for shot, mask in fresh.left_out.items())


@pytest.fixture
def path(fruit_project, tmp_path, monkeypatch):
    monkeypatch.setattr(running_fit, "MIN_KEPT_COPIES", 0)
    monkeypatch.setattr(running_fit, "MAX_UNKEPT_COPIES", 0)
    monkeypatch.setattr(details_fit, "MIN_KEPT_PATCHES", 0)
    taught(path := Path(shutil.copy(fruit_project, tmp_path)))
    return path


def test_it_opens_without_working_them_out_again_and_answers_the_same(path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(RunningRegression, "add", None)
        patch.setattr(Details, "of", None)
        assert fitted(path).details
    assert_as_afresh(path)


@pytest.mark.parametrize(
    "change",
    [
        "UPDATE boxes SET class = 3 - class WHERE shot = 2 AND position = 0",
        f"UPDATE features SET data = substr(data, 1, 5000) WHERE {KEPT}",
    ],
)
def test_what_is_outdated_or_damaged_is_not_used(path, change):
    run(path, change)
    assert_as_afresh(path)


def test_nothing_of_a_removed_picture_stays_in_them(path, monkeypatch):
    assert len(run(path, f"SELECT 1 FROM features WHERE {KEPT}")) == 2
    monkeypatch.undo()
    with Project(path, write=True) as project:
        project.remove_shots([project.contents().scenes[1].shot.id])
    taught(path)
    assert run(path, f"SELECT 1 FROM features WHERE {KEPT}") == []


def test_a_picture_that_is_left_out_for_an_evaluation_leaves_the_details_too(fruit_project):
    with Project(fruit_project) as project:
        whole = fit(project, Overrides(), context)
        less = whole.refit(replace(whole.contents, scenes=whole.contents.scenes[1:]))
    assert not np.allclose(less.details.mean, whole.task.details.mean, atol=1e-4)

import contextlib
import itertools
from concurrent.futures import ThreadPoolExecutor

import pytest
from PIL import Image

from fewcam.app.sources.sharing import SharedSources
from fewcam.core.errors import SourceError
from helpers.cameras import plug_in
from helpers.scenes import write_frames


def test_a_camera_is_opened_once_whatever_it_is_called_and_all_hear_of_its_loss(monkeypatch):
    cameras, shared = plug_in(monkeypatch, {0: "Porch"}), SharedSources()
    first, second = (shared.parse(name, print).frames() for name in ("camera:0", "camera:Porch"))
    assert next(first) is next(second)
    with ThreadPoolExecutor() as threads:
        runs = list(threads.map(lambda frames: [each.index for each in itertools.islice(frames, 5)], (first, second)))
    assert all(run == sorted(set(run)) for run in runs)
    cameras.busy.add(0)
    for frames in first, second:
        with pytest.raises(SourceError, match="Porch stopped"):
            list(frames)
    assert (cameras.open, cameras.most_open) == (0, 1)

    cameras.busy.clear()
    with contextlib.closing(shared.parse("camera:0", print).frames()) as again:
        assert next(again).index == 0
    assert cameras.open == 0


def test_a_file_goes_on_when_one_reader_leaves_and_another_file_is_read_apart(tmp_path):
    a, b = (write_frames(tmp_path / name, [Image.new("RGB", (64, 64))] * 4) for name in ("a.avi", "b.avi"))
    shared = SharedSources()
    leaving, staying, other = (shared.parse(str(path), print).frames() for path in (a, a, b))
    assert [next(frames).index for frames in (leaving, leaving, staying, other)] == [0, 1, 1, 0]
    leaving.close()
    assert [frame.index for frame in staying] == [2, 3]

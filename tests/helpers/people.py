"""Pictures of people, cut and composed from the reference data."""

import numpy as np
from PIL import Image

from fewcam.core.backbones.landmarks.body import HIPS, NOSE
from fewcam.core.pictures.video import video_frames

from .data import data


def yoga(pose):
    return sorted(data("poses", "yoga", pose).iterdir())


def poses_of(person, take=1):
    """Four poses in an office, from the videos of arm movements."""
    wave, lift = (
        [frame.pixels for frame in video_frames(data("moves", "arms", name, f"{person}T{take}.mp4"))]
        for name in ("A2", "A3")
    )
    one = wave[len(wave) // 2]
    return {"rest": wave[0], "right arm": one, "left arm": one[:, ::-1], "both arms": lift[len(lift) // 2]}


def at_a_desk(landmarker, picture):
    """The picture ends above the hips."""
    (body,) = landmarker.track(picture)
    return picture[: int(body.landmarks[list(HIPS), 1].mean() - 0.2 * body.size)]


def face_of(landmarker, picture, margin=0.45):
    """A square around the head, which reaches so many torsos from the nose."""
    (body,) = landmarker.track(picture)
    (x, y), reach = body.landmarks[NOSE, :2], margin * body.size
    return np.asarray(Image.fromarray(picture).crop((x - reach, y - reach, x + reach, y + reach)).resize((300, 300)))


def beside(picture, bystander, share=0.6):
    """The bystander's picture is joined on at the right, at this share of the height."""
    small = Image.fromarray(bystander)
    small.thumbnail((10**4, int(share * len(picture))))
    return np.hstack([picture, np.pad(small, ((len(picture) - small.height, 0), (0, 0), (0, 0)), "edge")])

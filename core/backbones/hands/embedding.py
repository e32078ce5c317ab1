"""The three views of the `hands` model."""

from collections.abc import Callable, Sequence

import numpy as np

from ...arrays import Picture, Views
from ..crops import Box, Cuts
from ..embedding import Embedding
from .hand import Hand
from .landmarker import UP, ZOOMS, Landmarker, brightened, cut, extent, window
from .shape import shape_features

CROP_SIDE, RESNET_DIM = 160, 512

REFRESH_FRAMES = 4
"""While a stream follows a hand, only one frame in so many is searched for another, or has its appearance taken."""


class HandEmbedder:
    def __init__(self, landmarker: Landmarker) -> None:
        self._landmarker = landmarker

    def embed(
        self,
        resnet: Callable[[Cuts], Views],
        picture: Picture,
        boxes: Sequence[Box],
        first: int,
        previous: Embedding | None = None,
    ) -> Embedding:
        """`first` is the index of the first box among the picture's crops.

        A frame has time for one picture through the network. So where there is a hand, even crops are cut from the
        hand's own picture, in proportion, and odd ones from the whole.
        """
        picture = brightened(picture)
        hands = self._find(picture, first, previous)
        shape = np.tile(shape_features(hands), (len(boxes), 1))
        if hands and previous and first % REFRESH_FRAMES:
            return Embedding((shape, *np.zeros((2, len(boxes), RESNET_DIM), np.float32)), hands)
        of_hand = (np.arange(first, first + len(boxes)) % 2 == 0) & bool(hands)
        scale = np.tile(CROP_SIDE / np.array(picture.shape[1::-1]), 2)
        close = _hand_crop(picture, hands) if of_hand.any() else picture
        cuts = [
            (close, [tuple((box * scale).round().astype(int).tolist())]) if chosen else (picture, [box])
            for box, chosen in zip(boxes, of_hand, strict=True)
        ]
        (rows,) = resnet(cuts)
        return Embedding((shape, rows * of_hand[:, None], rows * ~of_hand[:, None]), hands)

    def _find(self, picture: Picture, crop: int, previous: Embedding | None) -> tuple[Hand, ...]:
        """A stream has time for one zoom a frame."""
        landmarker = self._landmarker
        if previous is None:
            return landmarker.find(picture)
        if not previous.hands:
            return landmarker.find(picture, [ZOOMS[crop % len(ZOOMS)]])
        if crop % REFRESH_FRAMES:
            return landmarker.follow(picture, previous.hands) or landmarker.find(picture, ZOOMS[:1])
        found = landmarker.find(picture, ZOOMS[:1])
        return found if len(found) >= len(previous.hands) else landmarker.follow(picture, previous.hands) or found


def _hand_crop(picture: Picture, hands: Sequence[Hand]) -> Picture:
    points = np.concatenate([hand.landmarks[:, :2] for hand in hands])
    side = 1.5 * max(np.ptp(points, axis=0).max(), 0.7 * extent(hands[0]), 1)
    crop = cut(picture, window((points.min(axis=0) + points.max(axis=0)) / 2, side, UP, CROP_SIDE), CROP_SIDE)
    return crop if hands[0].right else crop[:, ::-1]

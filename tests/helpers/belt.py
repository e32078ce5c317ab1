"""A conveyor belt, composed from photographs, with a sensor's noise and drifting light."""

import functools

import numpy as np
from PIL import Image, ImageDraw, ImageOps

from fewcam.core.pictures.frame import Frame
from fewcam.core.pictures.opencv import cv2

WIDTH, HEIGHT, SIDE = 400, 300, 150


@functools.lru_cache(32)
def fitted(file, size):
    return ImageOps.fit(Image.open(file).convert("RGB"), size)


class Belt:
    """`ribs` is the contrast of stripes across it. An object has a `size`, and perhaps one of these `disguises`:

    "bands" of the belt's colour cut it in three, "patches" of it cover half, and "turned" is the belt's own surface.
    """

    def __init__(self, seed, colour=(70, 75, 80), ribs=0, size=(SIDE, SIDE), disguise=None, shake=0):
        self.chance, self.size, self.disguise, self.shake = np.random.default_rng(seed), size, disguise, shake
        grain = cv2.GaussianBlur(self.chance.normal(0, 8, (HEIGHT, 4 * WIDTH)), (0, 0), 1.5)
        grain += ribs * (np.arange(4 * WIDTH) // 10 % 2)
        self._surface = (np.array(colour) + grain[..., None]).clip(0, 255).astype(np.uint8)
        self._noise = self.chance.normal(0, 4, (2 * HEIGHT, WIDTH, 3)).astype(np.float32)
        self._mask = Image.new("L", size)
        pen, (length, breadth) = ImageDraw.Draw(self._mask), size
        pen.rounded_rectangle((0, 0, length - 1, breadth - 1), breadth // 4, 255)
        for left in (0.22, 0.6) if disguise == "bands" else ():
            pen.rectangle((left * length, 0, (left + 0.18) * length, breadth), 0)
        if disguise == "patches":
            patches = cv2.resize(self.chance.normal(size=(5, 5)), size, interpolation=cv2.INTER_CUBIC) > 0
            self._mask = Image.fromarray(np.asarray(self._mask) * patches)

    def picture(self, things, travelled=0, time=0.0):
        """`things` are photographs' files, each with the x and y of its middle."""
        scene = Image.fromarray(self._surface.take(np.arange(WIDTH) - round(travelled), axis=1, mode="wrap"))
        length, breadth = self.size
        for file, x, y in things:
            if -length < x < WIDTH + length:
                thing = fitted(file, self.size)
                if self.disguise == "turned":
                    thing = Image.fromarray(self._surface[:length, :breadth].swapaxes(0, 1))
                scene.paste(thing, (round(x - length / 2), round(y - breadth / 2)), self._mask)
        pixels = np.asarray(scene)
        if self.shake:
            shift = np.c_[np.eye(2), self.chance.uniform(-self.shake, self.shake, 2)]
            pixels = pixels.copy()
            pixels[30:42], pixels[-42:-30] = 200, 200  # Rails, which show the shake.
            pixels = cv2.warpAffine(pixels, shift, (WIDTH, HEIGHT), borderMode=cv2.BORDER_REPLICATE)
        noise = self._noise[self.chance.integers(HEIGHT) :][:HEIGHT]
        return (pixels * np.float32(1 + 0.2 * np.sin(time / 3)) + noise).clip(0, 255).astype(np.uint8)

    def frames(self, files, speed, rate=10, first=None):
        """The objects pass from left to right at `speed` pixels a second. Two are often in view together.

        `first` is where the first one lies at the start.
        """
        length = self.size[0]
        starts = -speed - np.cumsum(length + self.chance.uniform(0.25, 1.4, len(files)) * SIDE)
        self.starts = starts = starts if first is None else starts - starts[0] + first
        heights = HEIGHT / 2 + self.chance.uniform(-25, 25, len(files))
        for index in range(round((WIDTH + length - starts[-1]) / speed * rate) + rate):
            gone = speed * index / rate
            picture = self.picture(zip(files, starts + gone, heights, strict=True), gone, index / rate)
            yield Frame(picture, "belt", index, 1 / rate)


KINDS = {
    "Plain": {},
    "Small objects": {"size": (50, 50)},
    "Slim objects, side by side": {"size": (45, 170)},
    "Objects as large as the region": {"size": (250, 250)},
    "Objects twice as long as the region": {"size": (520, 280)},
    "A ribbed belt": {"ribs": 60},
    "Objects with bands of the belt's colour": {"disguise": "bands"},
    "Objects with patches of the belt's colour": {"disguise": "patches"},
    "Objects ribbed like the belt, but lengthwise": {"ribs": 60, "disguise": "turned"},
    "A shaking camera": {"shake": 8, "size": (110, 110)},
}

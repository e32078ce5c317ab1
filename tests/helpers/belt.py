"""A conveyor belt, composed from photographs, with a sensor's noise and drifting light."""

import numpy as np
from PIL import Image, ImageDraw, ImageOps

from fewcam.core.pictures.frame import Frame
from fewcam.core.pictures.opencv import cv2

WIDTH, HEIGHT, SIDE = 400, 300, 150


class Belt:
    def __init__(self, seed, colour=(70, 75, 80)):
        self.chance = np.random.default_rng(seed)
        grain = cv2.GaussianBlur(self.chance.normal(0, 8, (HEIGHT, 4 * WIDTH)), (0, 0), 1.5)
        self._surface = (np.array(colour) + grain[..., None]).clip(0, 255).astype(np.uint8)
        self._noise = self.chance.normal(0, 4, (2 * HEIGHT, WIDTH, 3)).astype(np.float32)

    def picture(self, things, travelled=0, time=0.0):
        """`things` are photographs' files, each with the x and y of its middle."""
        scene = Image.fromarray(np.roll(self._surface, round(travelled), axis=1)[:, :WIDTH])
        mask = Image.new("L", (SIDE, SIDE))
        ImageDraw.Draw(mask).rounded_rectangle((0, 0, SIDE - 1, SIDE - 1), SIDE // 4, 255)
        for file, x, y in things:
            if -SIDE < x < WIDTH + SIDE:
                thing = ImageOps.fit(Image.open(file).convert("RGB"), (SIDE, SIDE))
                scene.paste(thing, (round(x - SIDE / 2), round(y - SIDE / 2)), mask)
        noise = self._noise[self.chance.integers(HEIGHT) :][:HEIGHT]
        return (np.asarray(scene) * np.float32(1 + 0.2 * np.sin(time / 3)) + noise).clip(0, 255).astype(np.uint8)

    def frames(self, files, speed, rate=10):
        """The objects pass from left to right at `speed` pixels a second. Two are often in view together."""
        self.starts = starts = -speed - np.cumsum(self.chance.uniform(1.25, 2.4, len(files)) * SIDE)
        heights = HEIGHT / 2 + self.chance.uniform(-25, 25, len(files))
        for index in range(round((WIDTH + SIDE - starts[-1]) / speed * rate) + rate):
            gone = speed * index / rate
            picture = self.picture(zip(files, starts + gone, heights, strict=True), gone, index / rate)
            yield Frame(picture, "belt", index, 1 / rate)

"""Parts with faults of every kind, composed from the photographs in the repository. Each comes with its fault's box."""

import numpy as np
from PIL import Image, ImageDraw, ImageEnhance, ImageFilter, ImageOps

from .data import photographs
from .scenes import SIZE, lay, part, table

BENCH = 70, 80, 95


def _laid(thing, seed, fault=None, size=SIZE, turn=6, shift=25):
    """Near the middle of a bench, in a light of its own. `fault` is a box on the thing."""
    chance, mark = np.random.default_rng(seed), Image.new("L", thing.size)
    if fault:
        mark.paste(255, fault)
    angle = chance.uniform(-turn, turn)
    thing, mark = (each.rotate(angle, Image.Resampling.BICUBIC, expand=True) for each in (thing.convert("RGBA"), mark))
    left, top = (np.subtract(size, thing.size) // 2 + chance.integers(-shift, shift + 1, 2)).tolist()
    picture = table(seed, size, BENCH)
    picture.paste(thing, (left, top), thing)
    lit = np.asarray(ImageEnhance.Brightness(picture).enhance(chance.uniform(0.92, 1.08)))
    noisy = Image.fromarray((lit + chance.normal(0, 2, lit.shape)).clip(0, 255).astype(np.uint8))
    box = mark.getbbox()
    return noisy, box and (left + box[0], top + box[1], box[2] - box[0], box[3] - box[1])


def tray(seed, fault=None):
    """Twelve limes, which all differ. One hollow may be empty (`gap`), or hold a tomato (`other`)."""
    chance, thing, box = np.random.default_rng(seed), Image.new("RGB", (420, 320), "#c8c4b8"), None
    odd = chance.integers(12)
    for at in range(12):
        left, top = 20 + 100 * (at % 4), 20 + 100 * (at // 4)
        ImageDraw.Draw(thing).ellipse((left - 4, top - 4, left + 84, top + 84), "#a8a498")
        kind, (across, down) = fault if at == odd else None, chance.integers(0, 9, 2)
        if kind != "gap":
            lay(thing, "Vine-Tomato" if kind else "Lime", chance.integers(3), (left + across, top + down, 72, 72))
        box = (left, top, left + 80, top + 80) if kind else box
    return _laid(thing, seed, box)


def _printed(size):
    photograph = Image.open(photographs("Arla-Standard-Milk")[0]).convert("RGB")
    return ImageOps.fit(photograph, size, Image.Resampling.BICUBIC, bleed=0.2)


def strip(seed, fault=None, size=(1024, 220)):
    """A brushed plate with holes, which fills most of a long picture. A `speck` is 9 px, and a `scratch` 28 px."""
    chance, (width, height) = np.random.default_rng(seed), (round(0.85 * size[0]), round(0.7 * size[1]))
    grain = Image.fromarray(chance.normal(180, 14, (height, width // 12)).clip(0, 255).astype(np.uint8))
    thing = grain.resize((width, height)).filter(ImageFilter.GaussianBlur(0.6)).convert("RGB")
    pen, box = ImageDraw.Draw(thing), None
    for left in range(30, width - 30, 110):
        for top in (12, height - 36):
            pen.ellipse((left, top, left + 24, top + 24), BENCH)
    left, top = chance.integers((30, 45), (width - 60, height - 60)).tolist()
    if fault == "speck":
        pen.ellipse(box := (left, top, left + 8, top + 8), "#605850")
    elif fault == "scratch":
        pen.line(box := (left, top, left + 24, top + 14), "#787878", 2)
    return _laid(thing, seed, box, size, turn=1, shift=10)


def tag(seed, fault=None):
    """That of `part`, with more kinds of fault."""
    if fault in ("small", "large"):
        return part(seed, size=(200, 93) if fault == "small" else (400, 187))
    if fault == "foreign":
        picture, box = table(seed, colour=BENCH), (120 + 40 * (seed % 7), 150, *[60 + 45 * (seed % 4)] * 2)
        lay(picture, ("Garlic", "Lime", "Vine-Tomato")[seed % 3], seed, box)
        return picture, box
    if fault == "beside":
        picture, (_, top, _, height) = _laid(_printed((300, 140)), seed, (0, 0, 300, 140))
        gap = 5 + 17 * (seed % 5)
        box = 40 + 73 * (seed % 8), top + height + gap if seed % 3 else top - gap - 40, 40, 40
        lay(picture, ("Garlic", "Lime", "Vine-Tomato")[seed % 3], seed, box)
        return picture, box
    if fault in ("edge", "cut off"):
        picture, thing, top = table(seed, colour=BENCH), _printed((300, 140)), 120 + 10 * (seed % 10)
        if fault == "edge":
            ImageDraw.Draw(thing).ellipse((264, 50, 298, 84), "#3a2410")
        picture.paste(thing, (SIZE[0] - (200 if fault == "cut off" else 300), top))
        return picture, (SIZE[0] - 36, top + 50, 34, 34)
    if fault == "colour":
        picture = np.asarray(part(seed)[0])
        is_tag = np.abs(picture - np.asarray(table(seed, colour=BENCH), int)).max(axis=2, keepdims=True) > 0
        return Image.fromarray(np.where(is_tag, picture[..., ::-1], picture)), None
    return part(seed, fault)

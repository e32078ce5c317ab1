"""Still pictures, from files and from a project's own bytes."""

import io
from pathlib import Path

import numpy as np
import pillow_heif
from PIL import Image, ImageOps, UnidentifiedImageError

from ..arrays import Picture
from ..errors import PictureError

pillow_heif.register_heif_opener()

VERSION = 1
"""Part of the key of cached features. Raise it when a file would be read to other pixels."""

LONGEST_SIDE = 1024
THUMBNAIL_SIDE = 112

# Left to itself Pillow also opens formats that start other programs, such as PostScript.
_FORMATS = ("JPEG", "PNG", "WEBP", "HEIF", "AVIF", "TIFF", "BMP", "GIF", "PPM")


def read_picture(path: Path) -> Picture:
    """The file as a viewer shows it: upright, 8-bit RGB, on white where transparent, shrunk to `LONGEST_SIDE`."""
    try:
        with Image.open(path, formats=_FORMATS) as image:
            image.draft(None, (LONGEST_SIDE, LONGEST_SIDE))
            return np.asarray(_shrunk(_rgb(ImageOps.exif_transpose(image))))
    except UnidentifiedImageError:
        raise PictureError(f"Cannot read {path}: it is not a picture, or it is damaged.") from None
    except Exception as error:  # Pillow's decoders meet damaged files with exceptions of many unrelated types.
        cause = getattr(error, "strerror", None) or " ".join(str(error).split())
        raise PictureError(f"Cannot read {path}: {cause.rstrip('.')}.") from error


def encode_shot(picture: Picture) -> bytes:
    return _jpeg(_shrunk(Image.fromarray(picture)), quality=95)


def encode_thumbnail(picture: Picture) -> bytes:
    return _jpeg(ImageOps.fit(Image.fromarray(picture), (THUMBNAIL_SIDE, THUMBNAIL_SIDE)), quality=80)


def decode_shot(data: bytes) -> Picture:
    try:
        return np.asarray(Image.open(io.BytesIO(data), formats=["JPEG"]).convert("RGB"))
    except (OSError, Image.DecompressionBombError) as error:
        raise PictureError("its picture is damaged") from error


def _rgb(image: Image.Image) -> Image.Image:
    if image.mode.startswith("I"):
        # Pillow would clip 16-bit grey at 255, which turns nearly everything white.
        grey = np.asarray(image)
        transparent = grey == image.info.get("transparency")
        image = Image.fromarray(np.where(transparent, 255, np.clip(grey >> 8, 0, 255)).astype(np.uint8))
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    return image.convert("RGB")


def _shrunk(image: Image.Image) -> Image.Image:
    image.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
    return image


def _jpeg(image: Image.Image, quality: int) -> bytes:
    buffer = io.BytesIO()
    image.save(buffer, "JPEG", quality=quality, subsampling="4:4:4")
    return buffer.getvalue()

"""Still pictures, from files and from a project's own bytes."""

import contextlib
import io
import warnings
from pathlib import Path

import numpy as np
import pillow_heif
from PIL import Image, ImageCms, ImageOps, UnidentifiedImageError

from ..arrays import Picture
from ..errors import PictureError

pillow_heif.register_heif_opener()

VERSION = 2
"""Part of the key of cached features. Raise it when a file would be read to other pixels."""

LONGEST_SIDE = 1024
THUMBNAIL_SIDE = 112
MOST_PIXELS = 300 * 10**6
MOST_FILE_BYTES = 10**9

# Pillow warns at this figure and refuses at twice it, before it decodes anything. Its own is below a phone's 200 MP.
Image.MAX_IMAGE_PIXELS = Image.MAX_IMAGE_PIXELS and max(Image.MAX_IMAGE_PIXELS, MOST_PIXELS // 2)
warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning)

# Left to itself Pillow also opens formats that start other programs, such as PostScript.
_FORMATS = ("JPEG", "PNG", "WEBP", "HEIF", "AVIF", "TIFF", "BMP", "GIF", "PPM")


def read_picture(path: Path, name: str | None = None) -> Picture:
    """The file as a viewer shows it: upright, 8-bit sRGB, on white where transparent, shrunk to `LONGEST_SIDE`.

    `name` stands for the path in messages.
    """
    name = name or str(path)
    try:
        check_file_size(path.stat().st_size, name)
        with Image.open(path, formats=_FORMATS) as image:
            image.draft(None, (LONGEST_SIDE, LONGEST_SIDE))
            _scale_transparency(image)
            if image.width * image.height > MOST_PIXELS // 10 and image.mode in ("RGB", "RGBA", "L", "LA", "CMYK"):
                image.thumbnail((2 * LONGEST_SIDE, 2 * LONGEST_SIDE))  # Each later step makes a copy.
            ImageOps.exif_transpose(image, in_place=True)
            return _as_shown(image)
    except PictureError:
        raise
    except UnidentifiedImageError:
        raise PictureError(f"Cannot read {name}: it is not a picture, or it is damaged.") from None
    except Image.DecompressionBombError:
        raise PictureError(f"{name} is too large: the limit is {MOST_PIXELS // 10**6} megapixels.") from None
    except Exception as error:  # Pillow's decoders meet damaged files with exceptions of many unrelated types.
        cause = getattr(error, "strerror", None) or " ".join(str(error).split())
        raise PictureError(f"Cannot read {name}: {cause.rstrip('.')}.") from error


def check_file_size(size: int, name: str) -> None:
    if size > MOST_FILE_BYTES:
        raise PictureError(f"{name} is too large: the limit for a picture's file is {MOST_FILE_BYTES // 10**9} GB.")


def as_picture(given: Image.Image | Picture) -> Picture:
    """What `read_picture` would make of a file with these pixels. The original is left as it is."""
    if isinstance(given, np.ndarray):
        if given.dtype != np.uint8 or given.ndim < 2 or given.shape[2:] not in ((), (3,), (4,)):
            raise PictureError(f"A picture's array is uint8 and (height, width, 3), not {given.dtype} {given.shape}.")
        given = Image.fromarray(given)
    if not isinstance(given, Image.Image):
        raise PictureError(f"A picture is a path, a PIL image or a NumPy array, not {type(given).__name__}.")
    if 0 in given.size:
        raise PictureError("The picture has no pixels.")
    return _as_shown(ImageOps.exif_transpose(given))


def encode_shot(picture: Picture) -> bytes:
    return _jpeg(_shrunk(Image.fromarray(picture)), quality=95)


def encode_thumbnail(picture: Picture) -> bytes:
    return _jpeg(ImageOps.fit(Image.fromarray(picture), (THUMBNAIL_SIDE, THUMBNAIL_SIDE)), quality=80)


def decode_shot(data: bytes) -> Picture:
    try:
        return np.asarray(Image.open(io.BytesIO(data), formats=["JPEG"]).convert("RGB"))
    except (OSError, Image.DecompressionBombError) as error:
        raise PictureError("its picture is damaged") from error


def _scale_transparency(image: Image.Image) -> None:
    """Pillow scales a PNG's samples to 8 bits, and leaves its transparent colour at the file's own depth."""
    key, depth = image.info.get("transparency"), image.format == "PNG" and image.tile[0].args  # pyright: ignore
    if key is not None and depth in ("L;2", "L;4"):
        image.info["transparency"] = key * (85 if depth == "L;2" else 17)
    elif key is not None and depth == "RGB;16B":
        image.info["transparency"] = tuple(value >> 8 for value in key)


def _as_shown(image: Image.Image) -> Picture:
    profile = image.info.get("icc_profile")
    image = _shrunk(image if image.mode == "CMYK" else _rgb(image))
    if profile:
        with contextlib.suppress(ImageCms.PyCMSError):  # A viewer too passes over a damaged or unsuitable profile.
            standard = ImageCms.createProfile("sRGB")
            image = ImageCms.profileToProfile(image, io.BytesIO(profile), standard, outputMode="RGB") or image
    return np.asarray(image.convert("RGB"))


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

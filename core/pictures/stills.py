"""Still pictures, from files and from a project's own bytes."""

import contextlib
import hashlib
import io
from pathlib import Path
from typing import IO

import numpy as np
import pillow_heif
from PIL import ExifTags, Image, ImageCms, ImageOps, UnidentifiedImageError

from ..arrays import Picture
from ..errors import PictureError
from .camera_peak import Origin, origin_of
from .clip import Clip
from .depth import DARK, GreyScale, deep_colour
from .frame import Frame
from .sizes import MAX_DECODING_BYTES, MAX_PIXELS, check_decoding, check_file_size

pillow_heif.register_heif_opener()

VERSION = 4
"""Part of the key of cached features. Raise it when a file would be read to other pixels."""

MAX_SHOT_SIDE = 1024
THUMBNAIL_SIDE = 112
MAX_FRAME_PIXELS = 50 * 10**6

_MAX_COPIED_PIXELS = 16 * 10**6
_MAX_MENDED_BYTES = 100 * 10**6
_TILE_SIDE = 2048

# Left to itself Pillow also opens formats that start other programs, such as PostScript.
_FORMATS = ("JPEG", "PNG", "WEBP", "HEIF", "AVIF", "TIFF", "BMP", "GIF", "PPM")


def read_picture(path: Path, name: str | None = None, source: object = None) -> Picture:
    """The file as a viewer shows it: upright, 8-bit sRGB, on white where transparent, shrunk to `MAX_SHOT_SIDE`.

    `name` stands for the path in messages. If the file is a scratch copy, `source` is what it was unpacked from.
    """
    name = name or str(path)
    origin = origin_of(source or (path if name == str(path) else None))
    try:
        check_file_size(size := path.stat().st_size, name)
        with Image.open(path, formats=_FORMATS) as image:
            check_decoding(image, size, name)
            deep = ";16" in str(image.tile[:1]) and image.width * image.height * 24 < MAX_DECODING_BYTES
            try:
                picture = _decoded(image, origin)
            except OSError:
                if image.format != "JPEG" or size > _MAX_MENDED_BYTES or (picture := _unended_jpeg(path)) is None:
                    raise
            deep &= image.mode == "RGB" and picture.max() < DARK
        return as_picture(whole) if deep and (whole := deep_colour(path, origin)) is not None else picture
    except PictureError:
        raise
    except UnidentifiedImageError:
        raise PictureError(f"Cannot read {name}: it is not a picture of a known kind, or it is damaged.") from None
    except Image.DecompressionBombError:
        raise PictureError(f"{name} is too large: the limit is {MAX_PIXELS // 10**6} megapixels.") from None
    except Exception as error:  # Pillow's decoders meet damaged files with exceptions of many unrelated types.
        cause = getattr(error, "strerror", None) or " ".join(str(error).split())
        raise PictureError(f"Cannot read {name}: {cause.rstrip('.')}.") from error


def read_frame(path: Path, seconds: float = 0.0, name: str | None = None) -> Frame:
    return Frame(read_picture(path, name), name or str(path), seconds=seconds, full_size=upright_size(path)[0])


def as_frame(given: Image.Image | Picture) -> Frame:
    pixels = as_picture(given)
    size = (given.shape[1], given.shape[0]) if isinstance(given, np.ndarray) else _upright(given)[0]
    return Frame(pixels, "", full_size=size)


def upright_size(path: Path) -> tuple[tuple[int, int], int]:
    """Of a picture that can be read: its width and height as a viewer shows it, and its EXIF orientation."""
    with Image.open(path, formats=_FORMATS) as image:
        return _upright(image)


def _upright(image: Image.Image) -> tuple[tuple[int, int], int]:
    orientation = image.getexif().get(ExifTags.Base.Orientation, 1)
    lying = orientation in (5, 6, 7, 8) and image.format != "TIFF"  # Pillow gives a TIFF's size upright.
    return (image.height, image.width) if lying else image.size, orientation


def is_picture(file: Path | IO[bytes]) -> bool:
    """By its first bytes."""
    with contextlib.suppress(Exception), Image.open(file, formats=_FORMATS):
        return True
    return False


def decode_frame(data: bytes, max_pixels: int = MAX_FRAME_PIXELS) -> Picture:
    """A camera's picture, at its full size."""
    with contextlib.suppress(Exception), Image.open(io.BytesIO(data), formats=_FORMATS) as image:
        if image.width * image.height <= max_pixels:
            return np.asarray(ImageOps.exif_transpose(image).convert("RGB"))
    raise PictureError("The camera's picture is damaged or too large.")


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


def encode_shot(picture: Picture | Clip) -> bytes:
    return picture.data if isinstance(picture, Clip) else _jpeg(_shrunk(Image.fromarray(picture)), quality=95)


def shot_digest(picture: Picture | Clip) -> bytes:
    """The SHA-256 by which a project knows this picture."""
    return hashlib.sha256(encode_shot(picture)).digest()


def encode_thumbnail(picture: Picture | Clip) -> bytes:
    """The whole picture, since its ends may be all that sets it apart. That of a clip is a clip."""
    if isinstance(picture, Clip):
        return picture.preview(THUMBNAIL_SIDE).data
    small = Image.fromarray(picture).resize(scaled_size(picture, THUMBNAIL_SIDE))
    return _jpeg(ImageOps.pad(small, (THUMBNAIL_SIDE, THUMBNAIL_SIDE), color="grey"), quality=80)


def encode_preview(picture: Picture, longest: int) -> bytes:
    return _jpeg(Image.fromarray(picture).resize(scaled_size(picture, longest)), quality=80)


def scaled_size(picture: Picture, longest: int) -> tuple[int, int]:
    """The width and height that keep its shape. Neither is ever zero, as Pillow's own can be."""
    height, width = (max(longest * side // max(picture.shape[:2]), 1) for side in picture.shape[:2])
    return width, height


def decode_shot(data: bytes, side: int | None = None) -> Picture:
    """With a `side`, it may come smaller, which is quicker, but no smaller than that."""
    try:
        image = Image.open(io.BytesIO(data), formats=["JPEG"])
        image.draft(None, (side, side) if side else None)
        return np.asarray(image.convert("RGB"))
    except (OSError, Image.DecompressionBombError) as error:
        raise PictureError("its picture is damaged") from error


def _decoded(image: Image.Image, origin: Origin | None = None) -> Picture:
    image.draft(None, (MAX_SHOT_SIDE, MAX_SHOT_SIDE))
    _scale_transparency(image)
    image.load()
    if image.width * image.height > _MAX_COPIED_PIXELS or GreyScale.suits(image):
        image = _reduced(image, origin)
    ImageOps.exif_transpose(image, in_place=True)
    return _as_shown(image)


def _unended_jpeg(path: Path) -> Picture | None:
    """One that lacks only its end marker. If pixels are missing too, it matters what is put in their place."""
    data, pictures = path.read_bytes().removesuffix(b"\xff"), []
    for filler in (b"\x00", b"\xaa"):
        with Image.open(io.BytesIO(data + filler * 256 + b"\xff\xd9"), formats=["JPEG"]) as image:
            pictures.append(_decoded(image))
    return pictures[0] if np.array_equal(*pictures) else None


def _reduced(image: Image.Image, origin: Origin | None) -> Image.Image:
    """In 8 bits, at a few times `MAX_SHOT_SIDE`. It goes by tiles, since each conversion makes a copy."""
    convert = GreyScale(image, origin) if GreyScale.suits(image) else _rgb
    factor = max(max(image.size) // (2 * MAX_SHOT_SIDE), 1)
    side = factor * max(_TILE_SIDE // factor, 1)
    small = Image.new("CMYK" if image.mode == "CMYK" else "RGB", [-(-length // factor) for length in image.size])
    for top in range(0, image.height, side):
        for left in range(0, image.width, side):
            tile = image.crop((left, top, min(left + side, image.width), min(top + side, image.height)))
            small.paste(
                (tile if tile.mode == "CMYK" else convert(tile)).reduce(factor), (left // factor, top // factor)
            )
    small.info = {"icc_profile": image.info.get("icc_profile"), "exif": _orientation(image)}
    return small


def _orientation(image: Image.Image) -> bytes:
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = image.getexif().get(ExifTags.Base.Orientation, 1)
    return exif.tobytes()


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
    if GreyScale.suits(image):
        image = GreyScale(image)(image)
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    return image.convert("RGB")


def _shrunk(image: Image.Image) -> Image.Image:
    image.thumbnail((MAX_SHOT_SIDE, MAX_SHOT_SIDE))
    return image


def _jpeg(image: Image.Image, quality: int) -> bytes:
    buffer = io.BytesIO()
    image.save(buffer, "JPEG", quality=quality, subsampling="4:4:4")
    return buffer.getvalue()

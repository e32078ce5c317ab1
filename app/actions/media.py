"""Sounds as WAV, and pictures as JPEG."""

from pathlib import Path

from ...core.errors import FewcamError
from ...core.pictures.stills import encode_shot, read_picture
from ...core.project.sounds import as_wav

MAX_SECONDS = 30


def read_sound(path: Path) -> bytes:
    import soundfile

    try:
        with path.open("rb") as file, soundfile.SoundFile(file) as sound:
            if not 0 < sound.frames <= MAX_SECONDS * min(sound.samplerate, 96_000):
                raise FewcamError(f"{path} is empty or too long. A sound can last {MAX_SECONDS} seconds.")
            samples = sound.read(dtype="float32", always_2d=True)[:, :2]
            return as_wav((32_767 * samples.clip(-1, 1)).astype("<i2"), sound.samplerate)
    except OSError as error:
        raise FewcamError(f"Cannot read {path}: {error.strerror}.") from error
    except soundfile.SoundFileError as error:
        raise FewcamError(f"Cannot read {path}: it is not a WAV, MP3, Ogg or FLAC file, or it is damaged.") from error


def read_illustration(path: Path) -> bytes:
    return encode_shot(read_picture(path))

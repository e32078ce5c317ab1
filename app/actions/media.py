"""Sounds as WAV, and pictures as JPEG."""

import io
import wave
from pathlib import Path

import numpy as np

from ...core.errors import FewcamError
from ...core.pictures.stills import encode_shot, read_picture

MAX_SECONDS = 30
RATE = 22_050
_TUNES = {
    "beep": [(880, 0.15)],
    "chime": [(784, 0.15), (1175, 0.5)],
    "buzz": [(110, 0.4)],
    "fanfare": [(523, 0.12), (659, 0.12), (784, 0.12), (1047, 0.5)],
}
"""Each note's pitch and length."""


def generated_sound(name: str) -> bytes:
    notes = []
    for pitch, seconds in _TUNES[name]:
        time = np.arange(round(seconds * RATE)) / RATE
        tone = np.tanh((6 if name == "buzz" else 1) * np.sin(2 * np.pi * pitch * time))
        notes.append(tone * np.minimum(time / 0.005, 1) * (1 - time / seconds))
    return _wav((16_000 * np.concatenate(notes)).astype("<i2")[:, None], RATE)


def read_sound(path: Path) -> bytes:
    import soundfile

    try:
        with path.open("rb") as file, soundfile.SoundFile(file) as sound:
            if not 0 < sound.frames <= MAX_SECONDS * min(sound.samplerate, 96_000):
                raise FewcamError(f"{path} is empty or too long. A sound can last {MAX_SECONDS} seconds.")
            samples = sound.read(dtype="float32", always_2d=True)[:, :2]
            return _wav((32_767 * samples.clip(-1, 1)).astype("<i2"), sound.samplerate)
    except OSError as error:
        raise FewcamError(f"Cannot read {path}: {error.strerror}.") from error
    except soundfile.SoundFileError as error:
        raise FewcamError(f"Cannot read {path}: it is not a WAV, MP3, Ogg or FLAC file, or it is damaged.") from error


def read_illustration(path: Path) -> bytes:
    return encode_shot(read_picture(path))


def _wav(samples: np.ndarray, rate: int) -> bytes:
    with wave.open(buffer := io.BytesIO(), "wb") as file:
        file.setparams((samples.shape[1], 2, rate, 0, "NONE", ""))
        file.writeframes(samples.tobytes())
    return buffer.getvalue()

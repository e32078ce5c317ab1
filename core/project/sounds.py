"""The sounds that come with fewcam, as WAV."""

import io
import wave

import numpy as np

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
    return as_wav((16_000 * np.concatenate(notes)).astype("<i2")[:, None], RATE)


def as_wav(samples: np.ndarray, rate: int) -> bytes:
    with wave.open(buffer := io.BytesIO(), "wb") as file:
        file.setparams((samples.shape[1], 2, rate, 0, "NONE", ""))
        file.writeframes(samples.tobytes())
    return buffer.getvalue()

"""What data sets call their parts and classes."""

import unicodedata

PART_NAMES = {
    **dict.fromkeys(("base", "train"), "base"),
    **dict.fromkeys(("validation", "valid", "val"), "validation"),
    **dict.fromkeys(("novel", "test"), "novel"),
}


def class_name(text: str) -> str:
    """macOS stores a folder's accents decomposed, and people type them composed."""
    return unicodedata.normalize("NFC", text.strip())

"""Keeping users' names text, wherever they are written."""

import re
from collections.abc import Collection
from urllib.parse import quote, unquote

CLUTTER = ("__MACOSX", "__pycache__", "@eaDir", "$RECYCLE.BIN", "System Volume Information")
"""Folders that systems leave among a person's own, besides those whose names start with a dot."""

_DEVICE = r"(?i:con|prn|aux|nul|com[\d¹²³]|lpt[\d¹²³]|conin\$|conout\$) *(?:\.|$)"
_CLUTTER = f"(?:{'|'.join(map(re.escape, CLUTTER))})$"
_UNSAFE = re.compile(rf'[<>:"/\\|?*]|%(?=[0-9A-F]{{2}})|^(?=\.|{_DEVICE}|{_CLUTTER}).|[. ]$')


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}" + ("" if number == 1 else "es" if noun.endswith(("s", "x")) else "s")


def listed(names: Collection[str], limit: int = 20) -> str:
    return ", ".join(list(names)[:limit]) + (f" and {len(names) - limit} more" if len(names) > limit else "")


def as_cell(value: object) -> object:
    """A spreadsheet would run a name such as `=1+1` as a formula."""
    return f"'{value}" if isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@")) else value


def as_file_name(name: str, *, again: int = 0) -> str:
    """One name that every system allows, and that `from_file_name` reads back.

    Where names differ only in case, `again` counts the earlier ones, and so many more characters are escaped.
    """
    unsafe = {match.start() for match in _UNSAFE.finditer(name)}
    unsafe.update([at for at in range(len(name)) if at not in unsafe][:again])
    return "".join(_escaped(char) if at in unsafe else char for at, char in enumerate(name))


def from_file_name(text: str) -> str:
    """A name that `as_file_name` would not have written, such as `100%25`, stays as it is."""
    name = unquote(text)
    ours = name != text and any(as_file_name(name, again=again) == text for again in range(len(name) + 1))
    return name if ours else text


def _escaped(char: str) -> str:
    return f"%{ord(char):02X}" if char.isascii() else quote(char, errors="replace")


def natural_order(name: str) -> tuple[str, str]:
    """A file manager's: 2 before 10."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), name), name

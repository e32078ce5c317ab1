"""Loading a head from a user's Python file."""

import ast
import sys
import types
from collections.abc import Mapping
from pathlib import Path

from ..errors import HeadError
from .foreign import ForeignHead, blaming


def load_head_file(path: Path, options: Mapping[str, str]) -> ForeignHead:
    """Runs the file. Its one class with a `fit` method is the head, and takes the options as keyword arguments."""
    try:
        source = path.read_bytes()
    except OSError as error:
        raise HeadError(f"Cannot read the head {path}: {error.strerror}.") from error
    module = types.ModuleType(f"fewcam_head_{path.stem}")
    module.__file__ = str(path)
    sys.modules[module.__name__] = module  # Dataclasses look their module up there.
    with blaming(path.name, str(path)):
        exec(compile(source, str(path), "exec"), vars(module))
        own = [kind for kind in vars(module).values() if isinstance(kind, type) and kind.__module__ == module.__name__]
        heads = {kind for kind in own if hasattr(kind, "fit") and not kind.__subclasses__()}
        if len(heads) != 1:
            raise HeadError(f"{path} must define one class with a `fit` method, and it has {len(heads)}.")
        head = heads.pop()(**{key: _value(text) for key, text in options.items()})
    return ForeignHead(head, path.name, str(path))


def _value(text: str) -> object:
    try:
        return ast.literal_eval(text)
    except (ValueError, SyntaxError):
        return text

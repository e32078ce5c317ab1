"""Telling an annotation file that no reader knows from the notes, captions and settings that lie among pictures."""

import itertools
import json
import re
from enum import IntEnum

from ...pictures.folders import PICTURE_SUFFIXES
from ..layouts.index import PictureIndex
from ..layouts.listing import Parts
from ..layouts.tables import is_table

SUFFIXES = frozenset(
    {".json", ".labels", ".xml", ".csv", ".tsv", ".txt", ".yaml", ".yml", ".names"}
    | {".jsonl", ".ndjson", ".geojson", ".manifest", ".ann", ".pts"}
)
"""Of the files that may hold annotations."""

_SAMPLED_BYTES = 200_000
_SAMPLED_NAMES = 200
_SHAPE_WORDS = (
    r"b?box(es)?|bndbox|bounding_?box(es)?|rect(angle)?s?|polygons?|points|vertices|coordinates|segmentation|shapes"
    r"|regions?|objects|geometry|[xy]_?(min|max|center|1)|xtl|region_shape_attributes"
)
_LABEL_WORDS = r"labels?|annotations?|class(es|_?name|_?title)?|category|categories|choices?"
_NUMBER = r"-?\d{1,9}(?:\.\d{1,20})?"
_FOUR_NUMBERS = rf"(?<![\w.])({_NUMBER}[ \t,;]{{1,9}}){{3}}{_NUMBER}"
_PICTURE_SUFFIX = re.compile(f"({'|'.join(map(re.escape, PICTURE_SUFFIXES))})\\b")


class Resemblance(IntEnum):
    NONE = 0
    POSSIBLE = 1
    CERTAIN = 2


def resemblance(path: Parts, data: bytes, index: PictureIndex, *, damaged: bool = False) -> Resemblance:
    """An annotation file refers to pictures, by its own name or in its text, and speaks of shapes or labels."""
    text = data[:_SAMPLED_BYTES].decode(json.detect_encoding(data), "replace").lower()
    if "familiarity" in text:  # fewcam's own answers.
        return Resemblance.NONE
    name = path[-1].lower()
    beside, names_one = is_named_after_a_picture(path, index), _names_a_picture(text, index)
    titled = re.search(r"annot|coco|bounding_boxes\.labels|(^|/)(labels|ann)/", "/".join(path[-2:]).lower())
    refers = beside or titled or _PICTURE_SUFFIX.search(text)
    if name.endswith((".csv", ".tsv")):  # A table of classes has a reader of its own.
        header = text.lstrip().partition("\n")[0]
        columns = {re.sub(r"[\W_]", "", cell) for cell in re.split("[,;\t]", header)}
        boxes = columns & {"xmin", "x1", "xtl", "xcenter", "bbox", "boxes", "objects", "regionshapeattributes"}
        bare = (beside or _PICTURE_SUFFIX.search(header)) and re.search(_FOUR_NUMBERS, header)
        sides = {"x", "y"} <= columns and columns & {"w", "width"}
        certain = (refers or boxes) and (boxes or bare or sides or "original_width" in text)
    elif name.endswith((".txt", ".pts", ".ann", ".names")):
        certain = (beside or names_one or titled) and re.search(_FOUR_NUMBERS, text)
        names_one = False  # Data sets list the pictures of each part in such files.
    else:
        lists_four = re.search(rf"\[\s*({_NUMBER}\s*,\s*){{3}}{_NUMBER}\s*]", text)
        shapes = _has_key(_SHAPE_WORDS, text) or lists_four or (_has_key("x", text) and _has_key("y", text))
        labels = _has_key(_LABEL_WORDS, text) or titled or "label" in name or damaged
        if is_table(path[-1]):
            certain = re.search(r'"(b?box(es)?|objects|boundingboxes)"\s*:\s*(\{|\[\s*[^\s\]])', text)
        else:
            certain = (refers and shapes) or ((beside or names_one) and labels) or (titled and name.endswith(".json"))
    return Resemblance.CERTAIN if certain else Resemblance(bool(beside or names_one))


def is_named_after_a_picture(path: Parts, index: PictureIndex) -> bool:
    """As `1.json`, `1.jpg.json` and `1_boxes.json` are."""
    return any(index.has(path[-1][: mark.start()]) for mark in re.finditer(r"[._]", path[-1]))


def _has_key(words: str, text: str) -> bool:
    """As a key in JSON or YAML, or a tag or an attribute in XML."""
    return bool(re.search(rf'"({words})"\s*:|<({words})[\s>]|\s({words})="|^[ -]*({words}):', text, re.MULTILINE))


def _names_a_picture(text: str, index: PictureIndex) -> bool:
    ends = (match.end() for match in itertools.islice(_PICTURE_SUFFIX.finditer(text), _SAMPLED_NAMES))
    cells = (re.split(r"""["'<>,;=\t\n]""", text[max(end - 255, 0) : end])[-1] for end in ends)
    return any(index.has(cell) or index.has(cell.split()[-1]) for cell in cells)

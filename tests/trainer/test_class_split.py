import pytest

from fewcam.core.benchmark.splits import load_split
from fewcam.core.data.samples import PictureSet
from fewcam.core.errors import DataError
from fewcam.trainer.class_split import split_classes

CIFAR_FS = load_split("cifar-fs")


def classes(names, pictures=3):
    return {name: [name] * pictures for name in names}


def test_a_splits_novel_classes_are_neither_used_nor_needed():
    base, validation, novel = map(set, CIFAR_FS.parts.values())
    for present in (base | validation, base | validation | novel):
        class_split = split_classes(PictureSet(classes(present)), CIFAR_FS, "data")
        assert (set(class_split.base), set(class_split.validation), class_split.remarks) == (base, validation, ())


def test_a_published_set_without_its_split_gets_a_warning():
    everything = [name for part in CIFAR_FS.parts.values() for name in part]
    assert "novel classes of cifar-fs" in split_classes(PictureSet(classes(everything)), None, "data").remarks[0]


def test_a_fifth_of_ones_own_classes_are_set_aside_and_named():
    class_split = split_classes(PictureSet(classes("abcdefghijklm") | classes("xy", 1) | classes("z", 0)), None, "data")
    assert (len(class_split.base), len(class_split.validation)) == (12, 3)
    assert set(class_split.base) | set(class_split.validation) == set("abcdefghijklmxy")
    assert set(class_split.base) >= set("xy")
    assert class_split.remarks == (f"Set aside for validation: {', '.join(class_split.validation)}.",)


@pytest.mark.parametrize(("held", "base"), [("xy", 5), ("abcde", 3)])
def test_val_folders_count_only_where_their_classes_are_new(held, base):
    parts = {"base": classes("abcde"), "validation": classes(held), "novel": classes("uv")}
    class_split = split_classes(PictureSet(classes("abcdexyuv"), parts), None, "data")
    assert (len(class_split.base), len(class_split.validation)) == (base, 2)
    assert not set(class_split.base) & {*class_split.validation, "u", "v"}


def test_three_classes_are_too_few():
    with pytest.raises(DataError, match=r"too few classes to train on: 3.*fewcam teach"):
        split_classes(PictureSet(classes("abc")), None, "data")

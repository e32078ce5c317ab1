"""Splits, and the layouts of data sets, on small made-up trees."""

import contextlib
import hashlib
import json
import pickle
import tarfile
from pathlib import Path

import numpy as np
import pytest
from torchvision.datasets import CIFAR100

from fewcam.core import FewcamError
from fewcam.core.benchmark.inputs import open_data
from fewcam.core.benchmark.selection import Selection
from fewcam.core.benchmark.splits import SPLITS, load_split
from fewcam.core.progress import silent
from helpers.data import SAMPLES
from helpers.servers import web_file


def opened(path, split=None, **selection):
    selection = Selection(split and load_split(str(split)), **selection)
    return open_data(Path(path), selection, contextlib.ExitStack(), pytest.fail, silent)


def tree(folder, classes, pictures=2):
    for name in classes:
        (folder / name).mkdir(parents=True)
        for at in range(pictures):
            (folder / name / f"{at}.jpg").touch()
    return folder


@pytest.mark.parametrize("name", SPLITS)
def test_the_bundled_splits_are_the_published_ones(name):
    published = json.loads((SAMPLES / "splits" / f"{name.replace('-', '_')}.json").read_text())
    assert [list(part) for part in load_split(name).parts.values()] == [published[p] for p in ("base", "val", "novel")]


def test_a_split_picks_one_part_and_names_the_classes_that_are_missing(tmp_path):
    parts = load_split("fc100").parts
    tree(tmp_path, [*parts["novel"], *parts["validation"][2:], "train"], pictures=3)
    assert opened(tmp_path, "fc100", per_class=2).sizes == dict.fromkeys(parts["novel"], 2)
    with pytest.raises(
        FewcamError, match=f"lacks 2 of the validation classes of fc100: {', '.join(parts['validation'][:2])}"
    ):
        opened(tmp_path, "fc100", part="validation")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_split_of_ones_own_reads_however_it_was_saved(tmp_path, encoding):
    (tmp_path / "s.json").write_text('{"Train": ["cat"],\r\n"test": ["café ", 7]}\r\n', encoding)
    assert list(opened(tree(tmp_path / "d", ["cat", "cafe\u0301", "7"]), tmp_path / "s.json").sizes) == ["7", "café"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"novel": ["a",]}', "as JSON: .*line 1"),
        ('["a"]', "not a JSON object"),
        ('{"novel": "a"}', "'novel' is not a part with a list"),
        ('{"nove": ["a"]}', "'nove' is not a part"),
        ('{"base": ["a"], "novel": ["a"]}', "more than once: a"),
        ('{"base": ["a"]}', "has no novel classes"),
    ],
)
def test_a_faulty_split_is_named_with_its_fault(tmp_path, text, message):
    (tmp_path / "s.json").write_text(text)
    with pytest.raises(FewcamError, match=message):
        opened(tree(tmp_path / "d", ["a"]), tmp_path / "s.json")


def test_train_val_and_test_folders(tmp_path):
    tree(tmp_path, ["train/a", "val/b", *(f"test/{name}" for name in load_split("tiered-imagenet").parts["novel"])])
    assert (len(opened(tmp_path).sizes), opened(tmp_path).split) == (160, "tiered-imagenet")
    assert opened(tmp_path, part="validation").sizes == {"b": 2}


@pytest.mark.parametrize("mark", ",;\t")
def test_mini_imagenets_images_and_csv_files(tmp_path, mark):
    tree(tmp_path, ["images"])
    (tmp_path / "train.csv").write_text("filename,label\na.jpg,n01\n")
    saved = "Filename, label\r\n0.jpg, n02\r\n\r\n1.jpg,n03\r\n,\r\n".replace(",", mark)
    (tmp_path / "test.csv").write_text(saved, "utf-8-sig")
    files = {name: [sample.path for sample in samples] for name, samples in opened(tmp_path).content.items()}
    assert files == {"n02": [tmp_path / "images/0.jpg"], "n03": [tmp_path / "images/1.jpg"]}
    (tmp_path / "val.csv").write_text("filename,label\nb.jpg\n")
    with pytest.raises(FewcamError, match=r"Line 2 of .*val\.csv"):
        opened(tmp_path)


@pytest.mark.parametrize("given", ["", "CUB_200_2011"])
def test_cubs_archive_layout(tmp_path, given):
    root = tree(tmp_path / "CUB_200_2011", ["attributes", "parts"], pictures=0)
    tree(root / "images", [name for part in load_split("cub-feat").parts.values() for name in part])
    (root / "images.txt").touch()
    assert set(opened(tmp_path / given, "cub-chen").sizes) == set(load_split("cub-chen").parts["novel"])


@pytest.fixture
def cifar(tmp_path, monkeypatch):
    """Laid out as the real archive is, with torchvision told to expect its checksums. Every picture is red."""
    monkeypatch.setenv("FEWCAM_CACHE", str(tmp_path / "cache"))
    folder, archive = tmp_path / "unpacked/cifar-100-python", tmp_path / "cifar-100-python.tar.gz"
    folder.mkdir(parents=True)
    names = sorted(name for part in load_split("fc100").parts.values() for name in part)

    def written(name, contents):
        (folder / name).write_bytes(pickle.dumps(contents))
        return hashlib.md5((folder / name).read_bytes()).hexdigest()

    for half, each in (("train", 2), ("test", 1)):
        red = np.tile(np.array([255, 0, 0], np.uint8).repeat(1024), (100 * each, 1))
        digest = written(half, {"data": red, "fine_labels": list(range(100)) * each})
        monkeypatch.setattr(CIFAR100, f"{half}_list", [[half, digest]])
    monkeypatch.setitem(CIFAR100.meta, "md5", written("meta", {"fine_label_names": names}))
    with tarfile.open(archive, "w:gz") as file:
        file.add(folder, folder.name)
    monkeypatch.setattr(CIFAR100, "tgz_md5", hashlib.md5(archive.read_bytes()).hexdigest())
    return archive


@pytest.mark.parametrize("given", ["cifar-100-python.tar.gz", ".", "unpacked", "unpacked/cifar-100-python", "cifar100"])
def test_cifars_archive_packed_unpacked_or_downloaded(cifar, monkeypatch, capsys, given):
    monkeypatch.chdir(cifar.parent)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with web_file(cifar.read_bytes()) as server:
        monkeypatch.setattr(CIFAR100, "url", f"http://{server.address}/{cifar.name}")
        found = opened(given, "cifar-fs")
    assert found.sizes == dict.fromkeys(load_split("cifar-fs").parts["novel"], 3)
    assert (found.content["fox"][2].read() == np.full((32, 32, 3), (255, 0, 0))).all()
    assert capsys.readouterr().out == ""


@pytest.mark.parametrize("damaged", ["cifar-100-python.tar.gz", "unpacked/cifar-100-python/train"])
def test_an_altered_cifar_is_refused(cifar, damaged):
    (cifar.parent / damaged).write_bytes(b"cut short")
    with pytest.raises(FewcamError, match="altered"):
        opened(cifar.parent / damaged.removesuffix("/train"))

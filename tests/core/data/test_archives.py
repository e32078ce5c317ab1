import json
import shutil
import struct
import zipfile
from collections import Counter

import pytest

from fewcam.core.data import archives
from fewcam.core.data.examples import examples_of_class, examples_of_class_folders
from fewcam.core.errors import PictureError
from fewcam.core.pictures.region import Region
from helpers.data import PRODUCTS, data, photographs, write_tm, write_video


def zipped(path, *names, **options):
    with zipfile.ZipFile(path, "w", **options) as archive:
        for name in names:
            archive.writestr(*((name, photographs("Lime")[0].read_bytes()) if isinstance(name, str) else name))
    return path


def classes(path, skip=pytest.fail):
    return dict(Counter(example.label for example in examples_of_class_folders(path, skip)))


def refusal(path):
    skipped = []
    assert classes(path, skipped.append) == {}
    (error,) = skipped
    return str(error)


def test_teachable_machines_own_files(tmp_path):
    found = classes(data("teachable-machine", "fruit.tm"))
    assert (len(found), sum(found.values())) == (3, 544)
    for name in ("Class 1-samples.zip", "Class 2-samples.zip"):
        shutil.copyfile(data("teachable-machine", name), tmp_path / name.replace("2-samples", "2-samples (1)"))
    assert list(classes(tmp_path)) == ["Class 1", "Class 2"]
    example = examples_of_class("cap", [tmp_path / "Class 1-samples.zip"], pytest.fail)[0]
    assert (example.label, next(example.pictures(Region())).shape) == ("cap", (224, 224, 3))


@pytest.mark.parametrize("wrapper", ["", "My project/"])
def test_a_projects_classes_keep_their_order_and_their_whole_names(tmp_path, wrapper):
    names = ["z", "a/b", "../x", ".22", "x-!-y"]
    pictures = [f"{wrapper}{name}-!-{at}.jpg" for name in names for at in (10, 2)]
    path = zipped(tmp_path / "p.TM", *pictures, "__MACOSX/._z-!-2.jpg", (f"{wrapper}manifest.json", '{"type":"image"}'))
    assert list(classes(path).items()) == [(name, 2) for name in names]


@pytest.mark.parametrize(("kind", "sample"), [("pose", ("a-!-0.json", "{}")), ("audio", "a-!-0.jpg")])
def test_projects_with_nothing_to_import_are_named(tmp_path, kind, sample):
    path = zipped(tmp_path / "p.tm", sample, ("manifest.json", json.dumps({"type": kind})))
    assert f"{kind} project" in refusal(path)


@pytest.mark.parametrize("start", ["", "photos/", "a/b/", "./", "/", "../../", "photos\\"])
def test_wrappers_clutter_and_spelling_make_no_difference(tmp_path, start):
    names = ["café 香/1.JPG", "café 香/side/2.jpeg", "key/1.png", "key/Thumbs.db", "key/._1.png", ".DS_Store", "a.txt"]
    names = [start + (name.replace("/", "\\") if "\\" in start else name) for name in names]
    assert classes(zipped(tmp_path / "a.ZIP", *names, "__MACOSX/photos/key/._1.png")) == {"café 香": 2, "key": 1}


@pytest.mark.parametrize(
    ("name", "members", "expected"),
    [
        ("a.zip", ["mug/1.jpg", "mug/side/2.jpg"], {"mug": 2}),
        ("a.zip", ["photos/mug/1.jpg"], {"mug": 1}),
        ("mug.zip", ["1.jpg", "2.jpg"], {"mug": 2}),
        ("mug-samples.zip", ["mug-samples/1.jpg"], {"mug": 1}),
    ],
)
def test_an_archive_of_one_class(tmp_path, name, members, expected):
    assert classes(zipped(tmp_path / name, *members)) == expected


@pytest.mark.parametrize(("encoding", "filler"), [("utf-8", "xx"), ("cp437", "x")], ids=["macOS", "Windows"])
def test_names_that_do_not_say_their_encoding(tmp_path, encoding, filler):
    path = zipped(tmp_path / "a.zip", (f"caf{filler}/1.jpg", b""))
    path.write_bytes(path.read_bytes().replace(f"caf{filler}".encode(), "café".encode(encoding)))
    notes = []
    assert classes(path, notes.append) == {"café": 1}
    assert len(notes) == (encoding != "utf-8")


@pytest.mark.parametrize(("encoding", "names"), [("cp932", ["ソース", "ソファ"]), ("cp866", ["чашка", "ложка"])])
def test_a_foreign_code_page_merges_no_classes_and_is_named(tmp_path, encoding, names):
    fillers = {
        name.encode(encoding): letter * len(name.encode(encoding)) for name, letter in zip(names, "QZ", strict=True)
    }
    path = zipped(tmp_path / "a.zip", *((f"{filler}/1.jpg", b"") for filler in fillers.values()))
    for name, filler in fillers.items():
        path.write_bytes(path.read_bytes().replace(filler.encode(), name))
    notes = []
    assert list(classes(path, notes.append).values()) == [1, 1]
    assert "old Windows encoding" in str(*notes)


def test_a_video_inside_is_read_and_what_cannot_be_is_named(tmp_path):
    video = write_video(tmp_path / "v.avi", photographs("Lime")[:1], 30).read_bytes()
    path = zipped(tmp_path / "a.zip", ("a/1.AVI", video), ("a/2.jpg", b"no"), ("a/3.mp4", b"no"), ("a/4.jpg", b"sound"))
    path.write_bytes(path.read_bytes().replace(b"sound", b"wrong"))
    good, *bad = examples_of_class_folders(path, pytest.fail)
    assert len(list(good.pictures(Region()))) == 2
    for example in bad:
        with pytest.raises(PictureError, match=r"a/\d\.\w+ in .*a\.zip: "):
            list(example.pictures(Region()))


def test_an_archive_that_is_cut_short_or_has_no_pictures_is_named(tmp_path):
    (tmp_path / "a.tm").write_bytes(write_tm(tmp_path / "a.tm", PRODUCTS, slice(1)).read_bytes()[:99_999])
    assert "a.tm: it is not a zip archive, or it is damaged" in refusal(tmp_path / "a.tm")
    assert "holds no pictures" in refusal(zipped(tmp_path / "b.zip", ("a/b.txt", b"")))


def test_an_archive_past_a_limit_is_refused_before_anything_is_unpacked(tmp_path, monkeypatch):
    path = zipped(tmp_path / "a.zip", ("a/1.jpg", bytes(777)), compression=zipfile.ZIP_DEFLATED)
    path.write_bytes(path.read_bytes().replace(struct.pack("<I", 777), struct.pack("<I", 3 * 10**9)))
    assert "would unpack to 3.0 GB" in refusal(path)
    many = zipped(tmp_path / "b.zip", *((f"a/{at}.jpg", b"") for at in range(2000)))
    for limit, value in (("MAX_ENTRIES", 1999), ("_MAX_LISTING_BYTES", 100_000)):
        with monkeypatch.context() as patch:
            patch.setattr(archives, limit, value)
            assert "too many files" in refusal(many)


def test_xml_beside_loose_pictures_means_boxes_only_where_it_is_named_for_one(tmp_path):
    assert classes(zipped(tmp_path / "mug.zip", "1.jpg", "2.jpg", ("MEDIAPRO.XML", ""))) == {"mug": 2}
    assert "with boxes" in refusal(zipped(tmp_path / "voc.zip", "JPEGImages/1.jpg", ("Annotations/1.xml", "")))


def test_a_path_that_leads_out_of_the_zip_makes_no_class_and_hides_no_picture(tmp_path):
    said = []
    path = zipped(tmp_path / "a.zip", "cat/1.jpg", "../cat/1.jpg", "cat/../dog/2.jpg", "../a.jpg")
    assert classes(path, said.append) == {"cat": 2, "dog": 1}
    assert "../a.jpg" in str(*said)

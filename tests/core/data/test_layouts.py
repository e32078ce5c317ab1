import json
import zipfile

import pyarrow
import pyarrow.parquet
import pytest

from fewcam.core.data.examples import examples_of_class_folders, examples_to_evaluate
from fewcam.core.errors import InputNote
from fewcam.core.pictures.region import Region
from helpers.data import photographs


@pytest.fixture(params=["folder", "zip"])
def read(request, tmp_path):
    """From pictures' paths, and other files with their text, to each class's file names, the notes and the errors."""

    def read(pictures, texts=(), reader=examples_of_class_folders):
        jpeg, place = photographs("Lime")[0].read_bytes(), tmp_path / "set"
        files = dict.fromkeys(pictures.split(), jpeg)
        files |= {name: text if isinstance(text, bytes) else text.encode() for name, text in dict(texts).items()}
        if request.param == "zip":
            with zipfile.ZipFile(place := tmp_path / "set.zip", "w") as archive:
                for name, contents in files.items():
                    archive.writestr(name, contents)
        else:
            for name, contents in files.items():
                (place / name).parent.mkdir(parents=True, exist_ok=True)
                (place / name).write_bytes(contents)
        said, classes = [], {}
        for example in reader(place, said.append):
            classes.setdefault(example.label, []).append(example.path.parts[-1].partition(".jp")[0])
        notes, errors = ([str(e) for e in said if isinstance(e, InputNote) == kind] for kind in (True, False))
        return {name: " ".join(sorted(files)) for name, files in classes.items()}, " ".join(notes), " ".join(errors)

    return read


def edge_impulse(*files):
    entries = [
        {"path": path, "category": part, "label": {"type": "label", "label": label}, "boundingBoxes": []}
        for path, part, label in files
    ]
    return json.dumps({"version": 1, "files": entries})


FLAT = "train/1.jpg train/2.jpg train/3.jpg test/1.jpg"
LAYOUTS = {
    "Roboflow's folders": (
        "train/cat/1.jpg train/dog/2.jpg valid/cat/3.jpg test/cat/4.jpg",
        {"README.roboflow.txt": ""},
    ),
    "Roboflow's table": (
        "train/1.jpg train/2.jpg valid/3.jpg test/4.jpg",
        {
            "train/_classes.csv": "filename, Unlabeled, cat, dog\n1.jpg, 0, 1, 0\n2.jpg, 0, 0, 1",
            "valid/_classes.csv": "filename, Unlabeled, cat, dog\n3.jpg, 0, 1, 0",
            "test/_classes.csv": "filename, Unlabeled, cat, dog\n4.jpg, 0, 1, 0",
        },
    ),
    "doubled folders": (
        "seg_train/seg_train/cat/1.jpg seg_train/seg_train/dog/2.jpg seg_train/seg_train/cat/3.jpg "
        "seg_pred/seg_pred/4.jpg",
        {},
    ),
    "a wrapper and a cover": (
        "pets/Training/cat/1.jpg pets/Training/cat/3.jpg pets/Training/dog/2.jpg pets/Testing/dog/4.jpg cover.jpg",
        {},
    ),
    "two sets in one download": (
        "big/x/train/cat/1.jpg big/x/train/dog/2.jpg small/train/cat/3.jpg small/test/cat/4.jpg",
        {},
    ),
    "parts within classes": ("cat/train/1.jpg cat/val/3.jpg dog/train/2.jpg dog/test/4.jpg", {}),
    "ids with no extension": (
        FLAT,
        {"labels.csv": "id,breed\n1,cat\n2,dog\n3,cat\n", "sample_submission.csv": "id,cat,dog\n1,0,1\n"},
    ),
    "a table for each part": (
        "images/1.jpg images/2.jpg images/3.jpg images/4.jpg",
        {"train.csv": "image,label\n1.jpg,cat\n2.jpg,dog\n3.jpg,cat\n", "test.csv": "image,label\n4.jpg,dog\n"},
    ),
    "a test table with no labels": (
        FLAT,
        {
            "Training_set.csv": "filename,label\n1.jpg,cat\n2.jpg,dog\n3.jpg,cat\n",
            "Testing_set.csv": "filename\n1.jpg\n",
        },
    ),
    "a spreadsheet's table, beside loose pictures": (
        "1.jpg 2.jpg 3.jpg 4.jpg",
        {
            "a.csv": "\ufeffFile;Class;Split\r\nC:\\x\\1.JPG;cat;train\r\n"
            "2.jpg; dog ;train\r\n3.jpg;cat;val\r\n4.jpg;cat;test\r\n;;"
        },
    ),
    "numbers that repeat the folders": (
        "train/cat/1.jpg train/dog/2.jpg train/cat/3.jpg test/cat/4.jpg",
        {"all.csv": "class id,filepaths\n0,train/cat/1.jpg\n1,train/dog/2.jpg\n0,train/cat/3.jpg\n"},
    ),
    "Edge Impulse": (
        "training/1.jpg training/2.jpg training/3.jpg testing/4.jpg",
        {
            "training/info.labels": edge_impulse(("1.jpg", "training", "cat"), ("2.jpg", "training", "dog")),
            "info.labels": edge_impulse(
                ("training/1.jpg", "training", "cat"),
                ("training/3.jpg", "training", "cat"),
                ("testing/4.jpg", "testing", "dog"),
            ),
        },
    ),
    "Hugging Face": (
        "data/train/1.jpg data/train/2.jpg data/train/3.jpg data/test/1.jpg",
        {
            "data/train/metadata.jsonl": "".join(
                json.dumps({"file_name": f"{at}.jpg", "label": label}) + "\n"
                for at, label in enumerate(["cat", "dog", "cat"], 1)
            ),
            "data/test/metadata.csv": "file_name,label\n1.jpg,dog\n",
        },
    ),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_data_set_teaches_its_classes_and_says_that_the_test_part_is_left_out(read, layout):
    classes, notes, errors = read(*LAYOUTS[layout])
    assert (classes, errors) == ({"cat": "1 3", "dog": "2"}, "")
    assert "Left out the test part" in notes


UNLABELLED_TEST_PARTS = ("doubled folders", "ids with no extension", "a test table with no labels")


@pytest.mark.parametrize("layout", LAYOUTS)
def test_evaluation_takes_the_test_part_that_teaching_left_out(read, layout):
    classes, notes, errors = read(*LAYOUTS[layout], examples_to_evaluate)
    if layout in UNLABELLED_TEST_PARTS:
        assert (classes, "has no labels" in notes, errors) == ({"cat": "1 3", "dog": "2"}, True, "")
    else:
        assert (list(classes.values()), notes, errors) == (["1" if layout == "Hugging Face" else "4"], "", "")


def test_with_no_labelled_test_part_evaluation_takes_the_validation_part(read):
    pictures = "train/cat/1.jpg train/dog/2.jpg val/dog/3.jpg test/unknown/4.jpg"
    assert read(pictures, {}, examples_to_evaluate)[0] == {"dog": "3"}


def test_a_label_that_an_unquoted_comma_cuts_short_is_named(read):
    classes, _, errors = read("1.jpg 2.jpg", {"a.csv": "file,label\n1.jpg,bolt, large\n2.jpg,nut\n"})
    assert (classes, "1.jpg in a.csv" in errors, "Put quotes" in errors) == ({"nut": "2"}, True, True)


@pytest.mark.parametrize("more", ["", " test1/1.jpg"])
def test_names_that_start_with_their_class(read, more):
    assert read("train/cat.0.jpg train/cat.1.jpg train/dog.0.jpg" + more)[0] == {"cat": "cat.0 cat.1", "dog": "dog.0"}


def test_a_table_outranks_folders_that_are_only_batches(read):
    table = {"meta.csv": "lesion,image_id,dx,age\nx,1,cat,5\nx,2,dog,5\ny,3,cat,6\ny,4,dog,6\n"}
    classes, notes, errors = read("a/1.jpg a/2.jpg b/3.jpg b/4.jpg", table)
    assert (classes, "those of its table" in notes, errors) == ({"cat": "1 3", "dog": "2 4"}, True, "")


@pytest.mark.parametrize("table", [",id,label\n0,1,cat\n1,0,dog\n", "n,file,label\n0,1.jpg,cat\n1,0.jpg,dog\n"])
def test_row_numbers_are_not_taken_for_the_names_of_numbered_pictures(read, table):
    assert read("0.jpg 1.jpg", {"a.csv": table}) == ({"cat": "1", "dog": "0"}, "", "")


def test_a_test_part_that_is_given_alone_is_taught(read):
    table = {"info.labels": edge_impulse(("1.jpg", "testing", "cat"), ("2.jpg", "testing", "dog"))}
    assert read("1.jpg 2.jpg", table) == ({"cat": "1", "dog": "2"}, "", "")


def test_a_table_that_cannot_be_read_does_not_stop_a_class_folder(read):
    classes, notes, errors = read("mug/1.jpg", {"prices.csv": "café".encode("cp1252")})
    assert (classes, "not UTF-8" in notes, errors) == ({"mug": "1"}, True, "")


@pytest.mark.parametrize(
    "pictures",
    ["train/1.jpg bus/2.jpg test/3.jpg", "train/a/1.jpg train/b/2.jpg bus/3.jpg", "toy_train/1.jpg test_tube/2.jpg"],
)
def test_a_train_may_be_a_class(read, pictures):
    classes, *said = read(pictures)
    assert (set(classes), said) == ({path.partition("/")[0] for path in pictures.split()}, ["", ""])


@pytest.mark.parametrize("alone", ["train/1.jpg train/2.jpg", "toy_train/1.jpg toy_train/2.jpg"])
def test_a_train_may_be_the_only_class(read, alone):
    assert read(alone) == ({alone.partition("/")[0]: "1 2"}, "", "")


def test_fewcams_own_answers_and_other_tables_do_not_relabel_class_folders(read):
    tables = {"out.csv": "source,label,familiarity\n1.jpg,dog,1\n2.jpg,dog,1\n", "prices.csv": "item,price\ncat,3\n"}
    assert read("cat/1.jpg dog/2.jpg", tables) == ({"cat": "1", "dog": "2"}, "", "")


@pytest.mark.parametrize(
    ("pictures", "texts", "words"),
    [
        (FLAT, {}, "no folder, table or file name gives the classes"),
        (FLAT, {"train/_annotations.coco.json": "{}"}, "with boxes"),
        (FLAT, {"train/_annotations.csv": "filename,class,xmin\n1.jpg,cat,3\n"}, "with boxes"),
        ("train/images/1.jpg valid/images/2.jpg", {"train/labels/1.txt": "0 0.5 0.5 1 1"}, "with boxes"),
        (FLAT, {"train.csv": "id,colour,size\n1,red,3\n2,red,4\n"}, "Call that column “label”"),
        (FLAT, {"train/metadata.csv": "file_name,text\n1.jpg,A cat\n2.jpg,A dog\n"}, "Call that column “label”"),
        (FLAT, {"train.csv": "id,label\n1,café\n".encode("cp1252")}, "not UTF-8"),
        ("images/1.jpg", {"labels.csv": "file,label\n1.jpg,\n"}, "column of labels is empty"),
        (FLAT, {"info.labels": "{"}, "it is damaged"),
        ("", {"data/train-00000-of-00001.parquet": "PAR1"}, "Parquet"),
    ],
)
def test_a_set_whose_classes_cannot_be_told_teaches_nothing_and_says_why(read, pictures, texts, words):
    classes, _, errors = read(pictures, texts)
    assert (classes, words in errors) == ({}, True)


def test_missing_unlabelled_and_twice_labelled_pictures_are_named_and_the_rest_go_on(read):
    table = {"labels.csv": "filename,cat,dog\n1.jpg,1,0\n2.jpg,1,1\n9.jpg,0,1\n"}
    classes, _, errors = read("1.jpg 2.jpg 3.jpg", table)
    assert classes == {"cat": "1"}
    assert all(
        words in errors for words in ("not found: 9.jpg", "(2.jpg), for having several", "(3.jpg), for having no")
    )


def test_pictures_under_rare_names_are_read_and_other_files_are_named(read):
    classes, notes, errors = read("cat/1.jpe cat/2.HIF cat/3 dog/12.30.45", {"cat/4.CR3": "", "cat/README": "x"})
    assert (classes, errors) == ({"cat": "1 2.HIF 3", "dog": "12.30.45"}, "")
    assert all(words in notes for words in ("Passed over 2 files", "4.CR3", "README"))


def test_hugging_faces_parquet_files(tmp_path):
    picture = {"bytes": photographs("Lime")[0].read_bytes(), "path": "a.jpg"}
    features = {"image": {"_type": "Image"}, "labels": {"names": ["cat", "dog"], "_type": "ClassLabel"}}
    (tmp_path / "data").mkdir()
    for part, labels in {"train": [1, 0], "validation": [0], "test": [1]}.items():
        table = pyarrow.table({"image": [picture] * len(labels), "labels": labels})
        table = table.replace_schema_metadata({"huggingface": json.dumps({"info": {"features": features}})})
        pyarrow.parquet.write_table(table, tmp_path / "data" / f"{part}-00000-of-00001.parquet")
    said = []
    examples = examples_of_class_folders(tmp_path, said.append)
    assert [example.label for example in examples] == ["dog", "cat", "cat"]
    assert next(examples[0].pictures(Region())).shape == (256, 256, 3)
    assert [type(note) for note in said] == [InputNote]
    assert [example.label for example in examples_to_evaluate(tmp_path, pytest.fail)] == ["dog"]

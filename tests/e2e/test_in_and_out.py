"""Archives in, exports out, and the doctor."""

import json
import os
import subprocess
import zipfile

import pytest

from helpers.command import FEWCAM, fewcam, json_lines
from helpers.data import PRODUCTS, class_folders, photographs, write_tm
from helpers.exported import exported_answers, session_of


@pytest.mark.usefixtures("default_model")
def test_a_teachable_machine_project_is_taught_once_and_its_export_answers_as_predict_does(tmp_path):
    with zipfile.ZipFile(write_tm(tmp_path / "fruit.tm", PRODUCTS[3:6], slice(4)), "a") as archive:
        archive.writestr("damaged-!-0.jpg", b"no")
    class_folders(tmp_path / "new", PRODUCTS[3:6], slice(4, 8))

    done = fewcam("teach", "p.fewcam", "fruit.tm", "fruit.tm", cwd=tmp_path)
    assert (done.returncode, "damaged-!-0.jpg in fruit.tm" in done.stderr) == (1, True)
    assert "Added 12 shots. Left out 12 pictures already there. p.fewcam has 12 shots in 3 classes." in done.stdout
    before = (tmp_path / "p.fewcam").read_bytes()
    assert b"hunter2" not in before

    assert "3 classes, fusion" in fewcam("export", "p.fewcam", "x.onnx", cwd=tmp_path).stdout
    expected = json_lines(fewcam("predict", "p.fewcam", "new", "--json", cwd=tmp_path).stdout)
    labels = json.loads(session_of(tmp_path / "x.onnx").get_modelmeta().custom_metadata_map["labels"])
    found = exported_answers(tmp_path / "x.onnx", [tmp_path / line["source"] for line in expected])
    assert [labels[scores.argmax()] for scores, _ in found] == [line["best"] for line in expected]
    assert "Wrote 12 pictures" in fewcam("export", "p.fewcam", "v1.2/", cwd=tmp_path).stdout
    assert "fruit.tm is an archive" in fewcam("predict", "p.fewcam", "fruit.tm", cwd=tmp_path).stderr
    assert "Cannot export as .tflite" in fewcam("export", "p.fewcam", "x.tflite", cwd=tmp_path).stderr
    assert (tmp_path / "p.fewcam").read_bytes() == before


@pytest.mark.skipif(os.name != "posix", reason="needs a limit on the size of files")
@pytest.mark.usefixtures("fast_model")
def test_when_the_system_refuses_to_write_more_teach_says_so_and_what_it_stored_is_whole(tmp_path):
    arguments = [
        "teach",
        "p.fewcam",
        photographs("Lime")[0].parent,
        "--label",
        "lime",
        "--model",
        "fast",
        "--crops",
        "1",
    ]
    limited = ["bash", "-c", 'ulimit -f 200; exec "$@"', "-", FEWCAM, *arguments]
    done = subprocess.run(limited, cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, "was not saved" in done.stderr.splitlines()[-1]) == (1, True), done.stderr
    again = fewcam(*arguments, cwd=tmp_path).stdout
    assert ("already there" in again, "has 10 shots" in again) == (True, True)


def test_the_doctor_covers_every_topic_and_gives_cures(tmp_path):
    (tmp_path / "file").touch()
    done = fewcam("doctor", "--json", FEWCAM_CACHE=str(tmp_path / "file" / "cache"))
    found = json.loads(done.stdout)["results"]
    topics = ["Cameras", "Serial ports", "Devices", "Runtimes", "Cache", "System libraries", "Log"]
    assert (done.returncode, list(dict.fromkeys(each["topic"] for each in found))) == (0, topics)
    assert not [each for each in found if "check failed" in each["text"]]
    assert next(each["cure"] for each in found if "cannot be written" in each["text"]).count("FEWCAM_CACHE")

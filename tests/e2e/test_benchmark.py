"""The installed `fewcam benchmark`."""

import csv
import json
import re
import shlex
import shutil
import subprocess
import sys
from html.parser import HTMLParser

import numpy as np
import pytest
import torch

from fewcam.core import FeatureSet, Plan, evaluate
from fewcam.core.benchmark.splits import load_split
from helpers.command import fewcam
from helpers.data import PRODUCTS, SAMPLES, class_folders, data, mirrored_too, photographs
from helpers.features import cifar_features
from helpers.manual import examples, write_manual_head

QUICK = ("--model", "fast", "--crops", 1, "--episodes", 50, "--queries", 3)


def benchmark(*arguments, **options):
    done = fewcam("benchmark", *arguments, "--json", **options)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


@pytest.fixture
def shop(tmp_path):
    return class_folders(tmp_path / "shop", PRODUCTS[:5], slice(8))


@pytest.fixture
def views(tmp_path):
    """Three files in the EASY authors' layout, with CIFAR-FS's numbers of classes. The novel ones are real features."""
    novel = torch.from_numpy(cifar_features().views[0].reshape(20, 36, 384))
    others = 0.5 + torch.randn(80, 36, 384, generator=torch.Generator().manual_seed(0))
    for name, view, scale in zip("abc", torch.cat([others, novel]).split(128, dim=2), (1, 1, 9), strict=True):
        torch.save(view * scale, tmp_path / f"{name}.pt")
    return [tmp_path / f"{name}.pt" for name in "abc"]


def test_fusion_on_one_crop_reaches_the_figures_of_a_separate_implementation():
    reference = {
        "grocery": (86.3, 96.8),
        "eth80-cups": (52.8, 89.9),
        "eth80-dogs": (74.2, 97.2),
        "sign-digits": (56.4, 79.2),
    }
    found = benchmark(*(data("objects", name) for name in reference), "--crops", 1, "--head", "fusion")
    assert len(found["results"]) == 8
    for row in found["results"]:
        assert (row["model"], row["protocol"], row["ways"], row["episodes"]) == ("default", "standard", 5, 10_000)
        assert row["accuracy"] >= reference[row["data"]][row["shots"] == 5] - 1.5
    for mean in found["means"]:
        each = [row["accuracy"] for row in found["results"] if row["shots"] == mean["shots"]]
        assert mean["accuracy"] == pytest.approx(np.mean(each), abs=1e-3)
    assert [mean["shots"] for mean in found["means"]] == [1, 5]


def test_it_prints_a_table_with_no_screen_no_qt_and_no_pytorch(shop):
    done = fewcam("benchmark", shop, *QUICK, "--paired", "--device", "cpu", DISPLAY="", PYTHONPROFILEIMPORTTIME="1")
    assert re.search(r"^shop +soft-kmeans +transductive +[\d.]+ ± [\d.]+ +[\d.]+ ± [\d.]+$", done.stdout, re.MULTILINE)
    assert re.search(r"^shop +fusion +ncm +[+-][\d.]+ ± ", done.stdout, re.MULTILINE)
    imported = {line.rpartition("|")[2].strip().partition(".")[0] for line in done.stderr.splitlines()}
    assert imported & {"numpy", "PyQt6", "torch"} == {"numpy"}


@pytest.mark.parametrize(
    ("protocol", "flags", "expected"),
    [
        ("imbalanced", [], [{"ways": 5}] * 3),
        ("stream", ["--run-length", 75], [{"run_length": 75}] * 3),
        ("open-set", [], [{"ways": 3, "untaught": 2}] * 3),
        ("semi-supervised", ["--unlabelled", 0, "--unlabelled", 50], [{"unlabelled": 0}, {"unlabelled": 50}]),
    ],
)
def test_each_protocol_runs(protocol, flags, expected):
    arguments = (SAMPLES / "easy_parity.npz", "--protocol", protocol, "--shots", 5, "--episodes", 8, *flags)
    rows = benchmark(*arguments)["results"]
    assert [{key: row[key] for key in expected[0]} for row in rows] == expected
    assert all(row["protocol"] == protocol and 40 < row["accuracy"] <= 100 for row in rows)
    assert ({"auroc", "accepted", "rejected"} <= rows[0].keys()) == (protocol == "open-set")
    assert ("AUROC" in fewcam("benchmark", *arguments).stdout) == (protocol == "open-set")


def test_saved_features_give_the_same_figures_and_the_manuals_examples_run(tmp_path):
    photos, head = mirrored_too(tmp_path / "photos", PRODUCTS[:5]), write_manual_head(tmp_path)
    flags = ("--head", head, "--head", "ncm", "--episodes", 1000, "--shots", 5)
    first = benchmark(photos, "--model", "fast", "--crops", 2, *flags, "--save-features", tmp_path / "features.npz")
    again = benchmark(tmp_path / "features.npz", *flags)
    assert [row | {"data": "photos"} for row in again["results"]] == first["results"]
    assert first["results"][0]["accuracy"] > 70

    example = examples("own-head.md")[1]
    script = subprocess.run([sys.executable, "-c", example], cwd=tmp_path, capture_output=True, check=True)
    assert float(script.stdout.split()[0]) == pytest.approx(first["results"][0]["accuracy"], abs=1e-3)


def test_a_project_is_evaluated_with_its_own_settings(shop, tmp_path):
    fewcam("teach", tmp_path / "p.fewcam", shop, "--model", "fast", "--crops", 2, "--head", "fusion:mu=0.03")
    rows = benchmark(tmp_path / "p.fewcam", "--queries", 3, "--shots", 5, "--episodes", 50)["results"]
    assert [(row["model"], row["crops"], row["head"]) for row in rows][-1] == ("fast", 2, "fusion:mu=0.03")
    assert rows[-1]["accuracy"] > 70


def test_the_easy_preset_concatenates_raw_views_and_centres_them_on_the_base_classes(views):
    found = benchmark("--views", *views, "--split", "cifar-fs", "--preset", "easy", "--head", "ncm", "--shots", 1)
    grid = torch.cat([torch.load(path) for path in views], dim=2)
    features = FeatureSet.of([(grid[80:] - grid[:64].mean(dim=(0, 1))).flatten(0, 1)], np.arange(20).repeat(36))
    (row,) = found["results"]
    assert row["accuracy"] == pytest.approx(evaluate(features, ["ncm"], Plan()).accuracy["ncm"].mean, abs=0.01)
    assert (row["episodes"], row["pretraining_overlap"]) == (10_000, False)


def test_the_presets_bring_their_own_heads_crops_and_episodes(shop):
    mdfm = benchmark(shop, "--model", "fast", "--preset", "mdfm", "--queries", 3, "--shots", 1)
    assert [(row["transductive"], row["crops"], row["episodes"]) for row in mdfm["results"]] == [
        (True, 1, 600),
        (False, 1, 600),
    ]
    assert mdfm["settings"]["heads"]["fusion (pca on episode)"].items() >= {"classifier": "logistic", "mu": 1}.items()
    easy = benchmark(shop, "--model", "fast", "--preset", "easy", "--queries", 1, "--shots", 1, "--per-class", 2)
    assert [row["head"] for row in easy["results"]] == ["ncm", "soft-kmeans"]
    assert easy["settings"]["data"][0]["cropping"] == "30 random boxes of area 0.08 to 1"


def test_an_ablation_tries_every_subset_of_views(views):
    flags = ("--split", "cifar-fs", "--head", "fusion", "--shots", 1, "--episodes", 100)
    rows = benchmark("--views", *views, *flags, "--ablation")["results"]
    assert [row["views"] for row in rows] == ["a", "b", "c", "a + b", "a + c", "b + c", "a + b + c"]
    apart = benchmark(*views, *flags)
    assert [row["accuracy"] for row in apart["results"]] == [row["accuracy"] for row in rows[:3]]
    assert [mean["sets"] for mean in apart["means"]] == [3]


def test_an_ablation_tries_each_backbone_with_and_without_crops(shop):
    rows = benchmark(shop, "--crops", 2, "--ablation", "--head", "ncm", "--shots", 1, "--queries", 3)["results"]
    subsets = ["DINOv2-S", "ResNet-18", "DINOv2-S + ResNet-18"]
    assert [(row["crops"], row["views"]) for row in rows] == [(crops, each) for crops in (1, 2) for each in subsets]
    assert len({row["accuracy"] for row in rows}) > 3


def test_the_csv_files_hold_the_same_figures_and_names_stay_text(shop, tmp_path):
    files = ("--csv", tmp_path / "all.csv", "--per-episode", tmp_path / "each.csv")
    found = benchmark(shop.rename(tmp_path / "=1+é"), *QUICK, *files)
    table, each = (list(csv.DictReader(path.read_text("utf-8-sig").splitlines())) for path in files[1::2])
    assert {line["data"] for line in table + each} == {"'=1+é"}
    for row, line in zip(found["results"], table, strict=True):
        own = [e for e in each if (e["head"], e["shots"]) == (line["head"], line["shots"])]
        assert [int(episode["episode"]) for episode in own] == list(range(50))
        assert np.mean([float(episode["accuracy"]) for episode in own]) == pytest.approx(row["accuracy"], abs=1e-3)
        assert float(line["accuracy"]) == row["accuracy"]


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.addresses, self.texts = set(), [], []
        self.feed(path.read_text("utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.addresses += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, text):
        self.texts.append(text)


def test_the_report_stands_alone_keeps_names_as_text_and_can_be_repeated(shop, tmp_path):
    (shop / "Garlic").rename(shop / '<script>"&')
    shutil.copyfile(photographs("Aubergine")[9], shop / '<script>"&' / "mislabelled.jpg")
    first = benchmark(shop, *QUICK, "--seed", 7, "--report", tmp_path / "r.html")
    page = Page(tmp_path / "r.html")
    assert page.tags >= {"svg", "polyline", "table", "img"}
    assert "script" not in page.tags
    assert all(address.startswith("data:image/jpeg") for address in page.addresses)
    label, verdict = page.texts[: page.texts.index("mislabelled.jpg")][-2:]
    assert (label, "taken for Aubergine" in verdict) == ('<script>"&', True)
    assert "Published figures" not in page.texts
    assert json.loads(fewcam(*shlex.split(page.texts[page.texts.index("To repeat it") + 1])[1:]).stdout) == first


def test_on_a_published_split_hub_weights_are_said_to_be_beyond_comparison(tmp_path):
    for at, name in enumerate(load_split("mini-imagenet").parts["novel"]):
        product, start = PRODUCTS[at // 2], at % 2 * 4
        (class_folders(tmp_path / "mini", [product], slice(start, start + 4)) / product).rename(
            tmp_path / "mini" / name
        )
    files = ("--report", tmp_path / "r.html", "--save-features", tmp_path / "f.npz")
    done = fewcam("benchmark", tmp_path / "mini", "--split", "mini-imagenet", *QUICK, "--shots", 1, *files)
    page = " ".join(Page(tmp_path / "r.html").texts)
    assert "Method Setting Table 1-shot 5-shot" in page
    assert "70.63 86.28" in page
    notes = benchmark(tmp_path / "f.npz", "--shots", 1, *QUICK[4:])["notes"]
    assert all("cannot be compared with the papers'" in text for text in (done.stdout, page, notes[0]))


def test_an_unreadable_picture_is_named_once_and_the_rest_are_evaluated(shop):
    (shop / "Aubergine" / "bad.jpg").write_text("no picture")
    done = fewcam("benchmark", shop, *QUICK[:2], *QUICK[4:], "--crops", 2, "--ablation")
    assert (done.returncode, done.stderr.count("bad.jpg"), "±" in done.stdout) == (1, 1, True)


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ("shop", 1, "fewer than the 20 pictures that an episode takes from each: Alpro-Blueberry-Soyghurt (8), "),
        ("shop --ways 6", 1, "too few classes: 5 (Alpro-Blueberry-Soyghurt, "),
        ("shop --split cifar-fs", 1, "lacks 20 of the novel classes of cifar-fs: baby, bed, "),
        ("shop --split cifar", 2, "There is no split called 'cifar'"),
        ("shop --part base", 2, "--part needs --split"),
        ("shop --shots 0", 2, "--shots must be at least 1"),
        ("shop --unlabelled 5", 2, "--unlabelled needs --protocol semi-supervised"),
        ("shop --report f.npz", 2, "--report takes a file whose name ends in .html"),
        ("shop --csv absent/r.csv", 1, "there is no folder absent"),
        ("shop f.npz --save-features g.npz", 2, "takes one data set"),
        ("f.npz --save-features f.npz", 2, "would overwrite f.npz"),
        ("f.npz --model fast", 2, "features are made already"),
        ("f.npz --head fusion:weights=1/2 --per-episode old.csv", 2, "has 2 shares, and the views number 1"),
        ("--views f.npz shop", 1, "Cannot read shop"),
        ("shop/Aubergine", 1, "not a folder of class folders"),
        ("absent", 1, "There is nothing at absent"),
        ("old.csv", 1, "old.csv is not a usable feature file"),
    ],
)
def test_a_mistake_gets_one_line_before_any_extraction(shop, tmp_path, arguments, status, message):
    shutil.copyfile(SAMPLES / "easy_parity.npz", tmp_path / "f.npz")
    (tmp_path / "old.csv").write_text("Earlier results.\n")
    before = {path: path.read_bytes() for path in tmp_path.glob("*.*")}
    done = fewcam("benchmark", *arguments.split(), cwd=tmp_path)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (status, "", 1), done.stderr
    assert message in done.stderr
    assert {path: path.read_bytes() for path in tmp_path.glob("*.*")} == before

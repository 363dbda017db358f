"""KILE and LIR, through import and import-run, against docile-benchmark on disturbed copies of a real invoice."""

import json
import math
import random
import subprocess
from pathlib import Path

import pytest

from evaluation.metrics.registry import measure
from projects.formats.answers.importing import import_run
from projects.formats.storing.importing import import_set
from projects.project import Project
from tests.environments import own_environment
from tests.projects.formats.answers.sample import saved

SEEDS = range(200)
TASKS = {"kile": "field_extractions", "lir": "line_item_extractions"}


@pytest.fixture(scope="session")
def official_python():
    return own_environment("docile", "docile-benchmark==0.3.5")


def centres(ocr):
    words = [word for block in ocr["pages"][0]["blocks"] for line in block["lines"] for word in line["words"]]
    return [
        (left + (index + 0.5) * ((right - left) / len(word["value"])), (top + bottom) / 2)
        for word in words
        for (left, top), (right, bottom) in [word["snapped_geometry"]]
        for index in range(len(word["value"]))
    ]


def moved(rng, box, points):
    """Nudged, or drawn exactly through its outermost centres, or a last digit short of one."""
    inside = [(x, y) for x, y in points if box[0] <= x <= box[2] and box[1] <= y <= box[3]]
    if inside and rng.random() < 0.6:
        xs, ys = zip(*inside, strict=True)
        left = math.nextafter(min(xs), 1) if rng.random() < 0.25 and min(xs) < max(xs) else min(xs)
        return [left, min(ys), max(xs), max(ys)]
    left, top, right, bottom = (min(1, max(0, edge + rng.gauss(0, 0.003))) for edge in box)
    return [min(left, right), min(top, bottom), max(left, right), max(top, bottom)]


def disturbed(rng, fields, points):
    types = sorted({field["fieldtype"] for field in fields})
    items = sorted({field["line_item_id"] for field in fields if "line_item_id" in field})
    numbers = dict(zip(items, rng.sample(range(-3, 90), len(items)), strict=True))
    found, strays = [], rng.choice([0, 0.1, 0.5])
    for field in fields:
        for _ in range(rng.choice([0, 1, 1, 1, 1, 2, 3])):
            each = dict(field)
            if rng.random() < 0.5:
                each["bbox"] = moved(rng, each["bbox"], points)
            if rng.random() < 0.05:
                each["bbox"] = [0.01, 0.01, rng.choice([0.01, 0.02]), 0.02]  # over no word
            if rng.random() < 0.06:
                each["fieldtype"] = rng.choice([*types, "home_made"])
            if rng.random() < 0.15:
                each["text"] = rng.choice([each["text"] + " ", each["text"].lower(), "x"])
            if items:
                stray = rng.choice([*numbers.values(), 200, 201])
                each["line_item_id"] = stray if rng.random() < strays else numbers[field["line_item_id"]]
            found.append(each)
    if rng.random() < 0.7:
        rng.shuffle(found)
    return found


def predictions(rng, truths, points):
    score = rng.choice([None, rng.random, lambda: rng.choice([0.2, 0.5, 0.9]), lambda: rng.uniform(-2, 2)])
    flags, found = rng.choice([0, 0.15, 0.5]), {}
    for name, fields in truths.items():
        found[name] = disturbed(rng, fields, points) if not found or rng.random() < 0.9 else []
        for each in found[name]:
            each |= {"score": score()} if score else {}
            each |= {"use_only_for_ap": True} if rng.random() < flags else {}
            each |= {"text": None} if rng.random() < 0.05 else {}
            each |= {"page": 1} if rng.random() < 0.02 else {}
    return found


@pytest.mark.slow
def test_200_disturbances_agree_with_the_official_scorer(shared_data, official_python, tmp_path):
    pdf, annotation, ocr = (next((shared_data / "docile" / part).iterdir()) for part in ("pdfs", "annotations", "ocr"))
    annotation, ocr = json.loads(annotation.read_bytes()), json.loads(ocr.read_bytes())
    points, rng, root = centres(ocr), random.Random(0), tmp_path / "set"
    annotations = {pdf.stem: annotation}
    for name in ("b", "c"):
        annotations[name] = annotation | {key: disturbed(rng, annotation[key], points) for key in TASKS.values()}
    (root / "pdfs").mkdir(parents=True)
    for name, own in annotations.items():
        (root / "pdfs" / f"{name}.pdf").write_bytes(pdf.read_bytes() + f"\n%{name}\n".encode())
        saved(root, {f"annotations/{name}.json": own, f"ocr/{name}.json": ocr, "all.json": list(annotations)})
    for seed in SEEDS:
        rng = random.Random(seed)
        for task, key in TASKS.items():
            truths = {name: own[key] for name, own in annotations.items()}
            saved(tmp_path / "runs", {f"{seed}/{task}.json": predictions(rng, truths, points)})

    script = Path(__file__).with_name("official.py")
    command = [official_python, "-I", script, root, tmp_path / "runs", tmp_path / "official.json"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr[-2000:]
    official = json.loads((tmp_path / "official.json").read_bytes())

    assert not import_set(tmp_path / "project", root, "docile", checked_by="Rossum").failed
    ours = {}
    with Project.open(tmp_path / "project") as project:
        for seed in SEEDS:
            import_run(project, tmp_path / "runs" / str(seed), "run", format="docile", replace=True)
            for text in (False, True):
                for task, whole in measure(project, "run", "docile", {"text": text}).counts.items():
                    for type, counts in {"": whole, **whole.by_type}.items():
                        ours[f"{seed} {task} {type} {text}"] = counts.figures
    for key, figures in official.items():
        assert ours[key] == pytest.approx(figures, abs=1e-9, rel=0), key
    assert len({official[f"{seed} lir  False"]["AP"] for seed in SEEDS}) > 190

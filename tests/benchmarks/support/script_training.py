"""Makes resources/script_spotter.npz. Needed again whenever the bundled recogniser or the list of scripts changes.

python -m tests.benchmarks.support.script_training draw WORK FONT_FOLDER...
python -m tests.benchmarks.support.script_training train WORK
"""

import pickle
import random
from pathlib import Path

import click
import cv2
import numpy as np

from projects.ocr import lines
from projects.ocr.recogniser import recogniser
from projects.ocr.spotter import REACH, Spotter
from tests.benchmarks.support.script_lines import KINDS, Fonts, line

WEIGHTS = Path(__file__).parents[3] / "resources" / "script_spotter.npz"
BATCH_LINES = 2000
STEP_LINES = 32
HIDDEN = 128, 128


@click.group()
def main():
    cv2.setNumThreads(1)


@main.command()
@click.argument("work", type=Path)
@click.argument("folders", type=Path, nargs=-1, required=True)
@click.option("--batches", default=30)
def draw(work, folders, batches):
    """Draws lines in the fonts under FOLDERS, and keeps what the recogniser sees in them."""
    fonts = Fonts(folders)
    work.mkdir(exist_ok=True)
    for batch in range(batches):
        if not (path := work / f"{batch:03}.pickle").exists():
            chance = random.Random(batch)
            drawn = filter(None, (line(fonts, chance) for _ in range(BATCH_LINES)))
            path.write_bytes(pickle.dumps([_example(*each, is_quick=chance.random() < 0.6) for each in drawn]))


def _example(crop, kinds, is_turned, is_quick):
    """The features of each step, its kind, and which way up it is, at one of the two sizes that lines are read at."""
    length = crop.shape[1] * lines.LINE_HEIGHT / len(crop)
    _, features = recogniser().look(lines.shown(crop, length, lines.QUICK if is_quick else lines.CAREFUL))
    middles = (np.arange(len(features)) + 0.5) * len(kinds) / len(features)
    return features.astype(np.float16), kinds[middles.astype(int)], is_turned


@main.command()
@click.argument("work", type=Path)
@click.option("--epochs", default=8)
def train(work, epochs):
    """Adam on the cross entropy of each step. The first lines are held out, and only reported on."""
    examples = [each for path in sorted(work.glob("*.pickle")) for each in pickle.loads(path.read_bytes())]
    held_out, examples = examples[:1000], examples[1000:]
    generator = np.random.default_rng(0)
    sample = np.vstack([features for features, _, _ in examples[:2000]]).astype(np.float32)
    mean, spread = sample.mean(axis=0), sample.std(axis=0) + 1e-3
    model = _untrained(len(mean), generator)
    moments = {name: np.zeros((2, *values.shape), np.float32) for name, values in model.weights.items()}
    step, steps = 0, epochs * -(-len(examples) // STEP_LINES)
    for epoch in range(epochs):
        order = generator.permutation(len(examples))
        for first in range(0, len(order), STEP_LINES):
            features, kinds, turned = _joined([examples[index] for index in order[first : first + STEP_LINES]])
            features = (features - mean) / spread
            features *= (generator.random(len(mean)) > 0.1) / np.float32(0.9)  # no feature is to be relied on
            step += 1
            rate = 2e-3 * min(step / 100, 1 - step / steps)
            for name, gradient in _gradients(model, features, kinds, turned).items():
                _adam(model.weights[name], gradient, moments[name], rate)
        features, kinds, _ = _joined(held_out)
        said = model([(features - mean) / spread])[0][:, :-1].argmax(axis=1)
        print(f"Epoch {epoch + 1}: {(said == kinds)[kinds > 0].mean():.1%} of held-out steps are right.", flush=True)
    weights = model.weights
    weights["first"] /= spread[:, None]
    weights["first_bias"] -= mean @ weights["first"]
    np.savez_compressed(WEIGHTS, kinds=KINDS, **{name: values.astype(np.float16) for name, values in weights.items()})


def _untrained(features, generator):
    shapes = {
        "first": (features, HIDDEN[0]),
        "second": ((2 * REACH + 1) * HIDDEN[0], HIDDEN[1]),
        "last": (HIDDEN[1], len(KINDS) + 1),
    }
    weights = {name: generator.normal(0, shape[0] ** -0.5, shape) for name, shape in shapes.items()}
    biases = {f"{name}_bias": np.zeros(shape[1]) for name, shape in shapes.items()}
    return Spotter({"kinds": np.array(KINDS), **weights, **biases})


def _joined(examples):
    """As one long line, so that now and then a step has another line's steps for neighbours."""
    features, kinds, turned = zip(*examples, strict=True)
    return np.vstack(features, dtype=np.float32), np.hstack(kinds), np.repeat(turned, list(map(len, kinds)))


def _gradients(model, features, kinds, turned):
    around, joined, scores = model.layers(features)
    error = np.exp(scores - scores[:, :-1].max(axis=1, keepdims=True).clip(scores[:, -1:] - 50))
    error /= error[:, :-1].sum(axis=1, keepdims=True)
    error[np.arange(len(kinds)), kinds] -= 1
    error[:, -1] = (0.5 + 0.5 * np.tanh(scores[:, -1] / 2) - turned) * (kinds > 0)
    error /= len(kinds)
    at_joined = error @ model.weights["last"].T * (joined > 0)
    at_around = (at_joined @ model.weights["second"].T * (around > 0)).reshape(len(kinds), 2 * REACH + 1, -1)
    padded = np.zeros((len(kinds) + 2 * REACH, HIDDEN[0]), np.float32)
    for shift in range(2 * REACH + 1):
        padded[shift : shift + len(kinds)] += at_around[:, shift]
    layers = {"first": (features, padded[REACH:-REACH]), "second": (around, at_joined), "last": (joined, error)}
    gradients = {name: given.T @ back for name, (given, back) in layers.items()}
    return gradients | {f"{name}_bias": back.sum(axis=0) for name, (_, back) in layers.items()}


def _adam(values, gradient, moments, rate):
    moments[0] += 0.1 * (gradient - moments[0])
    moments[1] += 0.01 * (gradient**2 - moments[1])
    values -= rate * (moments[0] / (np.sqrt(moments[1]) + 1e-8) + 0.05 * values)


if __name__ == "__main__":
    main()

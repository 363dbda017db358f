"""Which of several images of one name a label file belongs to."""

import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from schema.errors import Refusal
from schema.wording import some

T = TypeVar("T")


def nearest(file: Path, namesakes: Sequence[T], paths_of: Callable[[T], Sequence[Path]]) -> T:
    """Returns the namesake that shares most folders with the file. Refuses if there is none, or two are as near."""
    if not namesakes:
        raise Refusal("There is no image of the same name.")
    ranks = [max(_nearness(file, path) for path in paths_of(each)) for each in namesakes]
    best = [each for each, rank in zip(namesakes, ranks, strict=True) if rank == max(ranks)]
    if len(best) > 1:
        paths = [paths_of(each)[0] for each in best]
        top = os.path.commonpath([file.parent, *(path.parent for path in paths)])
        names = some([path.relative_to(top).as_posix() for path in paths])
        raise Refusal(f"It could belong to any of {names}. Put it beside its image, or give them different names.")
    return best[0]


def _nearness(file: Path, image: Path) -> tuple[int, bool, int, bool]:
    """Ranks by a common parent, then the same folder, then folders of like names, as in img/feb and key/feb."""
    ours, theirs = file.parent.parts, image.parent.parts
    shared = len(Path(os.path.commonpath([file.parent, image.parent])).parts)
    return shared, ours == theirs, len(set(ours[shared:]) & set(theirs[shared:])), file.stem == image.stem


def paired(files: Sequence[Path], images: Sequence[Path], failed: list[tuple[Path, str]]) -> dict[Path, Path]:
    """Returns the label file of each image that surely has one. The other label files are added to `failed`."""
    namesakes: dict[str, list[Path]] = {}
    for image in images:
        namesakes.setdefault(image.stem.casefold(), []).append(image)
    claims: dict[Path, list[Path]] = {}
    for file in files:
        try:
            image = nearest(file, namesakes.get(file.stem.casefold(), []), lambda image: [image])
            claims.setdefault(image, []).append(file)
        except Refusal as refusal:
            failed.append((file, str(refusal)))
    pairs = {}
    for image, rivals in claims.items():
        with suppress(Refusal):
            pairs[image] = nearest(image, rivals, lambda file: [file])
        cause = f"Another label file also fits {image.name}, the nearest image of its name. Keep one for each image."
        failed += [(file, cause) for file in rivals if file != pairs.get(image)]
    return pairs

from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from projects.teams.merging import merge
from projects.teams.versions.labels import LabelVersion, VersionComparer
from tests.projects.store.sample import SCHEMA
from tests.projects.teams.team import at, conflicts, dump, hand_out, make, twin

PEOPLE, VALUES, LEFTS = ("ann", "bob", "cy"), ("1.00", "2.00", "3.00"), (0.1, 0.1, 0.15, 0.2, 0.6)
# Each of these labels is a case of its own, which is far quicker than a project for each.
CASES = [(document, name) for document in range(1, 21) for name in ("vendor", "total", "tax")]
labels = st.builds(at, st.sampled_from(VALUES), st.sampled_from(LEFTS))


def standing(project):
    return {(key, name): each for key, truth in project.labels.all() for name, each in truth.fields.items()}


def work(project, who, random):
    """Labels, checks and removes at random. Gives the labels that are no longer as they were."""
    before = standing(project)
    with project.database.transaction():
        for document, name in random.choices(CASES, k=45):
            made = at(random.choice(VALUES), random.choice(LEFTS))
            new = random.choice([made, made, before.get((document, name)), None])
            project.labels.save(document, {name: new and new.checked_by(who)}, who)
    return {case: each for case, each in standing(project).items() if each != before.get(case)}


def outcome(project):
    return standing(project) | {each.uid: (each.entry, each.against) for each in conflicts(project)}


def uids(project):
    return set(project.database.column("SELECT uid FROM history"))


def holds(kept, label):
    """The last check is its maker's. An earlier one may have been taken back by another side."""
    return kept and kept.value == label.value and label.checks[-1] in kept.checks


@pytest.mark.parametrize("seed", [1, 2])
def test_merging_is_idempotent_and_commutative_and_loses_nothing(tmp_path, seed):
    random, project = Random(seed), make(tmp_path, 20)
    work(project, "lead", random)
    packages = [hand_out(project, who, out=who, blind=(who, seed) == ("cy", 2))[0] for who in PEOPLE]
    folders = [each.folder for each in packages]
    for number, order in enumerate([(2, 1, 0), (1, 2, 0)]):
        made = [work(side, who, random) for side, who in zip((project, *packages), ("lead", *PEOPLE), strict=True)]
        earlier = {each.uid for each in conflicts(project)}
        with twin(project, tmp_path / f"twin{number}") as other:
            merge(project, folders)
            merge(other, [folders[index] for index in order])
            assert outcome(project) == outcome(other)

        assert all(uids(each) <= uids(project) for each in packages)
        now, waiting = standing(project), conflicts(project)
        raised = [each for each in waiting if each.uid not in earlier]
        assert raised and not any(now[each.document_id, each.name].checked for each in raised)
        for case, label in (item for each in made for item in each.items()) if number == 0 else ():
            kept = [side for c in waiting if (c.document_id, c.name) == case for side in (c.entry, c.against)]
            assert any(holds(each, label) for each in kept or [now.get(case)]), (label, kept, now.get(case))

    before = dump(project)
    merge(project, folders)
    assert dump(project) == before


@given(st.lists(st.one_of(st.none(), labels), min_size=1, max_size=5), st.randoms())
def test_sides_depend_on_the_set_of_versions_alone(entries, random):
    versions = [
        LabelVersion(uid=str(number), who=f"p{number}", at="", entry=each and each.checked_by(f"p{number}"))
        for number, each in enumerate(entries)
    ]
    comparer = VersionComparer(SCHEMA, "total")
    sides = comparer.sides(versions)
    assert sides == comparer.sides(random.sample(versions, len(versions)))
    assert sum(len(side.entry.checks) for side in sides if side.entry) == sum(map(bool, entries))

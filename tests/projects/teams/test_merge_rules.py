from pathlib import Path
from tempfile import TemporaryDirectory

from hypothesis import given, settings
from hypothesis import strategies as st

from projects.teams.merging import merge
from projects.teams.versions import Judge, Version
from tests.projects.store.sample import SCHEMA
from tests.projects.teams.team import at, conflicts, dump, hand_out, make, twin

PEOPLE = ("ann", "bob", "cy")
labels = st.builds(at, st.sampled_from(["1.00", "2.00", "3.00"]), st.sampled_from([0.1, 0.1, 0.15, 0.2, 0.6]))
edit = st.tuples(st.sampled_from(["total", "tax"]), st.one_of(labels, labels, st.sampled_from(["check", "remove"])))
edits = st.lists(edit, max_size=3)
rounds = st.tuples(st.tuples(edits, edits, edits, edits), st.permutations(range(3)))


def work(project, who, steps):
    """Gives the labels that are no longer as they were."""
    before = project.labels.get(1).fields
    for name, step in steps:
        new = {"check": project.labels.get(1).fields.get(name), "remove": None}[step] if isinstance(step, str) else step
        project.labels.save(1, {name: new and new.checked_by(who)}, who)
    after = project.labels.get(1).fields
    return {name: each for name, each in after.items() if each != before.get(name)}


def outcome(project):
    return project.labels.get(1), sorted((each.uid, each.entry, each.against) for each in conflicts(project))


def uids(project):
    return {uid for uid, _ in project.labels.history_with_uids(1)}


@settings(max_examples=25)
@given(edits, st.lists(rounds, min_size=1, max_size=2), st.booleans())
def test_merging_is_idempotent_and_commutative_and_loses_nothing(start, plan, blind):
    with TemporaryDirectory() as folder:
        project = make(Path(folder))
        work(project, "lead", start)
        packages = [hand_out(project, who, out=who, blind=blind and who == "cy")[0] for who in PEOPLE]
        for number, ((own, *theirs), order) in enumerate(plan):
            made = [work(project, "lead", own), *map(work, packages, PEOPLE, theirs)]
            with twin(project, Path(folder) / f"twin{number}") as other:
                merge(project, [each.folder for each in packages])
                for index in order:
                    merge(other, [packages[index].folder])
                assert outcome(project) == outcome(other)

            before = dump(project)
            merge(project, [each.folder for each in packages])
            assert dump(project) == before

            assert all(uids(each) <= uids(project) for each in packages)
            standing, waiting = project.labels.get(1).fields, conflicts(project)
            assert not any(standing[each.name].checked for each in waiting)
            for name, label in (item for each in made for item in each.items()) if number == 0 else ():
                kept = [side for each in waiting if each.name == name for side in (each.entry, each.against)]
                assert any(
                    each and each.value == label.value and {c.by for c in label.checks} <= {c.by for c in each.checks}
                    for each in kept or [standing.get(name)]
                )
        for each in (project, *packages):
            each.close()


@given(st.lists(st.one_of(st.none(), labels), min_size=1, max_size=5), st.randoms())
def test_sides_depend_on_the_set_of_versions_alone(entries, random):
    versions = [
        Version(uid=str(number), who=f"p{number}", at="", entry=each and each.checked_by(f"p{number}"))
        for number, each in enumerate(entries)
    ]
    judge = Judge(SCHEMA, "total")
    sides = judge.sides(versions)
    assert sides == judge.sides(random.sample(versions, len(versions)))
    assert sum(len(side.entry.checks) for side in sides if side.entry) == sum(map(bool, entries))

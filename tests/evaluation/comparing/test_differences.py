"""The verdict, and where runs differ."""

import random
import re
from itertools import combinations

import pytest

from evaluation.comparing import compare_runs, matrices
from evaluation.comparing.cases import select
from evaluation.comparing.differences import differences, where
from projects.project import Project
from tests.evaluation.comparing.sets import add_run, add_table_run, make_set, make_table_set


def compared(folder, **runs):
    with Project.open(make_set(folder, len(next(iter(runs.values()))))) as project:
        for name, marks in runs.items():
            add_run(project, name, marks)
        comparison = compare_runs(project)
        assert comparison.text().startswith(comparison.verdict)
        return comparison


def test_every_run_that_is_level_is_named(tmp_path):
    comparison = compared(tmp_path, **dict.fromkeys("abcdefg", ".x"), h="xx")
    assert comparison.summary == "“a”, “b”, “c”, “d”, “e”, “f” and “g” are level, and share first place."


def test_every_run_that_the_first_may_lead_by_chance_is_named(tmp_path):
    comparison = compared(tmp_path, a="........", b=".......x", c="......xx", d="xxxxxxxx")
    assert comparison.verdict == "“a” ranks first, but its lead over “b” and “c” may be chance."
    assert "completes more documents (8 against 7)" in comparison.margin


def test_where_as_many_are_complete_the_count_that_decides_is_tested(tmp_path):
    comparison = compared(tmp_path, a=".xxxxxxxx", b=".++++++++")
    assert comparison.verdict == "“a” ranks first, ahead of “b” by more than chance."


def test_a_large_difference_names_its_winner_who_need_not_rank_first(tmp_path):
    comparison = compared(tmp_path, a="..xxx", b=".++++")
    assert comparison.verdict.startswith("“a” ranks first")
    assert "“Order: invented” (best: “a”) and “Total” (best: “b”)" in where(differences(comparison))


def test_each_figure_lists_what_it_counts(tmp_path):
    chance = random.Random(1)
    with Project.open(make_table_set(tmp_path, 8)) as project:
        with project.database.transaction():
            project.database.execute("UPDATE documents SET type = 'photo' WHERE id > 5")
        for name in "ab":
            add_table_run(project, name, chance.choices("..x-+", k=8), chance.choices(".xy1-+", k=8))
        comparison = compare_runs(project)
        found = differences(comparison)
        assert [each.title for each in found] == ["Fields", "Line items", "Document types"]
        for row in (row for each in found for row in (*each.differing, *each.same)):
            for (figure,) in row.cells:
                assert len(select(comparison, figure.selection)) == int(figure.text.split("/")[-1]), row.title
        for row in matrices.overview(comparison).rows:
            first, second, net, *_ = (cell[0] for cell in row.cells)
            gap = abs(int(first.text.split("/")[0]) - int(second.text.split("/")[0]))
            cases = select(comparison, net.selection) if net.selection else []
            assert abs(sum(1 if case.failed else -1 for case in cases)) == gap, row.title


@pytest.mark.parametrize(
    ("a", "b", "margin"),
    [
        (".!!!!!!!!x", ".++++++++!", None),
        ("+" * 9 + "xx", "x" * 9 + "!!", "reads more values correctly (9 against 0)"),
        (".x" + "!" * 8, "." + "!" * 9, "rightly leaves more values empty (2 against 1)"),
    ],
)
def test_a_count_that_does_not_decide_the_order_makes_no_lead_sure(tmp_path, a, b, margin):
    comparison = compared(tmp_path, a=a, b=b)
    assert comparison.verdict == "“a” ranks first, but its lead over “b” may be chance."
    assert not margin or margin in comparison.margin


@pytest.mark.parametrize(
    ("a", "b", "is_sure"),
    [("+" * 10 + "..", "x" * 10 + "--", False), ("." * 8, "+" * 8, True), ("." * 8, "x" * 8, True)],
)
def test_invented_cells_count_against_a_lead_in_matching_ones(tmp_path, a, b, is_sure):
    with Project.open(make_table_set(tmp_path, len(a), fields=False)) as project:
        for name, tables in (("a", a), ("b", b)):
            add_table_run(project, name, "." * len(a), tables)
        comparison = compare_runs(project)
        assert comparison.verdict.startswith("“a” ranks first")
        assert comparison.verdict.endswith("by more than chance.") == is_sure


def test_every_count_in_a_margin_points_the_way_that_its_words_say(tmp_path):
    chance, names = random.Random(2), "abcdefghijklmn"
    with Project.open(make_table_set(tmp_path, 3)) as project:
        for name in names:
            add_table_run(project, name, chance.choices(".x-+!", k=3), chance.choices(".xy1-+", k=3))
        for two in combinations(names, 2):
            comparison = compare_runs(project, two)
            assert "by more than chance" not in comparison.verdict
            claims = re.findall(r"(more|fewer) [a-z, ]+(?: \(|: )(\d+) against (\d+)", comparison.margin)
            assert bool(claims) != ("level" in comparison.verdict)
            for way, own, other in claims:
                assert int(own) > int(other) if way == "more" else int(own) < int(other), comparison.summary

from hypothesis import given
from hypothesis import strategies as st

from projects.editing import whole_proposals
from projects.editing.table_labels import TableLabels
from schema.fields import FieldDef, TableDef
from schema.labels import Label, Place, Row, TableLabel

ITEMS = TableDef(name="items", columns=(FieldDef(name="what"),))
lines = st.sets(st.tuples(st.integers(1, 3), st.integers(0, 29)), max_size=20)


def row(page, line, shift=0.0):
    place = Place(page=page, box=(0.1, line / 32 + shift, 0.4, (line + 0.8) / 32 + shift))
    return Row(cells={"what": Label(value=f"{page} {line:02}", places=(place,))})


@given(lines, lines)
def test_proposed_rows_fall_in_among_the_labelled_ones_and_never_double_them(labelled, proposed):
    label = TableLabel(rows=tuple(row(*each) for each in sorted(labelled)))
    table = TableLabels(ITEMS, label, [row(*each, shift=0.005) for each in proposed], frozenset(), (0, 0), "salt")
    shown = [each.cells["what"].value for each in table.rows[:-1]]
    assert shown == [f"{page} {line:02}" for page, line in sorted(labelled | proposed)]
    assert len(table.proposed) == len(proposed - labelled)


cells = st.builds(
    lambda value, top: Label(value=value, places=(Place(page=1, box=(0.1, top, 0.4, top + 0.02)),) if top else ()),
    st.sampled_from("ab"),
    st.sampled_from([0, 0.1, 0.105, 0.115, 0.5]),
)
tables = st.lists(st.dictionaries(st.sampled_from("xyz"), cells).map(lambda own: Row(cells=own)), max_size=6)


@given(tables, tables)
def test_twins_are_those_that_comparing_all_rows_finds(proposal, stored):
    expected = {}
    for own in stored:
        shared = {row.id: whole_proposals._shared_cells(own, row) for row in proposal if row.id not in expected}
        best = max(shared, key=shared.get, default=None)
        if best and 2 * shared[best] >= max(len(own.cells), 1):
            expected[best] = own.id
    assert whole_proposals.stored_as(proposal, {row.id: row for row in stored}) == expected

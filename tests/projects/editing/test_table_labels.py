from hypothesis import given
from hypothesis import strategies as st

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

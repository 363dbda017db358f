import pytest

from projects.formats.tabular.truth_table import read_truth_table
from schema.errors import Refusal
from schema.schema_file import parse_schema

SCHEMA = parse_schema('date_order = "mdy"\nfield = [{name = "date", kind = "Date"}, {name = "total", kind = "money"}]')


def read(tmp_path, *rows):
    (path := tmp_path / "truth.csv").write_text("\n".join(["document,date,total", *rows]))
    return read_truth_table(path, SCHEMA)


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        (["a,08/07/2026,1", "b,23/09/2026,2", "c,09/23/2026,2"], "line 2, date: 08/07/2026 .* in both ways"),
        (["a,2026-07-08,-"], "line 2, total: - may mean absent or unknown"),
        (["a,2026-07-08,NaN"], "line 2, total: NaN may mean absent or unknown"),
        (["a,2026-07-08,1.23E+11"], "line 2, total: 1.23E.11 has an exponent"),
    ],
)
def test_a_column_that_could_mean_two_things_is_refused(tmp_path, rows, cause):
    with pytest.raises(Refusal, match=cause):
        read(tmp_path, *rows)


def test_dates_in_the_schemas_order_are_read(tmp_path):
    assert len(read(tmp_path, "a,08/07/2026,1", "b,09/23/2026,2")) == 2

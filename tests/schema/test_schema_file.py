from importlib.resources import files

import pytest

from schema.errors import Refusal
from schema.schema_file import built_in_names, built_in_schema, load_schema, parse_schema


@pytest.mark.parametrize("name", built_in_names())
def test_a_copy_of_a_built_in_schemas_file_is_a_schema(name, tmp_path):
    (tmp_path / "mine.toml").write_bytes((files("resources") / "schemas" / f"{name}.toml").read_bytes())
    assert load_schema(tmp_path / "mine.toml") == built_in_schema(name)


def test_a_shared_list_that_does_not_exist_is_refused():
    with pytest.raises(Refusal, match="captions"):
        parse_schema('name = "x"\n[[field]]\nname = "a"\ncaptions = [{ shared = "nothing" }]')

import json
import weakref

from hypothesis import given
from hypothesis import strategies as st

from projects.system.json_pieces import json_pieces

VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(),
    lambda inner: st.lists(inner) | st.dictionaries(st.text() | st.integers() | st.just("null}"), inner),
    max_leaves=12,
)


@given(VALUES, st.sampled_from([0, 1, 200, 201, 450]))
def test_the_pieces_add_up_to_the_whole(value, size):
    whole = {"one": value, "list": [value] * size, "dict": dict.fromkeys(range(size), value)}
    assert "".join(json_pieces(whole)) == json.dumps(whole, ensure_ascii=False)


def test_an_iterators_item_is_let_go_before_the_next_is_made():
    class Item(dict):
        pass

    made = []

    def make(number):
        assert not any(each() is not None for each in made)
        item = Item(number=[number])
        made.append(weakref.ref(item))
        return item

    text = "".join(json_pieces({"items": map(make, range(3))}))
    assert json.loads(text) == {"items": [{"number": [0]}, {"number": [1]}, {"number": [2]}]}

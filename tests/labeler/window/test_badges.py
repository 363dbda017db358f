from hypothesis import given
from hypothesis import strategies as st
from PySide6.QtCore import QRectF, QSizeF

from labeler.window.canvas.marks import BADGE, place_badges

ROOM = QRectF(-140, -26, 720, 650)
RECTS = st.builds(QRectF, st.floats(0, 380), st.floats(0, 560), st.floats(3, 60), st.floats(3, 40))


@given(st.lists(RECTS, min_size=1, max_size=20), st.lists(RECTS, max_size=30), st.integers(BADGE, 40))
def test_a_badge_hides_no_value_no_badge_and_no_words_middle(boxes, words, width):
    badges = place_badges(boxes, [QSizeF(width, BADGE)] * len(boxes), [word.getCoords() for word in words], ROOM)
    for badge in badges:
        assert ROOM.contains(badge)
        assert not any(badge.intersects(other) for other in boxes + badges if other is not badge)
        assert not any(badge.contains(word.center()) for word in words)


def test_a_badge_stands_next_to_its_box_where_there_is_room():
    box, caption = QRectF(200, 100, 40, 12), QRectF(150, 100, 45, 12)
    alone, crowded = (
        place_badges([box], [QSizeF(BADGE, BADGE)], words, ROOM)[0] for words in ([], [caption.getCoords()])
    )
    assert box.left() - alone.right() == crowded.left() - box.right() == 3

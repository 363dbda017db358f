"""The marks between which models think aloud."""

import json
import re

from schema.errors import Refusal

_WORD = r"(?:\w+:)?(?:think|thinking|thought|reasoning|scratchpad)"
_STARTS = (
    rf"<\|?{_WORD}\|?>",
    rf"\[{_WORD}\]",
    rf"◁{_WORD}▷",
    r"<\|(?:begin_of_thought|start_thinking)\|>",
    r"<\|channel\|?>(?:analysis|thought)",
)
_ENDS = (
    rf"<\|?/{_WORD}\|?>",
    rf"\[/{_WORD}\]",
    rf"◁/{_WORD}▷",
    r"<\|(?:end_of_thought|end_thinking)\|>",
    r"<\|channel\|>final|<channel\|>|\[begin final response\]",
)
_MARK = re.compile(f"(?P<start>{'|'.join(_STARTS)})|{'|'.join(_ENDS)}", re.IGNORECASE)
_JSON_START = re.compile(r"\s*(?:```\w*\s*)?(?=[{\[])")


def without_thinking(text: str) -> str:
    """Returns what the model said outside its thinking. Refuses thinking that never ends, as it holds only drafts."""
    said: list[str] = []
    is_thinking = False
    at = 0
    while mark := _MARK.search(text, at if is_thinking else _after_json(text, at)):
        if not is_thinking and mark["start"]:
            said.append(text[at : mark.start()])
        elif not is_thinking:
            said.clear()  # some chat templates write the opening mark themselves, so only the closing one arrives
        is_thinking = bool(mark["start"])
        at = mark.end()
    if is_thinking:
        raise Refusal("The reply was cut off while the model was still thinking.")
    return "".join(said) + text[at:]


def _after_json(text: str, at: int) -> int:
    """Returns where JSON that starts here ends. A mark inside it is part of a value."""
    start = _JSON_START.match(text, at)
    try:
        return json.JSONDecoder().raw_decode(text, start.end())[1] if start else at
    except (ValueError, RecursionError):
        return at

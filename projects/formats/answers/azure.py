"""Azure Document Intelligence results: REST from v2.1 on, and as the SDKs save them."""

from collections.abc import Iterator
from itertools import count

from projects.formats.answers.responses import Node, Response, ServiceValue, box_of, confidence, page_text, places
from schema.answers import PageText, Reply
from schema.errors import Refusal
from schema.geometry import Box
from schema.labels import Place

_NUMBERS = ("number", "integer", "float", "double", "long")
_PARSED = ("boolean", "selectionmark", "countryregion")


def recognises(response: Node) -> bool:
    keys = ("analyzeResult", "modelId", "documentResults", "readResults", "documents", "createdDateTime")
    state = response["status"].text.lower()
    return bool(response.first(*keys)) or state in ("notstarted", "running", "failed", "canceled")


def is_part(response: Node) -> bool:
    return False


def read(name: str, parts: list[Node]) -> Response:
    if len(parts) > 1:
        raise Refusal(f"there are {len(parts)} results for this document. Keep one")
    status = parts[0]["status"].text or "succeeded"
    if status.lower() != "succeeded":
        raise Refusal(f"the analysis has the status {status}")
    result = parts[0]["analyzeResult"] or parts[0]
    if not result.first("pages", "readResults", "documents", "documentResults"):
        raise Refusal("it holds no result")
    reader = _Result(result)
    candidates: list[ServiceValue] = []
    for document in result.first("documents", "documentResults"):
        for key, field in document["fields"].members():
            candidates += reader.candidates(key, field)
    return Response(name, candidates, reader.pages(), reply=Reply(model=result["modelId"].text or None))


class _Result:
    def __init__(self, result: Node) -> None:
        pages = enumerate(result.first("pages", "readResults"), 1)
        self._pages = {page.first("pageNumber", "page").integer or at: page for at, page in pages}
        self._content = result["content"].text
        self._rows = count()

    def candidates(self, name: str, field: Node, table: str = "", row: int = 0) -> Iterator[ServiceValue]:
        """Yields a field's value, or those inside it. The outermost list makes a table."""
        kind = field.first("type", "valueType", "kind").text.replace("_", "").lower()
        value = field.first(f"value{kind}", "value", "values", "properties")
        if kind in ("array", "list"):
            for item in value:
                yield from self.candidates(name, item, table or name, row if table else next(self._rows))
        elif kind in ("object", "dictionary"):
            for key, member in value.members():
                yield from self.candidates(f"{name}.{key}", member, table, row)
        else:
            boxes = self._places(field)
            sure = confidence(field["confidence"])
            yield ServiceValue(name, _printed(kind, field, value), _parsed(kind, value), boxes, sure, table, row)
            if not table and (code := value.first("currencyCode", "code").text):
                yield ServiceValue(f"{name}.CurrencyCode", code, confidence=sure)

    def _places(self, field: Node) -> tuple[Place, ...]:
        boxes = []
        for region in list(field["boundingRegions"]) or [field]:
            page = region.first("pageNumber", "page").integer or 1
            boxes.append((page, self._box(page, region)))
        return places(boxes)

    def _box(self, number: int, holder: Node) -> Box | None:
        page = self._pages.get(number, Node(None))
        return box_of(holder.first("polygon", "boundingBox"), page["width"].number, page["height"].number)

    def pages(self) -> tuple[PageText, ...]:
        pages = (self._page(number, page) for number, page in self._pages.items())
        return tuple(page for page in pages if page.text)

    def _page(self, number: int, page: Node) -> PageText:
        lines = list(page["lines"])
        words = list(page["words"]) or [word for line in lines for word in line["words"]] or lines
        text = "\n".join(map(_text, lines)) or " ".join(map(_text, words))
        whole = self._content if len(self._pages) == 1 else ""
        return page_text(number, text or whole, ((_text(word), self._box(number, word)) for word in words))


def _text(node: Node) -> str:
    return node.first("content", "text").text


def _printed(kind: str, field: Node, value: Node) -> str:
    printed = _text(field) or value.text or ", ".join(each.text for each in value)
    if kind == "address" and not printed:
        return " ".join(part.text for _, part in value.members() if part.text)
    return printed


def _parsed(kind: str, value: Node) -> str:
    if kind == "currency" or kind in _NUMBERS:
        return (value["amount"] or value).as_number
    if kind == "date":
        return value.text[:10]
    return value.text if kind in _PARSED else ""

"""Azure Document Intelligence results: REST from v2.1 on, and as the SDKs save them."""

from collections.abc import Iterator
from itertools import count

from projects.formats.answers.responses import Node, Response, ServiceValue, box_of, confidence, page_text, places
from schema.answers import PageText, Reply
from schema.errors import Refusal
from schema.geometry import Box

_NUMBERS = ("number", "integer", "float", "double", "long")
_PARSED = ("date", "boolean", "selectionmark", "countryregion")


def recognises(response: Node) -> bool:
    keys = ("analyzeResult", "modelId", "documentResults", "readResults", "documents", "createdDateTime")
    state = response["status"].text.lower()
    return any(response[key] for key in keys) or state in ("notstarted", "running", "failed", "canceled")


def is_part(response: Node) -> bool:
    return False


def read(name: str, parts: list[Node]) -> Response:
    if len(parts) > 1:
        raise Refusal(f"there are {len(parts)} results for this document. Keep one")
    if (status := parts[0]["status"].text or "succeeded").lower() != "succeeded":
        raise Refusal(f"the analysis has the status {status}")
    result = parts[0]["analyzeResult"] or parts[0]
    if not any(result[key] for key in ("pages", "readResults", "documents", "documentResults")):
        raise Refusal("it holds no result")
    reader = _Result(result)
    candidates = [
        candidate
        for document in result["documents"] or result["documentResults"]
        for key, field in document["fields"].members()
        for candidate in reader.candidates(key, field)
    ]
    return Response(name, candidates, reader.pages(), reply=Reply(model=result["modelId"].text or None))


class _Result:
    def __init__(self, result: Node) -> None:
        pages = enumerate(result["pages"] or result["readResults"], 1)
        self._pages = {(page["pageNumber"] or page["page"]).integer or at: page for at, page in pages}
        self._content = result["content"].text
        self._rows = count()

    def candidates(self, name: str, field: Node, table: str = "", row: int = 0) -> Iterator[ServiceValue]:
        kind = (field["type"] or field["valueType"] or field["kind"]).text.replace("_", "").lower()
        value = field[f"value{kind}"] or field["value"] or field["values"] or field["properties"]
        if kind in ("array", "list"):
            for item in value:
                yield from self.candidates(name, item, table or name, row if table else next(self._rows))
            return
        if kind in ("object", "dictionary"):
            for key, member in value.members():
                yield from self.candidates(f"{name}.{key}", member, table, row)
            return
        printed = (field["content"] or field["text"]).text or value.text or ", ".join(each.text for each in value)
        if kind == "address" and not printed:
            printed = " ".join(part.text for key, part in value.members() if part.text)
        parsed = ""
        if kind == "currency" or kind in _NUMBERS:
            parsed = (value["amount"] or value).as_number
        elif kind in _PARSED:
            parsed = value.text[:10] if kind == "date" else value.text
        regions = list(field["boundingRegions"]) or [field]
        numbers = [(region["pageNumber"] or region["page"]).integer or 1 for region in regions]
        boxes = places((page, self._box(page, region)) for page, region in zip(numbers, regions, strict=True))
        found = ServiceValue(name, printed, parsed, boxes, confidence(field["confidence"]), table, row)
        yield found
        if not table and (code := (value["currencyCode"] or value["code"]).text):
            yield ServiceValue(f"{name}.CurrencyCode", code, confidence=found.confidence)

    def _box(self, number: int, holder: Node) -> Box | None:
        page = self._pages.get(number, Node(None))
        return box_of(holder["polygon"] or holder["boundingBox"], page["width"].number, page["height"].number)

    def pages(self) -> tuple[PageText, ...]:
        return tuple(text for number, page in self._pages.items() if (text := self._page(number, page)).text)

    def _page(self, number: int, page: Node) -> PageText:
        lines = list(page["lines"])
        words = list(page["words"]) or [word for line in lines for word in line["words"]] or lines
        text = "\n".join(map(_text, lines)) or " ".join(map(_text, words))
        whole = self._content if len(self._pages) == 1 else ""
        return page_text(number, text or whole, ((_text(word), self._box(number, word)) for word in words))


def _text(node: Node) -> str:
    return (node["content"] or node["text"]).text

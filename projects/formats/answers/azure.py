"""Azure Document Intelligence results: REST from v2.1 on, and as the SDKs save them."""

from collections.abc import Iterator
from itertools import count

from projects.formats.answers.responses import (
    Node,
    Response,
    ServiceValue,
    box_of,
    caption,
    confidence,
    page_text,
    places,
    with_pairs,
)
from schema.answers import PageText, Reply
from schema.documents import Document
from schema.errors import Refusal
from schema.geometry import Box
from schema.labels import Place

_NUMBERS = ("number", "integer", "float", "double", "long")
_PARSED = ("boolean", "selectionmark", "countryregion", "country")
_SIGNATURES = {"signed": "yes", "unsigned": "no"}


def recognises(response: Node) -> bool:
    keys = ("analyzeResult", "modelId", "documentResults", "readResults", "documents", "createdDateTime")
    state = response["status"].text.lower()
    return (
        bool(response.first(*keys)) or _is_listed(response) or state in ("notstarted", "running", "failed", "canceled")
    )


def _is_listed(part: Node) -> bool:
    """Whether it is one of the forms or pages that an SDK lists in place of a result, as those for v2.1 do."""
    return bool(part["fields"] and part.first("formType", "docType")) or bool(part["pageNumber"] and part["unit"])


def _as_result(listed: list[Node]) -> Node:
    forms = [part for part in listed if part["fields"]]
    pages = [page.value for part in listed for page in (part["pages"] if part["fields"] else [part])]
    return Node({"modelId": listed[0]["modelId"].value, "documents": [form.value for form in forms], "pages": pages})


def is_part(response: Node) -> bool:
    return False


def read(name: str, parts: list[Node], document: Document | None = None) -> Response:
    if all(map(_is_listed, parts)):
        parts = [_as_result(parts)]
    if len(parts) > 1:
        raise Refusal(f"there are {len(parts)} results for this document. Keep one")
    status = parts[0]["status"].text or "succeeded"
    if status.lower() != "succeeded":
        raise Refusal(f"the analysis has the status {status}")
    result = parts[0]["analyzeResult"] or parts[0]
    if not result.first("pages", "readResults", "documents", "documentResults"):
        raise Refusal("it holds no result")
    reader = _Result(result)
    fields: list[ServiceValue] = []
    for form in result.first("documents", "documentResults"):
        for key, field in form["fields"].members():
            fields += reader.candidates(_name(key, field), field)
    candidates = with_pairs(fields, reader.pairs(result))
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
        elif kind in ("object", "dictionary", "map"):
            for key, member in value.members():
                yield from self.candidates(f"{name}.{key}", member, table, row)
        else:
            sure = confidence(field["confidence"])
            found = ServiceValue(name, _printed(kind, field, value), _parsed(kind, value), self._places(field), sure)
            yield from (each._replace(table=table, row=row) for each in (found, *_parts(kind, value, found, table)))

    def pairs(self, result: Node) -> Iterator[ServiceValue]:
        """Yields the values that have only a printed caption for a name. Up to v2.1 each page has its own."""
        for holder in (result, *result["pageResults"]):
            for pair in holder["keyValuePairs"]:
                boxes = self._places(pair["value"], holder["page"].integer or 1)
                name, printed = caption(_text(pair["key"])), _text(pair["value"])
                yield ServiceValue(name, printed, "", boxes, confidence(pair["confidence"]))

    def _places(self, field: Node, own_page: int = 1) -> tuple[Place, ...]:
        boxes = []
        for region in list(field["boundingRegions"]) or [field["valueData"] or field]:
            page = region.first("pageNumber", "page").integer or own_page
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


def _name(key: str, field: Node) -> str:
    """Returns a field's key, or its caption if a model that was trained without labels has only numbered it."""
    return (caption(_text(field["labelData"])) if key.startswith("field-") else "") or key


def _parts(kind: str, value: Node, whole: ServiceValue, table: str) -> list[ServiceValue]:
    """Returns an address's parts, or an amount's currency."""
    parts = value.members() if kind == "address" else []
    if not table:
        parts.append(("CurrencyCode", value.first("currencyCode", "code")))
    return [
        ServiceValue(f"{whole.name}.{key}", part.text, confidence=whole.confidence) for key, part in parts if part.text
    ]


def _printed(kind: str, field: Node, value: Node) -> str:
    listed = ", ".join(each.text for each in value)
    if kind == "selectiongroup":  # its content also has the options that are not selected
        return listed
    address = " ".join(part.text for _, part in value.members() if part.text) if kind == "address" else ""
    return next(filter(None, (_text(field), _text(field["valueData"]), value.text, listed, address)), "")


def _parsed(kind: str, value: Node) -> str:
    if kind == "currency" or kind in _NUMBERS:
        return (value["amount"] or value).as_number
    if kind == "signature":
        return _SIGNATURES.get(value.text.lower(), "")
    if kind == "date":
        return value.text[:10]
    return value.text if kind in _PARSED else ""

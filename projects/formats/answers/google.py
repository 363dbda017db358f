"""Google Document AI documents, whole or in shards."""

from collections.abc import Iterator
from decimal import Decimal
from itertools import count

from projects.formats.answers.responses import (
    Node,
    Response,
    ServiceValue,
    box_of,
    confidence,
    failure,
    page_text,
    places,
)
from projects.formats.answers_json import JsonNumber
from schema.answers import PageText
from schema.errors import Refusal
from schema.geometry import Box
from schema.normalise.amounts import parse_json_number


def recognises(response: Node) -> bool:
    document = _unwrapped(response)
    return bool(document["entities"] or document["shardInfo"] or (document["text"] and document["pages"]))


def is_part(response: Node) -> bool:
    """Whether it is a shard. Batch processing numbers its files even where there is one."""
    return bool(_unwrapped(response)["shardInfo"])


def _unwrapped(response: Node) -> Node:
    return response["document"] if response["document"].members() else response


def read(name: str, parts: list[Node]) -> Response:
    shards = sorted(map(_unwrapped, parts), key=lambda shard: shard["shardInfo"]["shardIndex"].integer)
    indexes = {shard["shardInfo"]["shardIndex"].integer for shard in shards}
    if len(indexes) < len(shards):
        raise Refusal("there are several results for this document. Keep one")
    expected = max(shard["shardInfo"]["shardCount"].integer for shard in shards)
    if len(shards) < expected:
        raise Refusal(f"only {len(shards)} of its {expected} shards are here")
    if problem := next(filter(None, map(failure, shards)), ""):
        raise Refusal(problem)
    text = "".join(shard["text"].text for shard in shards)
    rows = count()
    response = Response(name)
    for shard in shards:
        reader = _Shard(shard, text)
        for entity in shard["entities"]:
            response.candidates += reader.candidates(entity, "", next(rows))
        response.pages += reader.pages()
    return response


class _Shard:
    def __init__(self, shard: Node, whole_text: str) -> None:
        # Indexes count from the shard's start, and may run on into the next.
        self._text = whole_text[shard["shardInfo"]["textOffset"].integer :]
        self._pages = list(shard["pages"])

    def candidates(self, entity: Node, table: str, row: int) -> Iterator[ServiceValue]:
        """Yields an entity's value, or those of its properties, which are a row of a table."""
        name = entity["type"].text
        if table and not name.startswith(f"{table}/"):
            name = f"{table}/{name}"
        if children := list(entity["properties"]):
            for child in children:
                yield from self.candidates(child, table or name, row)
            return
        found = self._value(name, entity)
        if table:
            yield found._replace(table=table, row=row)
            return
        yield found
        if code := entity["normalizedValue"]["moneyValue"]["currencyCode"].text:
            yield ServiceValue(f"{name}.currencyCode", code, confidence=found.confidence)

    def _value(self, name: str, entity: Node) -> ServiceValue:
        sure = confidence(entity["confidence"])
        normalised = entity["normalizedValue"]["text"].text
        printed = entity["mentionText"].text or self._anchored(entity)
        parsed = normalised if name == "currency" else _parsed(entity["normalizedValue"])
        if not (printed or parsed) and parse_json_number(normalised) is not None:
            parsed = JsonNumber(normalised)  # the service's own form, which no locale may read anew
        boxes = places(map(self._place, entity["pageAnchor"]["pageRefs"]))
        return ServiceValue(name, printed or normalised, parsed, boxes, sure)

    def _anchored(self, holder: Node) -> str:
        anchor = holder["textAnchor"]
        parts = (self._text[each["startIndex"].integer : each["endIndex"].integer] for each in anchor["textSegments"])
        return "".join(parts) or anchor["content"].text

    def _number(self, index: int) -> int:
        listed = self._pages[index]["pageNumber"].integer if 0 <= index < len(self._pages) else 0
        return listed or index + 1

    def _place(self, reference: Node) -> tuple[int, Box | None]:
        index = reference["page"].integer
        page = self._pages[index] if 0 <= index < len(self._pages) else Node(None)
        return self._number(index), _box(reference, page)

    def pages(self) -> tuple[PageText, ...]:
        found = []
        for index, page in enumerate(self._pages):
            layouts = [each["layout"] for each in list(page["tokens"]) or page["lines"]]
            text = self._anchored(page["layout"]) or "".join(map(self._anchored, layouts))
            if not text and len(self._pages) == 1:
                text = self._text
            if text:
                boxes = ((self._anchored(layout), _box(layout, page)) for layout in layouts)
                found.append(page_text(self._number(index), text, boxes))
        return tuple(found)


def _box(holder: Node, page: Node) -> Box | None:
    polygon = holder["boundingPoly"]
    size = page["dimension"]
    return box_of(polygon["normalizedVertices"]) or box_of(
        polygon["vertices"], size["width"].number, size["height"].number
    )


def _parsed(value: Node) -> str:
    if money := value["moneyValue"]:
        amount = money["units"].integer + Decimal(money["nanos"].integer).scaleb(-9)
        return JsonNumber(f"{amount.normalize():f}")
    day = value.first("dateValue", "datetimeValue")
    parts = [day[key].integer for key in ("year", "month", "day")]
    if all(parts):
        return "{:04}-{:02}-{:02}".format(*parts)
    if number := value.first("floatValue", "integerValue"):
        return number.as_number
    return value["booleanValue"].text

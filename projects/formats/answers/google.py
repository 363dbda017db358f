"""Google Document AI documents, whole or in shards."""

from collections.abc import Iterator
from decimal import Decimal
from itertools import count

from projects.formats.answers.google_boxes import PageBoxes
from projects.formats.answers.responses import (
    Node,
    Response,
    ServiceValue,
    caption,
    confidence,
    failure,
    least_confidence,
    page_text,
    places,
    with_pairs,
)
from projects.formats.answers_json import JsonNumber
from schema.answers import PageText
from schema.documents import Document
from schema.errors import Refusal
from schema.geometry import Box
from schema.normalise.amounts import parse_json_number

_UNNAMED = "generic_entities"
"""The Form Parser's dates, prices and so on, which answer no field."""
_TICKS = {"filled_checkbox": "yes", "unfilled_checkbox": "no"}


def recognises(response: Node) -> bool:
    document = _unwrapped(response)
    return bool(document["entities"] or document["shardInfo"] or (document["text"] and document["pages"]))


def is_part(response: Node) -> bool:
    """Whether it is a shard. Batch processing numbers its files even where there is one."""
    return bool(_unwrapped(response)["shardInfo"])


def _unwrapped(response: Node) -> Node:
    return response["document"] if response["document"].members() else response


def read(name: str, parts: list[Node], document: Document | None = None) -> Response:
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
    return _joined(name, [_Shard(shard, text, document) for shard in shards])


def _joined(name: str, shards: list["_Shard"]) -> Response:
    rows = count()
    fields = [
        each for shard in shards for entity in shard.entities for each in shard.candidates(entity, "", next(rows))
    ]
    candidates = with_pairs(fields, (pair for shard in shards for pair in shard.pairs()))
    pages = tuple(page for shard in shards for page in shard.pages())
    return Response(name, candidates, pages, lost_boxes=any(page.is_lost for shard in shards for page in shard.boxes))


class _Shard:
    def __init__(self, shard: Node, whole_text: str, document: Document | None) -> None:
        # Indexes count from the shard's start, and may run on into the next.
        self._text = whole_text[shard["shardInfo"]["textOffset"].integer :]
        self._pages = list(shard["pages"])
        self.entities = [entity for entity in shard["entities"] if entity["type"].text != _UNNAMED]
        self.boxes = [PageBoxes(page, self._number(index), document) for index, page in enumerate(self._pages)]

    def pairs(self) -> Iterator[ServiceValue]:
        """Yields the Form Parser's values, each under its caption."""
        for index, page in enumerate(self._pages):
            for field in page["formFields"]:
                key, value = field["fieldName"], field["fieldValue"]
                tick = _TICKS.get(field["valueType"].text, "")
                printed = field["correctedValueText"].text or self._anchored(value).strip()
                boxes = places([(self._number(index), self.boxes[index].box(value))])
                name = caption(field["correctedKeyText"].text or self._anchored(key))
                yield ServiceValue(name, tick or printed, tick, boxes, least_confidence((key, value)))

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
        boxes = self.boxes[index] if 0 <= index < len(self._pages) else PageBoxes(Node(None), index + 1, None)
        return self._number(index), boxes.box(reference)

    def pages(self) -> tuple[PageText, ...]:
        found = []
        for index, page in enumerate(self._pages):
            layouts = [each["layout"] for each in list(page["tokens"]) or page["lines"]]
            text = self._anchored(page["layout"]) or "".join(map(self._anchored, layouts))
            if not text and len(self._pages) == 1:
                text = self._text
            if text:
                boxes = ((self._anchored(layout), self.boxes[index].box(layout)) for layout in layouts)
                found.append(page_text(self._number(index), text, boxes))
        return tuple(found)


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
    return value.first("booleanValue", "signatureValue").text

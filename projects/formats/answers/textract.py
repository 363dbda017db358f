"""AWS Textract responses: expenses, identity documents, and a document's queries and forms."""

from collections.abc import Iterator
from itertools import count

from projects.formats.answers.responses import (
    Node,
    Response,
    ServiceValue,
    box_of,
    caption,
    least_confidence,
    on_page,
    page_text,
    places,
)
from schema.answers import PageText, Reply
from schema.documents import Document
from schema.errors import Refusal
from schema.geometry import Box
from schema.text import clean

LINE_ITEMS = "LineItems"
_RESULTS = ("ExpenseDocuments", "IdentityDocuments", "Blocks")
_ANY_PARTY = ("NAME", "ADDRESS")


def recognises(response: Node) -> bool:
    return bool(response.first(*_RESULTS, "JobStatus", "JobId", "DocumentMetadata"))


def is_part(response: Node) -> bool:
    return bool(response["JobStatus"] or response["NextToken"])


def read(name: str, parts: list[Node], document: Document | None = None) -> Response:
    for part in parts:
        _refuse_unfinished(part)
    _refuse_incomplete(parts)
    blocks = [(block["Page"].integer or 1, block) for part in parts for block in part["Blocks"]]
    candidates = _Blocks(blocks).candidates()
    rows = count(1)
    for expense in _documents(parts):
        summary = list(_summary(expense))
        candidates += [*summary, *_address_blocks(summary), *_cells(expense, rows)]
        blocks += _blocks(expense)
    for page, identity in enumerate(parts[0]["IdentityDocuments"], 1):
        candidates += map(_identity_field, identity["IdentityDocumentFields"])
        blocks += [(page, block) for block in identity["Blocks"]]
    model = parts[0].first(*(f"Analyze{kind}ModelVersion" for kind in ("Expense", "Document", "ID"))).text or None
    return Response(name, candidates, _pages(blocks), reply=Reply(model=model))


def _refuse_unfinished(part: Node) -> None:
    status = part["JobStatus"].text or "SUCCEEDED"
    if status != "SUCCEEDED":
        raise Refusal(f"the job has the status {status}. {part['StatusMessage'].text}".rstrip(". "))
    if not part.first(*_RESULTS):
        raise Refusal("it holds no result")


def _refuse_incomplete(parts: list[Node]) -> None:
    """Refuses unless the parts are all the pages of one result."""
    last_parts = sum(not part["NextToken"].text for part in parts)
    if not last_parts:
        raise Refusal("it ends with a NextToken, so more results are missing. Save them beside it, numbered")
    if last_parts > 1:
        raise Refusal(f"there are {last_parts} results for this document. Keep one")
    if len(parts) > 1:
        indexes = {document["ExpenseIndex"].integer for document in _documents(parts)}
        if max(indexes, default=0) > len(indexes):
            raise Refusal("some of its paged results are missing")


def _documents(parts: list[Node]) -> list[Node]:
    return [document for part in parts for document in part["ExpenseDocuments"]]


def _summary(document: Node) -> Iterator[ServiceValue]:
    for field in document["SummaryFields"]:
        found = _candidate(_summary_name(field), field)
        yield found
        if code := field["Currency"]["Code"].text:
            yield ServiceValue(f"{found.name}.Currency", code, confidence=found.confidence)


def _address_blocks(summary: list[ServiceValue]) -> Iterator[ServiceValue]:
    """Yields the address without the name, for a party that no group gives one: the block within its whole address."""
    blocks = [each for each in summary if each.name.endswith("ADDRESS_BLOCK") and clean(each.printed)]
    named = {block.name for block in blocks}
    for whole in summary:
        name = f"{whole.name}_BLOCK"
        if whole.name in ("VENDOR_ADDRESS", "RECEIVER_ADDRESS") and name not in named:
            yield from (block._replace(name=name) for block in blocks if clean(block.printed) in clean(whole.printed))


def _identity_field(field: Node) -> ServiceValue:
    day = field["ValueDetection"]["NormalizedValue"]["Value"].text[:10]
    return _candidate(_own_name(_type(field)), field)._replace(parsed=day)


def _own_name(name: str) -> str:
    """Returns a name that is not an expense's, spelt apart from those of its types that the defaults leave out."""
    return name.capitalize() if name in _ANY_PARTY else name


class _Blocks:
    """The blocks of AnalyzeDocument, which refer to each other across the parts of a paged result."""

    def __init__(self, blocks: list[tuple[int, Node]]) -> None:
        self._blocks = blocks
        self._by_id = {block["Id"].text: block for _, block in blocks}

    def candidates(self) -> list[ServiceValue]:
        """Returns the answers to queries, and after them the values of forms."""
        answers: list[ServiceValue] = []
        pairs: list[ServiceValue] = []
        for page, block in self._blocks:
            if block["BlockType"].text == "QUERY":
                answers += self._answers(page, block)
            elif any(type.text == "KEY" for type in block["EntityTypes"]):
                pairs += self._pairs(page, block)
        return [each._replace(name=_own_name(each.name)) for each in answers + pairs if each.name]

    def _answers(self, page: int, query: Node) -> list[ServiceValue]:
        name = query["Query"]["Alias"].text or clean(query["Query"]["Text"].text)
        answers = []
        for result in self._related(query, "ANSWER"):
            boxes = places([(result["Page"].integer or page, _box(result))])
            answers.append(ServiceValue(name, result["Text"].text, "", boxes, least_confidence([result], 100)))
        return answers or [ServiceValue(name, "")]

    def _pairs(self, page: int, key: Node) -> list[ServiceValue]:
        name = caption(self._words(key))
        pairs = []
        for value in self._related(key, "VALUE"):
            marks = [child for child in self._related(value, "CHILD") if child["SelectionStatus"]]
            tick = {"SELECTED": "yes", "NOT_SELECTED": "no"}.get(marks[0]["SelectionStatus"].text, "") if marks else ""
            sure = least_confidence((key, value, *marks), 100)
            pairs.append(ServiceValue(name, self._words(value) or tick, tick, places([(page, _box(value))]), sure))
        return pairs

    def _words(self, block: Node) -> str:
        return " ".join(filter(None, (child["Text"].text for child in self._related(block, "CHILD"))))

    def _related(self, block: Node, type: str) -> list[Node]:
        ids = [id.text for each in block["Relationships"] if each["Type"].text == type for id in each["Ids"]]
        if not all(id in self._by_id for id in ids):
            raise Refusal("a block refers to another that is missing, so this is not the whole result")
        return [self._by_id[id] for id in ids]


def _cells(document: Node, rows: Iterator[int]) -> Iterator[ServiceValue]:
    items = [item for group in document["LineItemGroups"] for item in group["LineItems"]]
    for item, row in zip(items, rows, strict=False):
        for cell in item["LineItemExpenseFields"]:
            if _type(cell) != "EXPENSE_ROW":
                yield _candidate(f"{LINE_ITEMS}.{_type(cell)}", cell)._replace(table=LINE_ITEMS, row=row)


def _blocks(document: Node) -> list[tuple[int, Node]]:
    """Returns each block after its page, which is the document's first if the block names none."""
    first_page = min((field["PageNumber"].integer for field in document["SummaryFields"]), default=0)
    page = first_page or document["ExpenseIndex"].integer or 1
    return [(block["Page"].integer or page, block) for block in document["Blocks"]]


def _type(field: Node) -> str:
    type = field["Type"]["Text"].text or "OTHER"
    printed = caption(field["LabelDetection"]["Text"].text)
    return f"OTHER:{printed}" if type == "OTHER" and printed else type


def _summary_name(field: Node) -> str:
    """Returns a field's type, after its party's name if it is a generic one such as NAME or CITY."""
    party = next((type.text for group in field["GroupProperties"] for type in group["Types"]), "")
    type = _type(field)
    return f"{party}_{type}" if party and not type.startswith(("VENDOR", "RECEIVER", "OTHER")) else type


def _candidate(name: str, field: Node) -> ServiceValue:
    value = field["ValueDetection"]
    sure = least_confidence((field["Type"], value), 100)
    return ServiceValue(name, value["Text"].text, "", places([(field["PageNumber"].integer or 1, _box(value))]), sure)


def _box(holder: Node) -> Box | None:
    box = holder["Geometry"]["BoundingBox"]
    if not box:
        return box_of(holder["Geometry"]["Polygon"])
    left, top, width, height = (box[key].number or 0 for key in ("Left", "Top", "Width", "Height"))
    return on_page(Box(left, top, left + width, top + height))


def _pages(blocks: list[tuple[int, Node]]) -> tuple[PageText, ...]:
    pages: dict[int, dict[str, dict[tuple[str, Box | None], None]]] = {}
    for page, block in blocks:
        type = block["BlockType"].text
        if type in ("LINE", "WORD"):
            # Two documents on one page each repeat its blocks.
            pages.setdefault(page, {"LINE": {}, "WORD": {}})[type][block["Text"].text, _box(block)] = None
    return tuple(
        page_text(page, "\n".join(text for text, _ in each["LINE"] or each["WORD"]), each["WORD"] or each["LINE"])
        for page, each in sorted(pages.items())
    )

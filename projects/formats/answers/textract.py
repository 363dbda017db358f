"""AWS Textract AnalyzeExpense and GetExpenseAnalysis responses."""

from collections.abc import Iterator
from itertools import count

from projects.formats.answers.responses import (
    Node,
    Response,
    ServiceValue,
    box_of,
    confidence,
    on_page,
    page_text,
    places,
)
from schema.answers import PageText, Reply
from schema.errors import Refusal
from schema.geometry import Box
from schema.text import clean

LINE_ITEMS = "LineItems"


def recognises(response: Node) -> bool:
    return bool(response.first("ExpenseDocuments", "JobStatus", "JobId", "DocumentMetadata", "Blocks"))


def is_part(response: Node) -> bool:
    return bool(response["JobStatus"] or response["NextToken"])


def read(name: str, parts: list[Node]) -> Response:
    for part in parts:
        _refuse_unfinished(part)
    _refuse_incomplete(parts)
    candidates: list[ServiceValue] = []
    blocks = [(block["Page"].integer or 1, block) for part in parts for block in part["Blocks"]]
    rows = count(1)
    for document in _documents(parts):
        candidates += _summary(document)
        candidates += _cells(document, rows)
        blocks += _blocks(document)
    model = parts[0]["AnalyzeExpenseModelVersion"].text or None
    return Response(name, candidates, _pages(blocks), reply=Reply(model=model))


def _refuse_unfinished(part: Node) -> None:
    status = part["JobStatus"].text or "SUCCEEDED"
    if status != "SUCCEEDED":
        raise Refusal(f"the job has the status {status}. {part['StatusMessage'].text}".rstrip(". "))
    if not part.first("ExpenseDocuments", "Blocks"):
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
    caption = clean(field["LabelDetection"]["Text"].text).rstrip(": ")
    return f"OTHER:{caption}" if type == "OTHER" and caption else type


def _summary_name(field: Node) -> str:
    """Returns a field's type, after its party's name if it is a generic one such as NAME or CITY."""
    party = next((type.text for group in field["GroupProperties"] for type in group["Types"]), "")
    type = _type(field)
    return f"{party}_{type}" if party and not type.startswith(("VENDOR", "RECEIVER", "OTHER")) else type


def _candidate(name: str, field: Node) -> ServiceValue:
    value = field["ValueDetection"]
    # An answer is right only if both its type and its text are.
    both = (confidence(each["Confidence"], 100) for each in (field["Type"], value))
    sure = min((each for each in both if each is not None), default=None)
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

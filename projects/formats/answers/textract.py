"""AWS Textract AnalyzeExpense and GetExpenseAnalysis responses."""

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
    return any(response[key] for key in ("ExpenseDocuments", "JobStatus", "JobId", "DocumentMetadata", "Blocks"))


def is_part(response: Node) -> bool:
    return bool(response["JobStatus"] or response["NextToken"])


def read(name: str, parts: list[Node]) -> Response:
    _refuse_unfinished(parts)
    candidates: list[ServiceValue] = []
    blocks = [(block["Page"].integer or 1, block) for part in parts for block in part["Blocks"]]
    rows = 0
    for document in (document for part in parts for document in part["ExpenseDocuments"]):
        for field in document["SummaryFields"]:
            candidates.append(found := _candidate(_summary_name(field), field))
            if code := field["Currency"]["Code"].text:
                candidates.append(ServiceValue(f"{found.name}.Currency", code, confidence=found.confidence))
        for item in (item for group in document["LineItemGroups"] for item in group["LineItems"]):
            rows += 1
            candidates += [
                _candidate(f"{LINE_ITEMS}.{_type(cell)}", cell)._replace(table=LINE_ITEMS, row=rows)
                for cell in item["LineItemExpenseFields"]
                if _type(cell) != "EXPENSE_ROW"
            ]
        page = min((field["PageNumber"].integer for field in document["SummaryFields"]), default=0)
        page = page or document["ExpenseIndex"].integer or 1
        blocks += [(block["Page"].integer or page, block) for block in document["Blocks"]]
    model = parts[0]["AnalyzeExpenseModelVersion"].text or None
    return Response(name, candidates, _pages(blocks), reply=Reply(model=model))


def _refuse_unfinished(parts: list[Node]) -> None:
    for part in parts:
        if (status := part["JobStatus"].text or "SUCCEEDED") != "SUCCEEDED":
            raise Refusal(f"the job has the status {status}. {part['StatusMessage'].text}".rstrip(". "))
        if not (part["ExpenseDocuments"] or part["Blocks"]):
            raise Refusal("it holds no result")
    last = sum(not part["NextToken"].text for part in parts)
    if not last:
        raise Refusal("it ends with a NextToken, so more results are missing. Save them beside it, numbered")
    if last > 1:
        raise Refusal(f"there are {last} results for this document. Keep one")
    if any(part["NextToken"].text for part in parts):
        indexes = {document["ExpenseIndex"].integer for part in parts for document in part["ExpenseDocuments"]}
        if max(indexes, default=0) > len(indexes):
            raise Refusal("some of its paged results are missing")


def _type(field: Node) -> str:
    type, caption = field["Type"]["Text"].text or "OTHER", clean(field["LabelDetection"]["Text"].text).rstrip(": ")
    return f"OTHER:{caption}" if type == "OTHER" and caption else type


def _summary_name(field: Node) -> str:
    """A generic NAME or CITY takes its party's name."""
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
    if not (box := holder["Geometry"]["BoundingBox"]):
        return box_of(holder["Geometry"]["Polygon"])
    left, top, width, height = (box[key].number or 0 for key in ("Left", "Top", "Width", "Height"))
    return on_page(Box(left, top, left + width, top + height))


def _pages(blocks: list[tuple[int, Node]]) -> tuple[PageText, ...]:
    pages: dict[int, dict[str, dict[tuple[str, Box | None], None]]] = {}
    for page, block in blocks:
        if (type := block["BlockType"].text) in ("LINE", "WORD"):
            # Two documents on one page each repeat its blocks.
            pages.setdefault(page, {"LINE": {}, "WORD": {}})[type][block["Text"].text, _box(block)] = None
    return tuple(
        page_text(page, "\n".join(text for text, _ in each["LINE"] or each["WORD"]), each["WORD"] or each["LINE"])
        for page, each in sorted(pages.items())
    )

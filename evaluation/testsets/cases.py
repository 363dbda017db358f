"""The cases behind a score against a version. Each carries the frozen value, since the project's may have changed."""

from evaluation.scoring import line_items
from evaluation.scoring.cases import Case, CasesOnDemand, Pointer, Selection, shortened
from evaluation.scoring.field_cases import case, select
from evaluation.scoring.scores import Scores


def version_cases(scores: Scores, selection: Selection, run: str, version: str) -> CasesOnDemand:
    """Returns the selected cases, with the run's boxes and, for a failure, those of the frozen label."""
    if selection.what == line_items.CELLS:
        cells = line_items.select_cells(scores.schema, scores.documents.values(), selection)
        document_at = cells.document_at if isinstance(cells, CasesOnDemand) else lambda at: cells[at].document_id
        return CasesOnDemand(len(cells), lambda at: _citing(cells[at], version), document_at)
    keys = select(scores, selection)
    return CasesOnDemand(
        len(keys), lambda at: _against_version(case(scores, keys[at]), run, version), lambda at: keys[at].document
    )


def _against_version(found: Case, run: str, version: str) -> Case:
    pointers = found.answer_pointers(run)
    if found.label and found.label.place_checked and found.failed:
        pointers += (Pointer(f"{version}: {shortened(found.true)}", found.label.places, bad=False),)
    return _citing(found._replace(pointers=pointers), version)


def _citing(found: Case, version: str) -> Case:
    why = f"{found.why} The true value is that of {version}; the page shows today's labels."
    return found._replace(why=why)

"""What a comparison knows of one of its cases: whose it is, and what the other runs answered there."""

from evaluation.comparing import Comparison
from evaluation.comparing.cases import case_of
from evaluation.scoring.cases import Case
from evaluation.scoring.table_cases import ROW_WORDS, compared_tables
from labeler.window.evaluate.view import Source


def source_in(comparison: Comparison, case: Case) -> Source | None:
    document = comparison.scores.get(case.run, {}).get(case.document_id)
    if document is None:
        return None
    standing = comparison.standing(case.run)
    rivals = (_rival(comparison, each.name, case) for each in comparison.standings if each is not standing)
    return Source(standing.run, standing.schema, document, tuple(filter(None, rivals)))


def _rival(comparison: Comparison, run: str, case: Case) -> Case | None:
    """Returns None for a row that the truth lacks, which has no counterpart in another run."""
    document, slot = comparison.scores[run].get(case.document_id), case.slot
    if document is None or slot is None:
        return None
    if slot.name in document.verdicts:
        return case_of(comparison, run, case.document_id, slot.name)
    for compared in compared_tables(document) if slot.row else ():
        for pair in compared.pairs if compared.table.name == slot.name else ():
            if pair.true and pair.true.id == slot.row:
                if case.verdict in ROW_WORDS.values():
                    return compared.row_case(pair)._replace(run=run)
                return compared.cell_case(pair, slot.column)._replace(run=run) if slot.column in pair.cells else None
    return None

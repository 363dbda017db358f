"""A project's labels, the most suspect first."""

from array import array
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import chain
from typing import NamedTuple

from projects.project import Project
from projects.review.audit.cache import AuditCache, packed, unpacked
from projects.review.audit.dossiers import Dossiers
from projects.review.audit.evidence import weights
from projects.review.audit.judging import Judge
from projects.review.audit.suspects import Suspect
from projects.store.kept import KeptLabels
from projects.system.progress import Monitor
from projects.system.spool import Spool
from schema.errors import Refusal
from schema.model import Shape


class AuditTotals(Shape):
    """The JSON of an audit, but for its last member, `suspects`."""

    labels: int
    suspect: int
    """Without those that were kept."""
    kept: int
    unread: dict[str, str]
    """Why a document's pages could not be read, by its name. Its labels are audited without them."""


class Audit(NamedTuple):
    ranked: list[Suspect]
    totals: AuditTotals

    def suspects(self, *, kept: bool = False) -> list[Suspect]:
        return [each for each in self.ranked if each.score >= weights.SUSPECT and (kept or not each.kept)]


def audit_project(project: Project, monitor: Monitor | None = None, *, everything: bool = False) -> Audit:
    """Ranks the suspect labels, or `everything`."""
    found: list[Suspect] = []
    totals = _audit(project, monitor or Monitor(), everything, found.append)
    return Audit(sorted(found, key=lambda each: -each.score), totals)


@contextmanager
def audit_listing(
    project: Project, monitor: Monitor, written: Callable[[Suspect], str], limit: int | None, *, everything: bool
) -> Iterator[tuple[AuditTotals, Iterator[str]]]:
    """Yields the totals, and the ranked suspects that weren't kept, or `everything`, as texts that wait on disk."""
    if limit is not None and limit < 1:
        raise Refusal("The limit must be at least 1.")
    scores = array("d")
    with Spool() as texts:

        def take(suspect: Suspect) -> None:
            if everything or not suspect.kept:
                scores.append(suspect.score)
                texts.add(written(suspect).encode(errors="surrogatepass"))

        totals = _audit(project, monitor, everything, take)
        ranked = sorted(range(len(scores)), key=scores.__getitem__, reverse=True)
        yield totals, (texts[at].decode(errors="surrogatepass") for at in ranked[:limit])


def _audit(project: Project, monitor: Monitor, everything: bool, take: Callable[[Suspect], None]) -> AuditTotals:
    """Hands over the suspects in the documents' order, and returns the totals."""
    is_kept = KeptLabels(project.database).lookup()
    suspects = kept = 0
    with Spool() as spool:
        dossiers = Dossiers(project, spool, monitor)
        labels, found = _judged(project, dossiers, everything)
        for each in found:
            monitor.stop_if_cancelled()
            if each.score < weights.SUSPECT:
                take(each)
            elif is_kept(each.document.id, each.slot, each.label):
                kept += 1
                take(each._replace(kept=True))
            else:
                suspects += 1
                take(each)
    return AuditTotals(labels=labels, suspect=suspects, kept=kept, unread=dossiers.unread)


def _judged(project: Project, dossiers: Dossiers, everything: bool) -> tuple[int, Iterator[Suspect]]:
    """Returns how many labels there are, and the suspects. If nothing has changed, they are the last audit's."""
    cache = AuditCache(project.cache)
    last = None if everything else cache.get("suspects", dossiers.key)
    if last is None:
        dossiers.gather()
        judge = Judge(project, dossiers)
        documents = dossiers.each("Ranking the suspect labels", dossiers.labelled)
        by_document = (list(judge.suspects(each, everything=everything)) for each in documents)
        if everything:
            return judge.labels, chain.from_iterable(by_document)
        last = packed((judge.labels, [packed(own) for own in by_document if own]))
        if dossiers.are_current():
            cache.put("suspects", dossiers.key, last)
    labels, contents = unpacked(last)
    return labels, chain.from_iterable(map(unpacked, contents))

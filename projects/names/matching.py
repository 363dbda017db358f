"""Which document each name in a file means.

The evidence, strongest first: a hash; the folders of a written path; a file beside the names, by its bytes; the
document's own name. What it leaves open is never guessed.
"""

from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from projects.names.beside import Beside
from projects.names.known import Called, Catalogue, Known
from projects.names.spelling import WrittenName, name_key, parts_of, shared_ending
from projects.system.paths import holds
from schema.wording import some


class NameFit(NamedTuple):
    """How well a file answers to a name. The greater fits better."""

    shared_folders: int = 0
    is_where_stated: bool = False
    is_on_disk: bool = False
    is_spelt_alike: bool = True


class NameMatch(NamedTuple):
    """A document, a file, both, or the reason for neither."""

    document: Known | None = None
    file: Path | None = None
    reason: str = ""
    """Why there is no document, unless simply none has the name."""
    is_unclear: bool = False
    """It may well mean one of the documents, so skipping it would wrong that one."""
    has_namesakes: bool = False
    """It was taken for the document's own name, though other files are called so too."""
    fit: NameFit = NameFit()


class _Candidate(NamedTuple):
    fit: NameFit
    spelling: WrittenName
    document: Known | None
    file: Path | None = None
    origin: str = ""


def match_names(names: Iterable[str], catalogue: Catalogue, beside: Beside) -> dict[str, NameMatch]:
    """Returns what each name means. Give all the names of one file together, since they bear on each other."""
    matcher = _Matcher(list(dict.fromkeys(names)), catalogue, beside)
    matches = dict.fromkeys(matcher.names, NameMatch())
    for name in sorted(matches, key=lambda name: parts_of(name)[-1:]):  # namesakes in a row share one look-up
        matches[name] = matcher.match(name)
    claims: dict[Path | Known, dict[str, NameMatch]] = defaultdict(dict)
    for name, match in matches.items():
        if claimed := match.file or match.document:
            claims[claimed][name] = match
    for rivals in claims.values():
        if len(rivals) > 1:
            matches |= _outdone(rivals, beside)
    return {name: _unless_removed(match) for name, match in matches.items()}


def namesakes_note(matches: dict[str, NameMatch]) -> list[str]:
    """Returns a line for a report, if any name might have been meant as a file's."""
    names = [name for name, match in matches.items() if match.has_namesakes]
    note = f"Taken as the documents' names here, though other files are called so too: {some(names, 10)}."
    return [f"{note} To mean a file, write its folder and suffix."] if names else []


def _outdone(rivals: dict[str, NameMatch], beside: Beside) -> dict[str, NameMatch]:
    """Returns the losers among names that can't all be one file. Two spellings of one are the caller's to judge."""
    first, *others = sorted(rivals, key=lambda name: rivals[name].fit, reverse=True)
    best = WrittenName.of(first)
    losers = [name for name in others if beside.is_a_set or _is_another_file(WrittenName.of(name), best)]
    is_tie = any(rivals[name].fit == rivals[first].fit for name in losers)
    if is_tie and rivals[first].fit.is_where_stated and not rivals[first].file:
        return {}  # it was added from both places
    document, file = rivals[first].document, rivals[first].file
    taken = document.name if document and not file else file and file.name
    reason = f"{taken} fits another entry too, so it may be another document"
    return dict.fromkeys([first, *losers] if is_tie else losers, NameMatch(reason=reason, is_unclear=is_tie))


def _is_another_file(one: WrittenName, other: WrittenName) -> bool:
    return one.key == other.key and not one.may_be(other)


def _unless_removed(match: NameMatch) -> NameMatch:
    if match.document and match.document.is_removed:
        return NameMatch(file=match.file, reason=f"{match.document.name} was removed from the project")
    return match


class _Matcher:
    def __init__(self, names: list[str], catalogue: Catalogue, beside: Beside) -> None:
        self.names, self._catalogue, self._beside = names, catalogue, beside
        self._last_asked: tuple[str | None, dict[tuple[str, ...], list[_Candidate]]] = None, {}

    def match(self, name: str) -> NameMatch:
        if copied := self._catalogue.with_copy(name):
            return NameMatch(copied, fit=NameFit(len(name)))
        named = self._catalogue.named(name)
        if named and (not named.hash or self._uses_numbered_names):
            return NameMatch(named, fit=NameFit(len(name)))
        written = WrittenName.of(name)
        candidates = self._candidates(name, written, named)
        if not candidates:
            return self._by_own_name(written, named)
        best_fit = max(each.fit[:-1] if named else each.fit for each in candidates)
        best = [each for each in candidates if each.fit[: len(best_fit)] == best_fit]
        if named and (own := next((each for each in best if each.document == named), None)):
            return NameMatch(named, own.file, has_namesakes=len(self._distinct(best)) > 1, fit=own.fit)
        if len(distinct := self._distinct(best)) > 1:
            return self._unclear(distinct)
        chosen = best[0]
        if not self._is_decisive(chosen, written, named):
            own_name = [_Candidate(NameFit(), written, named)] if named else []
            if len(distinct := self._distinct([chosen, *own_name, *candidates])) > 1:
                return self._unclear(distinct)
        if self._beside.is_a_set and not chosen.file:
            # The set's own file is never passed over for a document that only has a likelier path.
            files = self._beside.called(name)
            if files and chosen.document not in map(self._document_of, files):
                return self._unclear([_Candidate(NameFit(), written, None, files[0]), chosen])
        if self._lies_elsewhere(chosen, name, written):
            return NameMatch(reason=f"{self._shown(chosen)} has its name, but is from another folder")
        reason = "" if chosen.document else f"the file {self._shown(chosen)} is none of the documents"
        return NameMatch(chosen.document, chosen.file, reason, fit=chosen.fit)

    def _candidates(self, name: str, written: WrittenName, named: Known | None) -> list[_Candidate]:
        """Returns the files and documents that are called so, without those that another name is sure of."""
        namesakes = self._namesakes((parts_of(name) or [""])[-1])
        endings = (written.folders[at:] for at in range(len(written.folders) + 1))
        nearest = next((namesakes[ending] for ending in endings if ending in namesakes), [])
        unjudged = [*nearest, *_files(self._beside.along(name), written)]
        if not (unjudged or named or self._catalogue.named(written.stem)):
            unjudged = _files(self._beside.further_down(name), written)
        stated = [written.folders]
        if not written.is_absolute:
            stated = [WrittenName.of(f"{folder}/{name}").folders for folder in self._beside.folders]
        found = []
        for each in unjudged:
            fit = _fit(each, written, stated)
            is_a_rendering = named and each.file and not fit.is_where_stated and each.spelling.format != named.suffix
            if not is_a_rendering:
                found.append(
                    each._replace(fit=fit, document=self._document_of(each.file) if each.file else each.document)
                )
        return [each for each in found if each.fit.shared_folders or not self._is_spoken_for(each, written)]

    def _namesakes(self, file_name: str) -> dict[tuple[str, ...], list[_Candidate]]:
        """Returns what is called so, by each ending of its folders, since thousands of files may share a name."""
        if file_name != self._last_asked[0]:
            written, by_ending = WrittenName.of(file_name), defaultdict(list)
            called = _of_format(self._catalogue.with_file_called(written.stem), written.format)
            documents = [_Candidate(NameFit(), spelling, document, origin=path) for document, spelling, path in called]
            for each in documents + _files(self._beside.called(file_name), written):
                for at in range(len(each.spelling.folders) + 1):
                    by_ending[each.spelling.folders[at:]].append(each)
            self._last_asked = file_name, by_ending
        return self._last_asked[1]

    def _document_of(self, file: Path) -> Known | None:
        by_hash = self._catalogue.by_hash
        return by_hash.get(self._beside.hash_of(file)) if by_hash else None

    def _by_own_name(self, written: WrittenName, named: Known | None) -> NameMatch:
        """No file is called so, but an export calls the copy of scan-2 by that name."""
        document = named or self._catalogue.named(written.stem)
        if not document:
            return NameMatch()
        if named or not document.suffix or written.format in ("", document.suffix):
            return NameMatch(document)
        return NameMatch(reason=f"{document.name} is a {document.suffix} file")

    def _is_decisive(self, chosen: _Candidate, written: WrittenName, named: Known | None) -> bool:
        """Whether the best fit settles it, even if other documents or files have the name."""
        if named:
            return chosen.fit.is_where_stated and not self._names_absent_files
        if chosen.fit.shared_folders or chosen.fit.is_where_stated:
            return True
        if not chosen.file:
            return not written.folders
        if written.is_absolute and chosen.file.parent in self._beside.folders:
            return True
        return self._beside.is_a_set or (chosen.document is not None and not written.folders)

    def _lies_elsewhere(self, chosen: _Candidate, name: str, written: WrittenName) -> bool:
        """Whether the path leads to another file. Folders that mean nothing here may be another machine's."""
        shared = chosen.fit.shared_folders
        if shared in (len(written.folders), len(chosen.spelling.folders)):
            return False
        if chosen.document and not chosen.document.hash:
            return not (shared and chosen.spelling.is_absolute)
        if written.format and written.folders[-shared - 1 :] in self._catalogue.folders:
            return not (chosen.file and self._beside.is_a_set)
        return bool(chosen.document and chosen.origin and self._has_namesake_next_door(chosen, name))

    def _has_namesake_next_door(self, chosen: _Candidate, name: str) -> bool:
        """Whether feb/scan.pdf lies next to the jan that the document came from, and is another file."""
        origin, depth = Path(chosen.origin), chosen.fit.shared_folders + 1
        folders = parts_of(name)[-depth - 1 : -1]
        if depth >= len(origin.parents) or any(part == ".." or ":" in part for part in folders):
            return False
        root = origin.parents[depth]
        namesake = root.joinpath(*folders, origin.name)
        return holds(root, namesake) and self._document_of(namesake) != chosen.document

    def _is_spoken_for(self, candidate: _Candidate, written: WrittenName) -> bool:
        """Whether it is scan-2, and another of the names can only be that document."""
        document = candidate.document
        if not document or name_key(document.name) == written.key or name_key(document.name) not in self._stems:
            return False
        if any(each.document != document for each in self._catalogue.with_file_called(document.name)):
            return False
        return all(self._document_of(file) == document for file in self._beside.called(document.name))

    @cached_property
    def _stems(self) -> set[str]:
        return {WrittenName.of(name).key for name in self.names}

    @cached_property
    def _names_absent_files(self) -> list[Known]:
        """The documents that are named by their own names, with no file called so beside."""
        named = ((name, self._catalogue.named(name)) for name in self.names)
        return [document for name, document in named if document and not self._beside.called(name)]

    @cached_property
    def _uses_numbered_names(self) -> bool:
        """A name such as scan-2 that no file has shows that the names are Truthdesk's, as in its exports."""
        numbered = self._catalogue.numbered
        return bool(numbered) and any(document.name in numbered for document in self._names_absent_files)

    def _distinct(self, candidates: list[_Candidate]) -> list[_Candidate]:
        if len(candidates) == 1:
            return candidates
        distinct: dict[Known | str | None, _Candidate] = {}
        for each in candidates:
            distinct.setdefault(each.document or (self._beside.hash_of(each.file) if each.file else None), each)
        return list(distinct.values())

    def _unclear(self, candidates: list[_Candidate]) -> NameMatch:
        reason = f"it could be {self._shown(candidates[0])} or {self._shown(candidates[1])}, which both have its name"
        return NameMatch(reason=reason, is_unclear=any(each.document for each in candidates))

    def _shown(self, candidate: _Candidate) -> str:
        path = self._beside.shown(candidate.file) if candidate.file else "/".join(parts_of(candidate.origin)[-2:])
        if not candidate.document:
            return path
        name = candidate.document.name
        return name if not path or name == candidate.origin else f"{name} ({path})"


def _files(files: list[Path], written: WrittenName) -> list[_Candidate]:
    candidates = (_Candidate(NameFit(), WrittenName.of(file), None, file) for file in files)
    return [each for each in candidates if written.format in ("", each.spelling.format)]


def _fit(candidate: _Candidate, written: WrittenName, stated: list[tuple[str, ...]]) -> NameFit:
    """`stated` has the folders that the name leads to, from each folder beside it."""
    own = candidate.spelling
    if own.is_absolute:
        is_where_stated = own.folders in stated
    else:
        is_where_stated = any(0 < shared_ending(folders, own.folders) == len(own.folders) for folders in stated)
    shared_folders = shared_ending(written.folders, own.folders)
    return NameFit(shared_folders, is_where_stated, candidate.file is not None, written.stem == own.stem)


def _of_format(called: list[Called], format: str) -> list[Called]:
    """Failing those, returns the ones whose path is unknown: a document's suffix is from its content, not its name."""
    same = [each for each in called if format in ("", each.spelling.format, each.document.suffix)]
    return same or [each for each in called if not each.path]

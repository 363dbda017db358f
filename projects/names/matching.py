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
from projects.names.spelling import WrittenName, last_part, name_key, parts_of, shared_ending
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
    best = rivals[first]
    written = WrittenName.of(first)
    losers = [name for name in others if beside.is_a_set or _is_another_file(WrittenName.of(name), written)]
    reason = f"{_taken(best)} fits another entry too, so it may be another document"
    if all(rivals[name].fit != best.fit for name in losers):
        return dict.fromkeys(losers, NameMatch(reason=reason))
    if best.fit.is_where_stated and not best.file:
        return {}  # it was added from both places
    return dict.fromkeys([first, *losers], NameMatch(reason=reason, is_unclear=True))


def _taken(match: NameMatch) -> str:
    """Returns the name of the match's file, or else of its document."""
    found = match.file or match.document
    return found.name if found else ""


def _is_another_file(one: WrittenName, other: WrittenName) -> bool:
    return one.key == other.key and not one.may_be(other)


def _unless_removed(match: NameMatch) -> NameMatch:
    if match.document and match.document.is_removed:
        return NameMatch(file=match.file, reason=f"{match.document.name} was removed from the project")
    return match


class _Matcher:
    def __init__(self, names: list[str], catalogue: Catalogue, beside: Beside) -> None:
        self.names = names
        self._catalogue = catalogue
        self._beside = beside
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
        best = _best(candidates, spelling_counts=not named)
        own = _of_document(best, named)
        if own:
            return NameMatch(named, own.file, has_namesakes=len(self._distinct(best)) > 1, fit=own.fit)
        rivals = self._rivals(best, candidates, written, named) or self._rivals_in_set(best[0], name, written)
        return self._unclear(rivals) if rivals else self._match_of(best[0], name, written)

    def _rivals(
        self, best: list[_Candidate], candidates: list[_Candidate], written: WrittenName, named: Known | None
    ) -> list[_Candidate]:
        """Returns the different files or documents that the name may equally mean, or nothing if it means one."""
        rivals = self._distinct(best)
        if len(rivals) == 1 and not self._is_decisive(best[0], written, named):
            own_name = [_Candidate(NameFit(), written, named)] if named else []
            rivals = self._distinct([best[0], *own_name, *candidates])
        return rivals if len(rivals) > 1 else []

    def _rivals_in_set(self, chosen: _Candidate, name: str, written: WrittenName) -> list[_Candidate]:
        """Returns the set's own file with the chosen document, which must not win by a likelier path alone."""
        if self._beside.is_a_set and not chosen.file:
            files = self._beside.called(name)
            if files and chosen.document not in map(self._document_of, files):
                return [_Candidate(NameFit(), written, None, files[0]), chosen]
        return []

    def _match_of(self, chosen: _Candidate, name: str, written: WrittenName) -> NameMatch:
        if self._lies_elsewhere(chosen, name, written):
            return NameMatch(reason=f"{self._shown(chosen)} has its name, but is from another folder")
        reason = "" if chosen.document else f"the file {self._shown(chosen)} is none of the documents"
        return NameMatch(chosen.document, chosen.file, reason, fit=chosen.fit)

    def _candidates(self, name: str, written: WrittenName, named: Known | None) -> list[_Candidate]:
        """Returns the files and documents that are called so, without those that another name is sure of."""
        stated = self._stated_folders(name, written)
        found = []
        for each in self._called(name, written, named):
            each = each._replace(fit=_fit(each, written, stated))
            if _is_a_rendering(each, named):
                continue
            if each.file:
                each = each._replace(document=self._document_of(each.file))
            if each.fit.shared_folders or not self._is_spoken_for(each, written):
                found.append(each)
        return found

    def _called(self, name: str, written: WrittenName, named: Known | None) -> list[_Candidate]:
        """Returns the namesakes that share most folders with the name, and the files that its path leads to."""
        namesakes = self._namesakes(last_part(name))
        endings = (written.folders[at:] for at in range(len(written.folders) + 1))
        nearest = next((namesakes[ending] for ending in endings if ending in namesakes), [])
        found = [*nearest, *_files(self._beside.along(name), written)]
        if found or named or self._catalogue.named(written.stem):
            return found
        return _files(self._beside.further_down(name), written)

    def _stated_folders(self, name: str, written: WrittenName) -> list[tuple[str, ...]]:
        """Returns the folders that the name leads to, from each folder beside it."""
        if written.is_absolute:
            return [written.folders]
        return [WrittenName.of(f"{folder}/{name}").folders for folder in self._beside.folders]

    def _namesakes(self, file_name: str) -> dict[tuple[str, ...], list[_Candidate]]:
        """Returns what is called so, by each ending of its folders, since thousands of files may share a name."""
        if file_name != self._last_asked[0]:
            written = WrittenName.of(file_name)
            by_ending = defaultdict(list)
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
        """Matches a name that no file has by the documents' own names, as an export calls the copy of scan-2."""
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
        origin = Path(chosen.origin)
        depth = chosen.fit.shared_folders + 1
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
        """Whether a name such as scan-2, which no file has, shows that the names are Truthdesk's own."""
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


def _best(candidates: list[_Candidate], *, spelling_counts: bool) -> list[_Candidate]:
    fits = [each.fit if spelling_counts else each.fit._replace(is_spelt_alike=True) for each in candidates]
    best = max(fits)
    return [each for each, fit in zip(candidates, fits, strict=True) if fit == best]


def _of_document(candidates: list[_Candidate], document: Known | None) -> _Candidate | None:
    return next((each for each in candidates if document and each.document == document), None)


def _is_a_rendering(candidate: _Candidate, named: Known | None) -> bool:
    """Whether it is a file elsewhere in another format than the named document's, such as a picture of its page."""
    if not named or not candidate.file:
        return False
    return not candidate.fit.is_where_stated and candidate.spelling.format != named.suffix


def _files(files: list[Path], written: WrittenName) -> list[_Candidate]:
    candidates = (_Candidate(NameFit(), WrittenName.of(file), None, file) for file in files)
    return [each for each in candidates if written.format in ("", each.spelling.format)]


def _fit(candidate: _Candidate, written: WrittenName, stated: list[tuple[str, ...]]) -> NameFit:
    """Returns how well a candidate answers to a name that leads to the `stated` folders."""
    own = candidate.spelling
    if own.is_absolute:
        is_where_stated = own.folders in stated
    else:
        is_where_stated = any(0 < shared_ending(folders, own.folders) == len(own.folders) for folders in stated)
    shared_folders = shared_ending(written.folders, own.folders)
    return NameFit(shared_folders, is_where_stated, candidate.file is not None, written.stem == own.stem)


def _of_format(called: list[Called], format: str) -> list[Called]:
    """Returns those of the format, or else those with no known path: a document's suffix is from its content."""
    same = [each for each in called if format in ("", each.spelling.format, each.document.suffix)]
    return same or [each for each in called if not each.path]

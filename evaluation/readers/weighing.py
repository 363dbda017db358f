"""One document's answers, from the rules, the schema's sums and a model's word where the page bears it out."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations, product

from evaluation.readers.from_words import read_words
from projects.suggest.items.cells import cell_label
from projects.suggest.items.lines.reading import token_lines
from projects.suggest.items.matching import match_rows
from projects.suggest.rules import candidates
from projects.suggest.rules.captions import own_hits
from projects.suggest.rules.weights import ENOUGH
from schema.answers import Answer, Reading
from schema.fields import FieldDef, Schema, SumDef, TableDef
from schema.labels import Label, Row
from schema.locale.localising import for_document
from schema.normalise import Value, normalise
from schema.page.lines import lines_of
from schema.page.locate import locate
from schema.sums.checking import UNKNOWN, SumResult, add_up_values
from schema.text import unmistakable
from schema.values.compare import matches, may_match
from schema.values.stored import answer_of, label_of, row_answers
from schema.words import PageWords

Rows = tuple[dict[str, Answer], ...]

PLAUSIBLE = 0.3
"""A candidate that scores less has only the right shape."""
SURE = 0.6
CLOSE = 0.1
"""A rival whose score is this near puts the best candidate in doubt."""
EVIDENT = 0.805
"""`locate` scores less for a loose likeness, and for a value beside a look-alike caption."""
MODEL_CONFIDENCE = 0.7
_MOST_RIVALS, _MOST_CHANGES = 4, 2


class Weighing:
    def __init__(self, schema: Schema, pages: Sequence[PageWords], tag: str | None = None) -> None:
        schema = for_document(schema, pages, tag)
        self._schema, self._pages = schema, pages
        self._ranked = {field.name: candidates(schema, field, pages) for field in schema.fields}
        self._rivals = {
            field.name: [
                each.answer(field) for each in self._ranked[field.name][:_MOST_RIVALS] if each.score >= PLAUSIBLE
            ]
            for field in schema.fields
        }
        self._first = read_words(schema, pages, tag)
        self._fields, self._tables = dict(self._first.fields), dict(self._first.tables)
        self._mend_sums()

    @property
    def reading(self) -> Reading:
        return self._first.but(fields=self._fields, tables=self._tables)

    def is_open(self) -> bool:
        """Tells whether there is a gap or a disagreement that a model could settle."""
        if not any(page.words for page in self._pages):
            return False  # nothing that it said could be borne out
        for field in self._schema.fields:
            if self._is_doubtful(field) if self._fields[field.name].value else self._is_expected(field):
                return True
        return not all(self._tables.values()) or not all(each.holds for each in self._sums(self._fields))

    def hear(self, model: Reading) -> None:
        """Lets the model fill gaps and settle doubts. Only a sum lets it overturn what the rules are sure of."""
        unsettled = [
            field for field in self._schema.fields if not self._fields[field.name].value or self._is_doubtful(field)
        ]
        confirmed = self._confirmed()
        evident = {}
        for field in self._schema.fields:
            if (said := model.fields.get(field.name)) and (found := self._evidence(field, said)):
                evident[field.name] = found
                self._rivals[field.name].insert(0, found)
        for field in unsettled:
            if said := model.fields.get(field.name):
                self._hear_field(field, said, evident.get(field.name), confirmed)
        for table in self._schema.tables:
            self._hear_rows(table, model.tables.get(table.name, ()))
        self._mend_sums()

    def _hear_field(self, field: FieldDef, said: Answer, evident: Answer | None, confirmed: set[str]) -> None:
        """Takes the model's word on a field, unless that would break a sum that confirms some."""
        own = self._fields[field.name]
        self._fields[field.name] = self._settled(field, said, evident)
        if not self._confirmed() >= confirmed:
            broke = Answer(reason=f"The model's {said.value} would break a sum that holds.")
            self._fields[field.name] = own if own.value else broke

    def _settled(self, field: FieldDef, said: Answer, evident: Answer | None) -> Answer:
        own = self._fields[field.name]
        if evident:
            is_same = own.value and matches(self._value(field, own), self._value(field, evident))
            return own if is_same else evident
        rules = f"The rules' {own.value} is doubtful, and the" if own.value else "The"
        if said.value:
            return Answer(reason=f"{rules} model's {said.value} was not found on the page as this field.")
        return Answer(reason=f"{rules} model found no value{f' ({said.reason})' if said.reason else ''}.")

    def _evidence(self, field: FieldDef, said: Answer) -> Answer | None:
        """Returns the model's value at the place where the page's own words show it."""
        value = self._value(field, said)
        if not (value.text and value.fits):
            return None
        for candidate in self._ranked[field.name]:  # these include sums of several lines, and ticks
            if may_match(candidate.value, value) and candidate.score >= PLAUSIBLE:
                confidence = max(candidate.confidence, MODEL_CONFIDENCE)
                return answer_of(field, label_of(value, places=candidate.places), located=True, confidence=confidence)
        if field.kind == "checkbox":
            return None  # a yes elsewhere says nothing of this box
        for found in locate(self._schema, field, self._pages, value):
            if found.score >= EVIDENT and (field.kind != "text" or _digits(found.printed) == _digits(value.text)):
                return answer_of(field, label_of(value, places=found.places), located=True, confidence=MODEL_CONFIDENCE)
        return None

    def _as_row(self, table: TableDef, said: dict[str, Answer]) -> Row:
        values = {each.name: self._value(each, said[each.name]) for each in table.columns if each.name in said}
        return Row(cells={name: Label(value=value.text) for name, value in values.items() if value.text})

    def _hear_rows(self, table: TableDef, said: Rows) -> None:
        """Takes the model's rows that the page shows, if the rules found none or more sums then hold."""
        rows = [self._as_row(table, row) for row in said]
        evident = []
        for tokens in match_rows(self._schema, table, token_lines(self._schema, self._pages), rows):
            columns = (column for column in table.columns if tokens.get(column.name))
            cells = {each.name: cell_label(self._schema, each, tokens[each.name], "vision") for each in columns}
            if found := row_answers(table, cells, located=True):
                evident.append(found)
        own, holding = self._tables[table.name], self._holding(self._fields)
        self._tables[table.name] = tuple(evident)
        if own and not self._holding(self._fields) > holding:
            self._tables[table.name] = own

    def _is_expected(self, field: FieldDef) -> bool:
        """Tells whether an empty field is a gap. An optional one is only if the page hints at it."""
        if field.required or self._rivals[field.name] or not any(each.required for each in self._schema.fields):
            return True
        if any(own_hits(self._schema, field, line) for page in self._pages for line in lines_of(page)):
            return True
        return field.kind == "money" and self._has_unexplained_amount(field)

    def _has_unexplained_amount(self, field: FieldDef) -> bool:
        """Tells whether the field has a candidate amount that is no other field's or cell's."""
        answers = list(self._fields.values())
        for rows in self._tables.values():
            answers += [cell for row in rows for cell in row.values()]
        explained = {self._value(field, answer).key for answer in answers}
        amounts = (each for each in self._ranked[field.name] if not each.printed.isdecimal())
        return any(each.value.key not in explained for each in amounts)

    def _is_doubtful(self, field: FieldDef) -> bool:
        if field.name in self._confirmed():
            return False
        best, *rivals = self._ranked[field.name]
        is_close = rivals and rivals[0].score >= max(ENOUGH, best.score - CLOSE)
        return bool(is_close) or best.value.ambiguous or (self._fields[field.name].confidence or 0) < SURE

    def _mend_sums(self) -> None:
        """Takes other candidates where that makes a sum hold and breaks none.

        A sum that stays broken removes nothing, since documents have discounts and roundings that no schema lists.
        """
        for rule in self._schema.sums:
            holding = self._holding(self._fields)
            if rule in holding:
                continue
            for count in range(1, _MOST_CHANGES + 1):
                mends = [change for change in self._changes(rule, count) if self._mends(rule, change, holding)]
                if mends:
                    self._fields |= max(mends, key=self._gain)
                    break

    def _changes(self, rule: SumDef, count: int) -> Iterator[dict[str, Answer]]:
        fields = dict.fromkeys(term.field.name for term in self._schema.terms(rule.names) if not term.table)
        for names in combinations(fields, count):
            for answers in product(*(self._rivals[name] for name in names)):
                yield dict(zip(names, answers, strict=True))

    def _mends(self, rule: SumDef, change: dict[str, Answer], holding: set[SumDef]) -> bool:
        fields = self._fields | change
        held = {each.rule: each for each in self._sums(fields) if each.holds}
        if not (rule in held and held.keys() >= holding and self._is_telling(held[rule])):
            return False
        if not change.keys() <= set(_field_names(held[rule])):
            return False  # the way that holds says nothing of them
        # One printed amount can't stand for two of a sum's terms.
        places = [fields[name].places for name in _field_names(held[rule]) if fields[name].places]
        return len(set(places)) == len(places)

    def _gain(self, change: dict[str, Answer]) -> float:
        return sum((answer.confidence or 0) - (self._fields[name].confidence or 0) for name, answer in change.items())

    def _is_telling(self, held: SumResult) -> bool:
        """Tells whether a sum that holds is evidence. That one amount equals another happens too often."""
        return held.nearest.amount_count > 2

    def _confirmed(self) -> set[str]:
        held = (each for each in self._sums(self._fields) if each.holds and self._is_telling(each))
        return {name for each in held for name in _field_names(each) if self._fields[name].value}

    def _holding(self, fields: Mapping[str, Answer]) -> set[SumDef]:
        return {each.rule for each in self._sums(fields) if each.holds}

    def _sums(self, fields: Mapping[str, Answer]) -> list[SumResult]:
        tables = {name: [_values(row) for row in rows] for name, rows in self._tables.items()}
        return add_up_values(self._schema, _values(fields), tables, self._pages)

    def _value(self, field: FieldDef, answer: Answer) -> Value:
        return normalise(self._schema, field, answer.value or "", number=answer.number)


def _field_names(held: SumResult) -> list[str]:
    return [figure.term.field.name for figure in held.figures if not figure.term.table]


def _values(answers: Mapping[str, Answer]) -> dict[str, str | None]:
    """Returns the answers' values for judging sums. An amount that still reads two ways settles no sum."""
    values = {}
    for name, answer in answers.items():
        is_settled = not answer.value or answer.number or unmistakable(answer.value) == answer.value
        values[name] = answer.value if is_settled else UNKNOWN
    return values


def _digits(text: str) -> str:
    return "".join(filter(str.isdecimal, text))

"""A rule book as the page lists it: each rule has a lasting id, and may be switched off."""

from collections import defaultdict
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import count

from fuzzyweb.book import RuleBook
from fuzzyweb.errors import FuzzywebError
from fuzzyweb.rules import editing
from fuzzyweb.rules.parsing import parse_rule, with_written
from fuzzyweb.rules.rule import Condition, Rule
from fuzzyweb.web import messages
from fuzzyweb.web.limits import require_showable

OTHERWISE = "otherwise"


@dataclass(frozen=True, eq=False)
class Sheet:
    """`listed` also holds the rules that are off, so that they follow a renamed term."""

    listed: RuleBook
    ids: tuple[int, ...]
    off: frozenset[int] = frozenset()

    @classmethod
    def of(cls, book: RuleBook) -> "Sheet":
        return cls(book, tuple(range(len(book.rules))))

    @cached_property
    def book(self) -> RuleBook:
        """The model."""
        if not self.off:
            return self.listed
        return replace(self.listed, rules=tuple(self.rule(id) for id in self.ids_on))

    @property
    def ids_on(self) -> tuple[int, ...]:
        return tuple(id for id in self.ids if id not in self.off)

    def rule(self, id: int) -> Rule:
        return self.listed.rules[self._place(id)]

    def edited(self, edit: messages.Edit) -> "Sheet":
        if isinstance(edit, messages.Switch):
            self._place(edit.rule)
            return replace(self, off=self.off - {edit.rule} if edit.on else self.off | {edit.rule})
        if isinstance(edit, messages.Write):
            return self._with_written(edit.text)
        return replace(self, listed=self._changed(edit))

    def _changed(self, edit: messages.Edit) -> RuleBook:
        book = self.listed
        match edit:
            case messages.SetCondition(id, input, None):
                return editing.without_condition(book, self._place(id), input)
            case messages.SetCondition(id, input, str(term), negated):
                condition = Condition(input, (term,), "is", negated)
                return editing.with_condition(book, self._place(id), condition)
            case messages.SetConsequent(id, values):
                return editing.with_consequent(book, self._place(id), values)
            case messages.SetWeight(id, weight):
                return editing.with_weight(book, self._place(id), weight)
            case messages.Rewrite(id, text):
                rule = replace(parse_rule(text, book), pin=self.rule(id).pin)
                return editing.with_rule(book, self._place(id), rule)
            case messages.PinRule(id, pin):
                return editing.with_pin(book, self._place(id), pin)
            case messages.MoveTerm(input, term, centre, width):
                return editing.with_term_moved(book, input, term, centre, width)
            case messages.RenameTerm(input, term, name):
                return editing.with_term_renamed(book, input, term, name)
            case messages.PinTerm(input, term, pinned):
                return editing.with_term_pinned(book, input, term, pinned)
        raise NotImplementedError(edit)

    def _with_written(self, text: str) -> "Sheet":
        """A written rule takes the id of the one it replaces, or else the first that is free."""
        book = with_written(self.listed, text)
        require_showable(book)
        known: dict[frozenset[Condition], list[int]] = defaultdict(list)
        for id in self.ids:  # a draft may have two rules with the same conditions
            known[self.rule(id).antecedent].append(id)
        free = (id for id in count() if id not in self.ids)
        ids = [
            known[r.antecedent].pop(0) if known[r.antecedent] else next(free) for r in book.rules
        ]
        off = {
            id
            for id, r in zip(ids, book.rules, strict=True)
            if id in self.off and r is self.rule(id)
        }
        return Sheet(book, tuple(ids), frozenset(off))

    def _place(self, id: int | str) -> int:
        if id == OTHERWISE:
            return len(self.ids)
        if id not in self.ids:
            raise FuzzywebError("That rule is no longer in the book.")
        return self.ids.index(id)

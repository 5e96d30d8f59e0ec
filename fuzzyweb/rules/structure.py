"""What a rule book is made of, and what must hold between its parts."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import count
from typing import Any

import numpy as np

from fuzzyweb.errors import FuzzywebError
from fuzzyweb.rules.arrays import Array
from fuzzyweb.rules.checks import require_distinct
from fuzzyweb.rules.consequents import Consequent, FormName, Linear, Said, Words
from fuzzyweb.rules.forms import FORMS
from fuzzyweb.rules.links import LINKS, LinkName
from fuzzyweb.rules.meanings import condition_meaning, reach_text
from fuzzyweb.rules.operators import Operators
from fuzzyweb.rules.outputs import Conclusion, Output
from fuzzyweb.rules.rows.schema import Schema
from fuzzyweb.rules.rule import Condition, Rule
from fuzzyweb.rules.series import Made
from fuzzyweb.rules.shapes import Shape, reach_within
from fuzzyweb.rules.spelling import name_text
from fuzzyweb.rules.terms import Learned
from fuzzyweb.rules.variables import BLANK, ClassTarget, Input, NumberInput, NumberTarget, Target


@dataclass(frozen=True)
class Threshold:
    """Of two classes, the one at `subject` is predicted when its probability is at least this."""

    subject: int
    probability: float

    def __post_init__(self) -> None:
        if not 0 < self.probability < 1:
            raise FuzzywebError("A threshold must be a probability above 0 and below 1.")
        if self.subject not in (0, 1):
            raise FuzzywebError("A threshold is for one of two classes.")


@dataclass(frozen=True, repr=False)
class Structure:
    """`otherwise` is the base rule: OTHERWISE among cases, START among effects. In a classical
    book, it gives the value where no rule fires.

    `columns` is the order of an array's columns: the inputs, and any that training left out.
    `off` holds rules that a person switched off. They predict nothing, and are not learned again.
    `monotone` gives 1 for an input with which the prediction must never fall, and -1 for never
    rise. For two classes, that is the probability of the second.
    `about` is JSON data on how the book was made. It plays no part in prediction.
    `operators` are the form's, unless a classical book chooses others.
    `retired` holds the numbers of rules that were dropped or deleted. No other rule gets one.
    """

    inputs: tuple[Input, ...]
    targets: tuple[Target, ...]
    rules: tuple[Rule, ...]
    otherwise: Rule
    columns: tuple[str, ...] = ()
    about: Mapping[str, Any] = field(default_factory=dict, compare=False)
    off: tuple[Rule, ...] = ()
    monotone: Mapping[str, int] = field(default_factory=dict, hash=False)
    threshold: Threshold | None = None
    schema: Schema = field(default_factory=Schema, hash=False)
    operators: Operators = field(default_factory=Operators)
    retired: frozenset[int] = field(default=frozenset(), compare=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "columns", self.columns or self.input_names)
        self._check_variables()
        self._check_link()
        self._check_rules()
        self._check_lines()
        self._check_promises()
        self._check_series()
        self._number_rules()
        self._mark_per_cent()

    @cached_property
    def term_shape(self) -> type[Learned]:
        """The shape of all its learned terms: its form's, or a subclass of that."""
        terms = (t for v in self.inputs if isinstance(v, NumberInput) for t in v.terms)
        return next((type(t) for t in terms if not isinstance(t, Shape)), FORMS[self.form].shape)

    def _check_variables(self) -> None:
        require_distinct("The input", self.input_names)
        require_distinct("The column", self.columns)
        require_distinct("The target", (target.name for target in self.targets))
        if not set(self.input_names) <= set(self.columns):
            raise FuzzywebError("Every input must be among the columns.")
        has_classes = any(isinstance(target, ClassTarget) for target in self.targets)
        if not self.targets or (has_classes and len(self.targets) > 1):
            raise FuzzywebError("A rule book predicts number targets, or one class target.")
        form, shape = FORMS[self.form], FORMS[self.form].shape
        suited = [output for output in self.outputs if output.is_fuzzy == form.fuzzy_outputs]
        if suited != [*self.outputs] or len(suited) != len(self.targets) * form.is_classical:
            raise FuzzywebError(f"These are not the outputs of a book of the form {self.form}.")
        if self.operators != form.operators and not form.is_classical:
            raise FuzzywebError(f"In a book of {self.form}, AND is always the product.")
        for variable in self.inputs:
            terms = variable.terms if isinstance(variable, NumberInput) else ()
            if form.is_classical:
                terms = tuple(term for term in terms if not isinstance(term, Shape))
            elif isinstance(variable, NumberInput) and not variable.clamps:
                raise FuzzywebError(f"A book of {self.form} clamps every input to its range.")
            if not all(isinstance(term, shape) for term in terms):
                raise FuzzywebError(
                    f"A book of {self.form} needs {shape.__name__} terms, which those of "
                    f"{name_text(variable.name)} are not."
                )
            if terms and type(terms[0]) is not self.term_shape:
                raise FuzzywebError("The terms of a book must all have one shape.")
            if len(terms) == 1 and shape.adds_up:
                raise FuzzywebError(
                    f"{name_text(variable.name)} needs a second term. Terms add up to 1, so one "
                    "alone is true everywhere."
                )

    def _check_link(self) -> None:
        links = FORMS[self.form].links(bool(self.class_target))
        if self.link not in links:
            kind = "classes" if self.class_target else "numbers"
            raise FuzzywebError(f"The link of {self.form} on {kind} is {' or '.join(links)}.")
        for target in self.targets:
            if LINKS[self.link].multiplies and isinstance(target, NumberTarget) and target.low <= 0:
                raise FuzzywebError(
                    f"Rules that multiply need the range of {name_text(target.name)} above zero."
                )

    def _check_rules(self) -> None:
        if self.otherwise.conditions or not all(r.conditions for r in self.on_and_off):
            raise FuzzywebError(f"Every rule but {self.base_name} needs a condition.")
        for rule in (*self.all_rules, *self.off):
            then = rule.consequent
            fits = isinstance(then, FORMS[self.form].consequent) and then.form == self.form
            if isinstance(then, Consequent):
                fits &= (then.targets, then.link) == (self.targets, self.link)
            if not fits:
                raise FuzzywebError(f"This rule does not give the book's targets: {rule}")
            if isinstance(then, Words) and rule.conditions:
                for said in then.said:
                    self.output(said.output).require_fits(said)
            for condition in rule.conditions:
                condition.require_fits(self.input(condition.input))
        numbers = [rule.number for rule in self.on_and_off if rule.number]
        require_distinct("The rule number", numbers)
        if min(numbers, default=1) < 1:
            raise FuzzywebError("Rules are numbered from 1.")

    def _check_lines(self) -> None:
        for rule in self.on_and_off:
            self._require_numbers(said.term for said in rule.said)
        self._require_numbers(term for output in self.outputs for term in output.terms)
        base = self.otherwise
        is_plain = all(
            not negated and (not term.slopes if isinstance(term, Linear) else term == BLANK)
            for _, term, negated in base.said
        )
        names = [said.output for said in base.said]
        if self.outputs and not (is_plain and base.weight == 1 and names == [*self.output_names]):
            raise FuzzywebError("OTHERWISE gives each output a number or BLANK, with no weight.")

    def _require_numbers(self, terms: Iterable[object]) -> None:
        for name, _ in (pair for t in terms if isinstance(t, Linear) for pair in t.slopes):
            if not isinstance(self.input(name), NumberInput):
                raise FuzzywebError(f"A line cannot multiply {name_text(name)}, which holds text.")

    def _check_promises(self) -> None:
        n_classes = len(self.class_target.classes) if self.class_target else 0
        if self.threshold and n_classes != 2:
            raise FuzzywebError("A threshold needs a target with two classes.")
        if self.monotone and (self.averages or n_classes > 2):
            raise FuzzywebError("Only effects on numbers or on two classes can be monotone.")
        for name, sign in self.monotone.items():
            variable = self.input(name)
            if sign not in (-1, 1):
                raise FuzzywebError(f"monotone must be 1 or -1 for {name_text(name)}.")
            if not (isinstance(variable, NumberInput) or variable.order):
                raise FuzzywebError(
                    f"{name_text(name)} cannot be monotone, as its categories have no order."
                )

    def _check_series(self) -> None:
        for made in self.made.values():
            if made.is_target == (made.name in self.input_names):
                raise FuzzywebError(
                    f"{name_text(made.name)} is made wrongly: only a target is a change 0 ago."
                )
        for name in self.last_values.values():
            if self.class_target or not isinstance(self.input(name), NumberInput):
                raise FuzzywebError(f"A change is of numbers, and is added to {name_text(name)}.")

    def _number_rules(self) -> None:
        taken = {rule.number for rule in self.on_and_off}
        object.__setattr__(self, "retired", self.retired - taken)
        free = (number for number in count(1) if number not in taken and number not in self.retired)
        for name in ("rules", "off"):
            rules = (r if r.number else replace(r, number=next(free)) for r in getattr(self, name))
            object.__setattr__(self, name, tuple(rules))

    def _mark_per_cent(self) -> None:
        """A rule prints without its book, so it must know which targets are in per cent."""
        names = frozenset(target.name for target in self.targets if self.unit(target.name) == "%")

        def marked(rule: Rule) -> Rule:
            then = rule.consequent
            if isinstance(then, Words) or then.in_per_cent == names:
                return rule
            return replace(rule, consequent=replace(then, in_per_cent=names))

        object.__setattr__(self, "otherwise", marked(self.otherwise))
        for name in ("rules", "off"):
            object.__setattr__(self, name, tuple(map(marked, getattr(self, name))))

    @property
    def form(self) -> FormName:
        return self.otherwise.consequent.form

    @property
    def link(self) -> LinkName:
        return self.otherwise.consequent.link

    @property
    def is_classical(self) -> bool:
        return FORMS[self.form].is_classical

    @property
    def averages(self) -> bool:
        """Whether its rules are blended. Effects alone are added up."""
        return FORMS[self.form].averages

    @property
    def base_name(self) -> str:
        return FORMS[self.form].base_name

    @cached_property
    def outputs(self) -> tuple[Output, ...]:
        """The targets of a classical book. Others have none."""
        return tuple(target for target in self.targets if isinstance(target, Output))

    def output(self, name: str) -> Output:
        for output in self.outputs:
            if output.name == name:
                return output
        raise FuzzywebError(f"There is no output {name!r}.")

    @cached_property
    def conclusions(self) -> tuple[Conclusion, ...]:
        implication = self.operators.implication
        return tuple(Conclusion(output, self.all_rules, implication) for output in self.outputs)

    @cached_property
    def input_names(self) -> tuple[str, ...]:
        return tuple(variable.name for variable in self.inputs)

    @cached_property
    def _places(self) -> dict[str, int]:
        return {name: place for place, name in enumerate(self.input_names)}

    def place_of(self, name: str) -> int:
        """The input's column among encoded rows."""
        if name not in self._places:
            raise FuzzywebError(f"There is no input {name!r}.")
        return self._places[name]

    def input(self, name: str) -> Input:
        return self.inputs[self.place_of(name)]

    def rule(self, number: int) -> Rule:
        """The rule of this number, on or off. The base rule is 0."""
        if number == 0:
            return self.otherwise
        for rule in self.on_and_off:
            if rule.number == number:
                return rule
        raise FuzzywebError(f"There is no rule {number}.")

    @cached_property
    def rule_places(self) -> dict[int, int]:
        """Each rule's place among `rules`, by its number."""
        return {rule.number: place for place, rule in enumerate(self.rules)}

    def meaning(self, condition: Condition) -> str:
        """What a condition says in its column's units, or "" if its own words say it all."""
        return condition_meaning(condition, self.input(condition.input), self.unit(condition.input))

    def term_meaning(self, input: str, term: str) -> str:
        return self.meaning(Condition(input, (term,)))

    def said_meaning(self, said: Said) -> str:
        """What a word for an output stands for, or "" for a line, which says it all."""
        if isinstance(said.term, Linear) or said.term == BLANK:
            return ""
        output = self.output(said.output)
        if isinstance(term := output.term(said.term), Linear):
            return str(term)
        reach = reach_within(term, output.low, output.high)
        return reach_text(reach, output.low, output.high, self.unit(output.name), said.negated)

    def unit(self, column: str) -> str:
        return self.schema.format(column).unit

    @cached_property
    def used_terms(self) -> frozenset[tuple[str, str]]:
        """Each (input, term) that a rule names."""
        return frozenset((c.input, t) for r in self.rules for c in r.conditions for t in c.terms)

    @cached_property
    def used_inputs(self) -> tuple[Input, ...]:
        return tuple(variable for variable in self.inputs if variable.name in self.conditions_on)

    @cached_property
    def made(self) -> dict[str, Made]:
        """Those of its inputs and targets that are made from time, by name."""
        series, own = self.schema.series, {*self.input_names, *(t.name for t in self.targets)}
        return {made.name: made for made in series.made if made.name in own} if series else {}

    @cached_property
    def last_values(self) -> dict[int, str]:
        """For each target that is a change, by its place: the input to which it is added."""
        series, targets = self.schema.series, enumerate(target.name for target in self.targets)
        changes = {place: self.made[name] for place, name in targets if name in self.made}
        return {place: series.last_of(made) for place, made in changes.items()} if series else {}

    @cached_property
    def result_names(self) -> tuple[str, ...]:
        """What is predicted in the end: each target, or the column whose change it is."""
        names = (target.name for target in self.targets)
        return tuple(self.made[name].source if name in self.made else name for name in names)

    @cached_property
    def needed_inputs(self) -> frozenset[str]:
        """The names of those that a prediction reads."""
        return frozenset([*self.conditions_on, *self.last_values.values()])

    @property
    def changeable_inputs(self) -> list[str]:
        """The names of those that rules read, but for time and the past."""
        return [variable.name for variable in self.used_inputs if variable.name not in self.made]

    def is_watched(self, input: str) -> bool:
        """Whether a value far outside this input's range is a doubt. An earlier value follows a
        trend out of its range, which matters only if a rule reads it."""
        return input not in self.made or input in self.conditions_on

    @property
    def left_out(self) -> tuple[str, ...]:
        """Training columns that are not inputs, because they held one value."""
        return tuple(name for name in self.columns if name not in self.input_names)

    @property
    def all_rules(self) -> tuple[Rule, ...]:
        """Those that predict: `rules`, and then the base rule."""
        return (*self.rules, self.otherwise)

    @property
    def on_and_off(self) -> tuple[Rule, ...]:
        return (*self.rules, *self.off)

    @property
    def class_target(self) -> ClassTarget | None:
        return self.targets[0] if isinstance(self.targets[0], ClassTarget) else None

    @property
    def output_names(self) -> tuple[str, ...]:
        """What each column of `evaluate` is: a target, or a class."""
        if self.class_target:
            return self.class_target.class_names
        return tuple(target.name for target in self.targets)

    @property
    def focus(self) -> int:
        """The output to show first. Of two classes, it is the threshold's, or else the one that
        all effects speak of, or else the second."""
        if not self.class_target or len(self.output_names) > 2:
            return 0
        if self.threshold:
            return self.threshold.subject
        return 0 if {rule.consequent.subject for rule in self.rules} == {0} else 1

    @cached_property
    def spans(self) -> Array:
        """Each output's range, which makes outputs in different units comparable."""
        spans = [t.high - t.low or 1 for t in self.targets if isinstance(t, NumberTarget)]
        return np.array(spans or [1] * len(self.output_names), dtype=float)

    @cached_property
    def conditions_on(self) -> dict[str, list[Condition]]:
        """The different conditions of the rules, by input, with the values that lines read."""
        terms = (c.output.term(said.term) for c in self.conclusions for said in c.speakers)
        read = (Condition.value_of(n) for t in terms if isinstance(t, Linear) for n, _ in t.slopes)
        conditions: dict[str, list[Condition]] = {}
        for condition in dict.fromkeys([*(c for r in self.rules for c in r.conditions), *read]):
            conditions.setdefault(condition.input, []).append(condition)
        return conditions

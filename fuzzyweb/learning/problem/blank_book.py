"""The book that a run starts from: blank, written by a person, or learned before."""

from dataclasses import replace

from fuzzyweb.errors import FuzzywebError
from fuzzyweb.learning.constants import TERM
from fuzzyweb.learning.model import Terms
from fuzzyweb.learning.problem.consequents import consequent_of
from fuzzyweb.learning.problem.shapes import SHAPES, Partition
from fuzzyweb.learning.rows.axes import NumberAxis
from fuzzyweb.learning.rows.examples import Examples
from fuzzyweb.learning.rows.losses import Loss
from fuzzyweb.rules.arrays import Array
from fuzzyweb.rules.consequents import Consequent, FormName
from fuzzyweb.rules.forms import FORMS
from fuzzyweb.rules.links import LinkName
from fuzzyweb.rules.monotone import monotone_breaks
from fuzzyweb.rules.rows.matching import Names
from fuzzyweb.rules.rows.schema import Schema
from fuzzyweb.rules.rule import Rule
from fuzzyweb.rules.spelling import name_text, number_text
from fuzzyweb.rules.system import FuzzySystem
from fuzzyweb.rules.terms import WORD_PLACES, term_words
from fuzzyweb.rules.text.parsing import with_written, written_form, written_shape
from fuzzyweb.rules.variables import NumberInput
from fuzzyweb.settings import Settings


def blank_book(examples: Examples, settings: Settings, text: str = "") -> FuzzySystem:
    """Fresh terms on every number input, no rules, and a base rule that gives the mean.

    The terms have the shape of any that are written in `text`.
    """
    name: FormName = "effects" if settings.searched_form == "auto" else settings.searched_form
    form, link = FORMS[name], _link(examples, name, settings)
    shape, inputs = SHAPES[written_shape(text, name)], list(examples.inputs)
    for column, variable in enumerate(inputs):
        if isinstance(variable, NumberInput):
            axis = NumberAxis(variable, examples.overview[:, column])
            terms = shape.spread(axis, settings.n_terms or TERM.fresh)
            inputs[column] = named_terms(shape, axis, terms)
    loss = examples.loss_for(link)
    mean = loss.link.stated(loss.unscaled(loss.null, is_level=True))
    like = Consequent(examples.targets, tuple(mean), name, link)
    base = base_rule(loss, like, loss.null, form.base_weight)
    return FuzzySystem(tuple(inputs), examples.targets, (), base, examples.columns)


def starting_book(
    examples: Examples, settings: Settings, text: str, schema: Schema | None = None
) -> FuzzySystem:
    """A blank book with these written rules, in their form unless the settings name one.

    `schema` has the units that the text may use.
    """
    form = written_form(text)
    if form == "sugeno" or form == "mamdani" or form == "linear":
        raise FuzzywebError(
            f"These rules are a {form} system, which keeps its rules. Open it, and tune it."
        )
    if settings.form == "auto":
        settings = replace(settings, form=form or "auto")
    blank = replace(blank_book(examples, settings, text), schema=schema or Schema())
    return with_written(blank, text)


def prepared(examples: Examples, settings: Settings, start: FuzzySystem | None) -> FuzzySystem:
    """The starting book, checked against the rows and the settings."""
    book = start or blank_book(examples, settings)
    if book.input_names != tuple(variable.name for variable in examples.inputs):
        raise FuzzywebError("The starting rules were made for other inputs than this table has.")
    if settings.form == "linear" and (examples.has_classes or book.off or _has_pins(book)):
        raise FuzzywebError(
            "Linear rules are for numbers, not classes."
            if examples.has_classes
            else "Linear rules are learned afresh, so they cannot keep rules that were written."
        )
    if settings.searched_form not in ("auto", book.form):
        raise FuzzywebError(
            f"These rules are {book.form}, so they cannot be trained on as {settings.form}. "
            "Set the form to auto, or start afresh."
        )
    if settings.link == "log" and book.link != "log":
        _link(examples, book.form, settings)
        raise FuzzywebError("These rules add, so they cannot be trained on under the log link.")
    if book.otherwise.pin != "whole" and not (book.rules and book.form == "effects"):
        loss, base = examples.loss_for(book.link), book.otherwise
        book = replace(book, otherwise=base_rule(loss, base.stated, loss.null, base.weight))
    book = replace(book, monotone={**book.monotone, **_monotone(book, settings)})
    pinned = tuple(rule for rule in book.rules if rule.pin == "whole")
    if breaks := monotone_breaks(replace(book, rules=pinned)):
        raise FuzzywebError(f"The pinned rules cannot be kept. {breaks[0]}")
    return book


def _has_pins(book: FuzzySystem) -> bool:
    terms = (term for v in book.inputs if isinstance(v, NumberInput) for term in v.terms)
    return any(rule.pin != "none" for rule in book.all_rules) or any(t.pinned for t in terms)


def base_rule(loss: Loss, like: Consequent, values: Array, weight: float) -> Rule:
    return Rule((), consequent_of(loss, like, values, is_base=True), weight)


def named_terms(shape: Partition, axis: NumberAxis, terms: Terms) -> NumberInput:
    """The input with these terms, rounded and named. An input with two values is named by them."""
    if axis.kept:
        finished = shape.finished(axis, terms, [term.name for term in axis.kept])
        pairs = zip(axis.kept, finished, terms, strict=True)
        return replace(axis.variable, terms=tuple(new if t.unit else old for old, new, t in pairs))
    names = term_words(len(terms))
    finished = shape.finished(axis, terms, names)
    if axis.is_two_valued and len(terms) == 2:
        ends = zip(finished, map(float, axis.ends), strict=True)
        finished = [replace(term, name=number_text(end), centre=end) for term, end in ends]
    return replace(axis.variable, terms=tuple(finished))


def has_own_terms(book: FuzzySystem, variable: NumberInput) -> bool:
    """Whether a person named or pinned these terms, or has a rule that needs them as they are."""
    conditions = [c for rule in book.rules for c in rule.conditions if c.input == variable.name]
    own = [t for t in variable.terms if t.name not in (*WORD_PLACES, getattr(t, "value_name", ""))]
    is_worded = book.form == "effects" and not own
    standing = [*book.off, *(rule for rule in book.rules if rule.pin != "none")]
    return (
        not (variable.term_names == term_words(max(len(variable.terms), 2)) or is_worded)
        or any(term.pinned for term in variable.terms)
        or any(c.input == variable.name for rule in standing for c in rule.conditions)
        or any(len(c.covered(variable)) == len(variable.terms) for c in conditions)
    )


def _link(examples: Examples, form: FormName, settings: Settings) -> LinkName:
    if settings.link == "log" and form == "cases":
        raise FuzzywebError("The log link is for effects: a case states a value, not a factor.")
    if settings.link == "log" and examples.has_classes:
        raise FuzzywebError("The log link is for numbers. Effects on classes already multiply.")
    return "softmax" if examples.has_classes and form == "effects" else settings.link


def _monotone(book: FuzzySystem, settings: Settings) -> dict[str, int]:
    signs = {}
    for wanted, sign in settings.monotone.items():
        if (place := Names(book.columns).find(wanted)) is None:
            hint = Names(book.input_names).hint(wanted)
            raise FuzzywebError(f"monotone names {name_text(wanted)}, which is not an input.{hint}")
        if book.columns[place] in book.input_names:  # a constant input breaks no promise
            signs[book.columns[place]] = sign
    return signs

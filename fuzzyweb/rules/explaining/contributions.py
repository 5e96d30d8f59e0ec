"""What each rule adds to a prediction, for a whole table at once."""

import numpy as np

from fuzzyweb.rules.arrays import Array
from fuzzyweb.rules.links import LINKS
from fuzzyweb.rules.system import FuzzySystem, blocks

HELD = "held_to_range"


def contribution_table(
    book: FuzzySystem, rows: Array, output: int | None = None
) -> tuple[list[tuple[int, str]], Array]:
    """Each part's output and name, and a (parts, rows) matrix. An output's parts add up to its
    prediction before the link, which for effects on two classes is the log odds.

    Without `output`, it is for every output. Only rules that speak of an output have a part in it.
    """
    n_outputs = len(book.output_names)
    against_the_other = book.link == "softmax" and n_outputs == 2
    names = [*(f"rule_{rule.number}" for rule in book.rules), book.base_name.lower()]
    outputs = range(n_outputs) if output is None else [output]
    places = {output: _speaking_of(book, output) for output in outputs}
    parts = [
        (output, name)
        for output in outputs
        for name in [*(names[place] for place in places[output]), *[HELD] * book.is_held_to_range]
    ]
    table = np.empty((len(parts), len(rows)))
    for block in blocks(len(rows), len(book.rules)):
        lines = iter(table[:, block])
        for output, (shares, values) in zip(
            outputs, book.addends(rows[block], outputs), strict=True
        ):
            if against_the_other:
                values = values - book.consequents[:, [1 - output]]
            score = np.zeros(shares.shape[1])
            for place in places[output]:
                score += np.multiply(shares[place], values[place], out=next(lines))
            if book.is_held_to_range:
                next(lines)[:] = held_by_range(book, score, output)
        table[:, block] += 0.0  # so that a rule that does not fire gives 0, not -0
    return parts, table


def held_by_range(book: FuzzySystem, scores: Array, output: int) -> Array:
    """What holding the prediction to its target's range adds to these scores."""
    low, high = LINKS[book.link].score_of(book.held_ranges[:, output])
    return np.clip(scores, low, high) - scores


def _speaking_of(book: FuzzySystem, output: int) -> list[int]:
    """Places among `all_rules`. Among many classes, each effect speaks of just one."""
    subjects = (rule.consequent.subject for rule in book.all_rules)
    few = len(book.output_names) <= 2
    return [place for place, subject in enumerate(subjects) if few or subject in (None, output)]

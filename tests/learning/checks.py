import numpy as np

from fuzzyweb.rules.variables import NumberInput


def greatest_overlap(book):
    """The most that any value belongs to two terms of one input."""
    overlaps = [0]
    for variable in book.inputs:
        if isinstance(variable, NumberInput):
            centres = [variable.low, *(term.centre for term in variable.terms), variable.high]
            values = np.interp(np.arange(200 * len(centres)) / 200, range(len(centres)), centres)
            memberships = np.sort([term.membership(values) for term in variable.terms], axis=0)
            overlaps.append(memberships[-2].max())
    return max(overlaps)

"""The learner: from examples to a rule book, a step at a time. It knows no files and no web.

docs/method.md has the method. Read learner, problem, model, losses and fit first; then circuit and
search; then revision, candidates and proposals; then tuning.

nat      The unit of the cost: a factor of e in likelihood.
slot     The place of a rule's switch: its number less one.
literal  A condition, with its input and terms as numbers.
stem     Some conditions, to which a candidate rule adds one more.
offer    A condition that could be added, perhaps on knots that its input lacks so far.
menu     The offers on an input, with their truths and prices.
vacancy  A fit with one rule left out, in which others are tried for its place.
"""

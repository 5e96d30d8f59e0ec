"""The learner: from examples to a rule book, a step at a time. It knows no files and no web.

docs/method.md has the method, and docs/architecture.md an order in which to read the code.

nat      The unit of the cost: a factor of e in likelihood.
slot     The place of a rule's switch: its number less one.
literal  A condition, with its input and terms as numbers.
knot     The peak of a triangular term.
subject  The one class that a rule speaks for, where there are three or more.
edge     The slope between two neighbouring knots. AT LEAST has one, and a middle term two.
"""

"""The learner: from examples to a rule book, a step at a time. It knows no web."""

"""The rule book: terms, rules, prediction, text and the saved format. It knows no training."""

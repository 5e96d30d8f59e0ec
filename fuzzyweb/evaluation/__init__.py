"""How good a rule book is: splits, scores, baselines, its provenance, and the report."""

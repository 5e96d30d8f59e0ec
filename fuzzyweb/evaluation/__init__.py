"""How good a rule book is: its score, other models' scores, and what each rule adds."""

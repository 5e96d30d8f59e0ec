"""The first phase: gradient descent on a soft circuit."""

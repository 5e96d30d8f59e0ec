"""The last phase: Levenberg-Marquardt steps on the numbers alone."""

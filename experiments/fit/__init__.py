"""Fitting the trackers' coefficients on labelled footage: `python -m experiments.fit`."""

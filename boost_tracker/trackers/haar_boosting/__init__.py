"""Grabner and Bischof: online boosting over Haar features, with a local search."""

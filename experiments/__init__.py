"""The experiments of both papers, on public data. Run `python -m experiments --help`."""

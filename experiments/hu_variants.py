"""The trackers and sequences that Hu et al. compare."""

from boost_tracker.evaluation.configs import TrackerConfig
from experiments.inputs import configured

SEQUENCES = ("Lemming", "Liquor", "BoBoT-A", "BoBoT-C", "BoBoT-E")
"""Five of the paper's ten."""

VARIANTS = {
    "HBT": ("haar_boosting", {}),
    "A": ("cascade", {"use_bayes": False}),
    "B": ("cascade", {"use_oss": False}),
    "C": ("cascade", {"use_wch": False}),
    "D": ("cascade", {}),
}


def variant(name: str, settings: str, seed: int = 0) -> TrackerConfig:
    """One of VARIANTS, under a name that no other combination has."""
    tracker, changes = VARIANTS[name]
    return configured(f"{name} {settings} {seed}", tracker, settings, seed=seed, **changes)

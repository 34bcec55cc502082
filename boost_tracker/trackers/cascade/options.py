"""Options of the `cascade` tracker."""

from dataclasses import dataclass

from boost_tracker.options import TrackerOptions, option


@dataclass(frozen=True)
class CascadeOptions(TrackerOptions):
    """Hu et al.'s tracker. Variants A, B and C each switch off one of the `use_` options."""

    use_bayes: bool = option(True, "Gentle AdaBoost over Bayes classifiers; off is variant A.")
    use_oss: bool = option(True, "Gate windows by their grey pixels; off is variant B.")
    use_wch: bool = option(True, "Gate windows by their colour histogram; off is variant C.")
    motion: str = option(
        "parallel",
        "Choose perpendicular for a target that comes closer or recedes quickly.",
        choices=("parallel", "perpendicular"),
    )

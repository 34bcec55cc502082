"""The thresholds on the presence model's probability."""

from dataclasses import dataclass, field, replace

from boost_tracker.options import TrackerOptions, option


@dataclass(frozen=True)
class PresenceOptions(TrackerOptions):
    """Each is a probability that the box holds the target, as the score is."""

    report_above: float = option(
        0.7,
        "Below this score the target may still be followed, but gets no box. Raise it if "
        "half-hidden or wrong boxes are reported; lower it if the box flickers.",
        0.0,
        0.99,
        live=True,
    )
    lost_below: float = option(
        0.1,
        "Below this score the target is no longer followed, and has to be found again. Raise it "
        "to give up sooner; lower it to hold on through changes of look. 0 never gives up.",
        0.0,
        1.0,
        live=True,
    )
    redetect_above: float = option(
        0.8,
        "A lost target is found again above this score. Raise it if distractors are picked up; "
        "lower it if the target stays lost in plain view.",
        0.5,
        1.0,
        live=True,
    )
    update_above: float = option(
        0.5,
        "Learning starts at this score, and grows with it. Raise it if the box sticks to things "
        "that pass in front; lower it for a target that changes fast.",
        0.0,
        1.0,
        live=True,
    )


def threshold(name: str, default: float) -> float:
    """One of the presence model's options, with another default."""
    spec = replace(PresenceOptions.specs()[name], default=default)
    return field(default=default, metadata={"spec": spec})

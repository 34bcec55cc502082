"""The old name of `TrackerConfig`, until its last importer has moved."""

from boost_tracker.evaluation.configs import TrackerConfig

Contender = TrackerConfig

"""Fitting the regression of `fusion`'s `Outline` expert."""

import numpy as np

from boost_tracker import create_tracker
from boost_tracker.imaging.frame import Frame
from boost_tracker.trackers.fusion.experts.outline import Outline, profiles
from boost_tracker.trackers.fusion.pose import Pose
from experiments.fit.episodes import Clip, episode
from experiments.fit.records import Teacher

EPISODES = 4
"""For each clip."""
RIDGE = 0.02
SOFTNESS = 0.05
"""Errors above this, in sides of the box, count in proportion and not by their square."""


def examples(clip: Clip) -> tuple[np.ndarray, np.ndarray]:
    """Profiles of edges, and how far out the true ones are: at the tracker's box and near it."""
    random, inputs, answers = np.random.default_rng(len(clip.boxes)), [], []
    for _ in range(EPISODES):
        tracker, steps = create_tracker("fusion"), episode(clip, [], "plain", random)
        first, teacher = next(steps), Teacher(tracker, random)
        tracker.init(first.pixels, first.box)
        panel = tracker.memory.panel
        for index, step in enumerate(steps):
            result = tracker.update(step.pixels, None, teacher.context(step))
            teacher.observe(step)
            pose = tracker.memory.search.scene.motion.pose
            if index % 3 or not (result.box and step.box) or abs(pose.angle) > 0.2:
                continue
            patch = panel.at(Frame(step.pixels), Pose.of(pose.box)).patch
            between = Pose.of(pose.box.toward(step.box, *random.uniform(0, 1, 2)))
            sizes = random.normal(0, 0.13) + random.normal(0, 0.1, 2)
            for each in patch.pose, between.changed(*random.normal(0, 0.08, 2), *sizes):
                (x, y, w, h), true = each.box, step.box
                inputs.append(profiles(patch, each) - panel[Outline].marked)
                across = (x - true.x) / w, (true.x + true.w - x - w) / w
                answers += *across, (y - true.y) / h, (true.y + true.h - y - h) / h
    return np.concatenate(inputs), np.clip(answers, -0.5, 0.5)


def fit_outline(inputs: np.ndarray, answers: np.ndarray) -> np.ndarray:
    """Ridge regression, reweighted a few times so that wild errors do not steer it."""
    weights = np.ones(len(answers))
    for _ in range(8):
        weighted = inputs.T * (weights / weights.sum())
        ridge = RIDGE * np.diag(inputs.var(axis=0) + 1e-6)
        coefficients = np.linalg.solve(weighted @ inputs + ridge, weighted @ answers)
        weights = 1 / np.hypot(inputs @ coefficients - answers, SOFTNESS)
    return coefficients

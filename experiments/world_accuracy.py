"""How well the world model places a person, in simulated scenes where the truth is known."""

import math
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from boost_tracker import create_tracker
from boost_tracker.geometry import Box
from boost_tracker.imaging.frame import Frame
from boost_tracker.sources.simulation import RATE, View
from boost_tracker.trackers.base import Result
from boost_tracker.world.location import Estimate
from boost_tracker.world.transforms import stamp_of
from boost_tracker.world.world import World
from experiments.world_scenes import SCENES, Filming, Take

if TYPE_CHECKING:  # the tests use this module, and need no plotting library
    from experiments.inputs import Inputs
    from experiments.output import Output

CHI_SQUARED_95 = 7.815
"""For three dimensions."""
HIDDEN = 0.05
"""With no more of them in view, the person counts as hidden."""
COLUMNS = {
    "estimated": "frames with an estimate",
    "position": "position, p95 (m)",
    "velocity": "velocity, p95 (m/s)",
    "hidden": "0.5 s hidden, worst (m)",
    "worst": "worst of all (m)",
    "position_covered": "position in its 95% ellipsoid",
    "velocity_covered": "velocity in its 95% ellipsoid",
}


class Outcome(NamedTuple):
    """One frame's truth and what was published for it: `point` is the pose, in the fixed frame."""

    take: Take
    state: str
    point: Any
    estimate: Estimate | None


class Marked:
    id = "person"


def true_box(view: View) -> Result:
    return Result(view.box, 1.0, occluded=view.box is None)


def fooled_box(view: View) -> Result:
    """Spans the person and a stranger who touches them, and stays on one who hides them."""
    stranger = next(iter(view.others.values()), None)
    if view.box is None or stranger is None or view.box.distance(stranger) > 1:
        return Result(view.box or stranger, 1.0, occluded=True)
    both = np.array([view.box, stranger])
    corner, opposite = both[:, :2].min(axis=0), (both[:, :2] + both[:, 2:]).max(axis=0)
    return Result(Box(*corner.tolist(), *(opposite - corner).tolist()), 1.0)


SCRIPTS = {"true box": true_box, "fooled box": fooled_box}
"""In place of a tracker."""


def follow(filming: Filming, tracker: str) -> list[Outcome]:
    """Step a scene through a tracker, or one of SCRIPTS, and the world model."""
    world, target, outcomes = World(), Marked(), []
    world.add_info(filming.info)
    method = None if tracker in SCRIPTS else create_tracker(tracker)
    for take in filming:
        stamp, frame, pose = stamp_of(take.header), Frame(take.view.pixels), take.pose
        world.transforms.set("odom", take.header.frame_id, stamp, pose.translation, pose.quaternion)
        if take.depth is not None:
            world.add_depth(take.depth)
        scene = world.at(take.header, frame)
        context = scene.context(target)
        if method is None:
            result = SCRIPTS[tracker](take.view)
        elif outcomes:
            result = method.update(frame, stamp, context)
        else:
            result = Result(method.init(frame, take.view.box, stamp), 1.0)
        position = scene.locate(target, result).position
        estimate = next((by_id[target.id] for _, by_id in world.estimates()), None)
        point = None if position is None else pose.apply(position.point)
        outcomes.append(Outcome(take, result.state, point, estimate))
    return outcomes


def figures(runs: Iterable[Sequence[Outcome]]) -> dict[str, float]:
    """The values of COLUMNS. The first three count the frames in which the person is in view."""
    values: dict[str, list[float]] = {name: [] for name in COLUMNS}
    for outcomes in runs:
        hidden_frames = 0
        for take, _, point, estimate in outcomes:
            in_view = take.view.box is not None
            hidden_frames = 0 if take.view.visible > HIDDEN else hidden_frames + 1
            values["estimated"] += [estimate is not None] * in_view
            if point is not None:
                values["worst"].append(math.dist(point, take.view.position))
            if hidden_frames == RATE // 2:
                error = math.dist(estimate.position, take.view.position) if estimate else math.inf
                values["hidden"].append(error)
            if estimate is None:
                continue
            values["worst"].append(math.dist(estimate.position, take.view.position))
            for name, error, part in (
                ("position", estimate.position - take.view.position, np.s_[:3, :3]),
                ("velocity", estimate.velocity - take.velocity, np.s_[3:, 3:]),
            ):
                values[name] += [math.hypot(*error)] * in_view
                distance = error @ np.linalg.solve(estimate.covariance[part], error)
                values[f"{name}_covered"].append(distance < CHI_SQUARED_95)

    def summary(name: str, found: list[float]) -> float:
        if name in ("position", "velocity"):
            return float(np.percentile(found, 95))
        return float(max(found) if name in ("hidden", "worst") else np.mean(found))

    return {name: summary(name, found) if found else math.nan for name, found in values.items()}


def cells(found: dict[str, float]) -> list[str]:
    return ["–" if math.isnan(value) else f"{value:.2f}" for value in found.values()]


def run(inputs: "Inputs", output: "Output") -> None:
    rows, seeds = [], range(inputs.seeds or 10)
    for scene in SCENES:
        boxes = [("fusion", False), ("fusion", True), ("fooled box", True)]
        if scene in ("walk", "hidden"):
            boxes = [("fusion", False), ("true box", False)]
        for tracker, twin in boxes:
            found = figures(follow(Filming(scene, seed, twin), tracker) for seed in seeds)
            rows.append([scene + ", by a twin" * twin, tracker, *cells(found)])
    header = ["Scene", "Box", *COLUMNS.values()]
    output.table("world_accuracy", "A simulated person in the fixed frame", header, rows)

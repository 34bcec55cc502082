"""The scenes that a follower must manage. Each runs one seeded variation and measures it.

A scene returns the run, and for each figure its value and the range in which it passes.
"""

import math

import numpy as np
from trials import TICK, Robot, drive

from boost_tracker.sources.simulation.story import Story, Thing, walk

SCENES = {}
FAR = math.inf


def scene(function):
    def measured(seed, **how):
        rng = np.random.default_rng(seed)
        run, figures = function(rng, rng.choice([-1, 1]), {"seed": seed} | how)
        return run, {
            "clearance": (run.clearance, 0.1, FAR),
            "final distance": (run.distances[-1], 1.0, 1.8),
            **figures,
        }

    SCENES[function.__name__] = measured
    return measured


def failures(figures):
    return {k: round(float(v), 2) for k, (v, low, high) in figures.items() if not low <= v <= high}


def person(*places, speed=1.2, start=0.5):
    return Thing("person", 1.7, walk(places, speed, start))


def end_of(thing):
    return thing.route[-1][0]


def _straight(rng, how, **mount):
    start = rng.uniform(2.0, 2.4), rng.uniform(-0.1, 0.1)
    target = person(start, (start[0] + rng.uniform(6, 7), start[1] + rng.uniform(-0.3, 0.3)))
    stop = end_of(target)
    run = drive(Story(target, stop + 1.5), Robot.varied(rng, **mount), **how)
    return run, {
        "distance on the move": (run.distances[run.between(stop - 1.5, stop)].max(), 1.2, 1.8),
        "least distance": (run.distances.min(), 1.0, FAR),
        "off the path": (run.off_path(), 0, 0.2),
    }


@scene
def straight(rng, side, how):
    return _straight(rng, how)


@scene
def yawed(rng, side, how):
    return _straight(rng, how, yaw=side * math.radians(20))


@scene
def upside_down(rng, side, how):
    return _straight(rng, how, roll=math.pi)


@scene
def crate(rng, side, how):
    """The person steps over a crate and waits. Later the crate is pulled aside."""
    x, y = rng.uniform(3.8, 4.5), rng.uniform(-0.25, 0.25)
    box = Thing("box", 0.5, [(6.0, x, y), (7.0, x, y + side * 1.5)])
    run = drive(Story(person((2.2, 0), (x + 2.2, 0)), 10.0, [box]), Robot.varied(rng), **how)
    waiting = run.between(5.5, 6.0)
    return run, {
        "gap": (x - 0.5 - run.poses[waiting, 0].max(), 0.3, 1.0),
        "share blocked": ((run.states[waiting] == "blocked").mean(), 1, 1),
    }


@scene
def corner(rng, side, how):
    """A corridor with a wall 0.7 m to the inside of the person's path."""
    x, outer = rng.uniform(4.5, 5.5), rng.uniform(0.9, 1.5)
    walls = [
        ((-1, side * 0.7), (x - 0.7, side * 0.7)),
        ((x - 0.7, side * 0.7), (x - 0.7, side * 9)),
        ((x + outer, -side * 2), (x + outer, side * 9)),
    ]
    cut = rng.uniform(0.01, 0.4)
    target = person((2.2, 0), (x - cut, 0), (x, side * cut), (x, side * rng.uniform(4, 5)))
    run = drive(Story(target, end_of(target) + 3.5, walls=walls), Robot.varied(rng), **how)
    return run, {"off the path": (run.off_path(), 0, 0.35)}


@scene
def side_exit(rng, side, how):
    """The person goes off sideways, in mid-walk or after the robot has caught up."""
    x, angle = rng.uniform(3.5, 4.5), math.radians(rng.uniform(70, 110))
    first = walk([(2.2, 0), (x, 0)], start=0.5)
    away = [(x, 0), (x + 4 * math.cos(angle), side * 4 * math.sin(angle))]
    target = Thing("person", 1.7, [*first, *walk(away, start=first[-1][0] + rng.choice([0.01, 2]))])
    run = drive(Story(target, end_of(target) + 4.5), Robot.varied(rng), **how)
    return run, {"turn, degrees": (math.degrees(side * run.poses[-1, 2]), 50, 130)}


@scene
def crossing(rng, side, how):
    """Someone who walks the same way crosses close behind the person."""
    target, at, behind = person((2.2, 0), (10, 0)), rng.uniform(4.0, 4.5), rng.uniform(0.4, 0.5)
    x = target.at(at)[0] - behind
    stranger = Thing("stranger", 1.8, [(at - 3, x - 3.6, side * 3), (at + 3, x + 3.6, -side * 3)])
    run = drive(Story(target, end_of(target) + 1.5, [stranger]), Robot.varied(rng), **how)
    during = run.between(at - 1, at + 1.5)
    speeds = run.commands[during, 0]
    return run, {
        "least speed": (speeds.min(), 0.5, FAR),
        "hardest braking": (-np.diff(speeds).min() / TICK, -FAR, 2.501),
        "greatest distance": (run.distances[during].max(), 0, 2.3),
    }


@scene
def in_the_way(rng, side, how):
    """Someone steps in behind the person, stands there and walks on."""
    target, at = person((2.2, 0), (7.5, 0)), rng.uniform(3.0, 3.5)
    x = target.at(at)[0] - 0.45
    route = [(at - 1, x, side * 1.2), (at, x, 0), (at + 2, x, 0), (at + 4, x, -side * 2.4)]
    story = Story(target, at + 7, [Thing("stranger", 1.8, route)])
    run = drive(story, Robot.varied(rng), **how)
    return run, {"speed behind them": (run.commands[run.between(at + 1.5, at + 2), 0].max(), 0, 0)}


@scene
def cutting_in(rng, side, how):
    """A stranger walks between the two for a while, and turns off."""
    target, at, stay = person((2.2, 0), (10, 0)), rng.uniform(2.5, 3.0), rng.uniform(1.5, 2.5)
    behind = rng.uniform(0.6, 0.8)
    x, turn = target.at(at)[0] - behind, target.at(at + stay)[0] - behind
    route = [(at - 2, x - 2.4, side * 1.6), (at, x, 0), (at + stay, turn, 0)]
    stranger = Thing("stranger", 1.8, [*route, (at + stay + 3, turn + 1.5, -side * 3.3)])
    run = drive(Story(target, end_of(target) + 4, [stranger]), Robot.varied(rng), **how)
    return run, {"off the path": (run.off_path(), 0, 0.3)}


if __name__ == "__main__":
    for name, measured in SCENES.items():
        runs = [measured(seed)[1] for seed in range(20)]
        print(f"{name}: {sum(not failures(figures) for figures in runs)} of 20 hold")
        for figure in runs[0]:
            values = [figures[figure][0] for figures in runs]
            print(f"    {figure:24}{min(values):6.2f} to {max(values):.2f}")

"""A tracker node takes seconds to start, so the tests that can do so share one."""

import dataclasses

import pytest

from boost_tracker.node_options import NodeOptions


@pytest.fixture(scope="session")
def shared_rig():
    from harness import Client
    from rig import Rig

    with Client() as client:
        yield Rig(client).connect()


@pytest.fixture
def rig(shared_rig):
    """A node with default parameters and no target, which has seen one frame."""
    from rig import view

    shared_rig.reset()
    shared_rig.set(**dataclasses.asdict(NodeOptions()))
    shared_rig.show(view())
    return shared_rig

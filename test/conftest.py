"""What all tests share. ROS traffic stays on this machine, in a domain of this run's own."""

import os
from pathlib import Path

import pytest
from confinement import confine_ros

confine_ros()
# A wrong type in a message field then fails an assertion, where it would abort the process.
os.environ["ROS_PYTHON_CHECK_FIELDS"] = "1"


@pytest.fixture(scope="session")
def data():
    """The folder of public data: sequences/, bags/, rgbd/ and uci/."""
    folder = os.environ.get("BOOST_TRACKER_DATA")
    if not folder:
        pytest.skip("BOOST_TRACKER_DATA does not name a folder of public data")
    assert Path(folder).is_dir(), f"BOOST_TRACKER_DATA={folder} is not a folder"
    return Path(folder).resolve()


@pytest.fixture
def ros():
    """A client in a namespace of its own, which starts nodes there and stops them afterwards."""
    from harness import Client

    with Client() as client:
        yield client

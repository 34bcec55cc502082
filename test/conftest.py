"""What all tests share. ROS traffic stays on this machine, in a domain of this run's own."""

import os
from pathlib import Path

import pytest
from confinement import confine_ros

from boost_tracker.learning.nanotrack import V3
from boost_tracker.learning.networks import models_folder

confine_ros()
if _data := os.environ.get("BOOST_TRACKER_DATA"):
    os.environ.setdefault("BOOST_TRACKER_MODELS", str(Path(_data, "peer_models").resolve()))
# A wrong type in a message field then fails an assertion, where it would abort the process.
os.environ["ROS_PYTHON_CHECK_FIELDS"] = "1"

NO_ROSDEP_KEY = ("mcap", "optuna", "rosbags")
"""Libraries of the command line that a workspace set up by rosdep alone does not have."""


class _Module(pytest.Module):
    def collect(self):
        try:
            return super().collect()
        except self.CollectError as error:
            if (missing := getattr(error.__cause__, "name", None)) in NO_ROSDEP_KEY:
                pytest.skip(f"needs {missing}, from pip", allow_module_level=True)
            raise


if not pytest.__version__.startswith("6."):  # Humble's names this hook's argument differently

    @pytest.hookimpl(tryfirst=True)
    def pytest_pycollect_makemodule(module_path, parent):
        """launch_testing imports every file, and one that skips or fails takes its folder along."""
        if "generate_test_description" in module_path.read_text("utf-8"):
            return None
        return _Module.from_parent(parent, path=module_path)


@pytest.fixture(scope="session")
def data():
    """The folder of public data: sequences/, bags/, rgbd/ and uci/."""
    folder = os.environ.get("BOOST_TRACKER_DATA")
    if not folder:
        pytest.skip("BOOST_TRACKER_DATA does not name a folder of public data")
    assert Path(folder).is_dir(), f"BOOST_TRACKER_DATA={folder} is not a folder"
    return Path(folder).resolve()


@pytest.fixture(scope="session")
def weights():
    """The folder of `fusion_net`'s weights."""
    if not (models_folder() / V3.backbone.name).exists():
        pytest.skip("needs the weights from `boost-tracker download`")
    return models_folder()


@pytest.fixture(autouse=True)
def _weights_for_fusion_net(request):
    """A test that is run for each tracker needs them for that one."""
    given = getattr(request.node, "callspec", None)
    if given and any(
        isinstance(each, str) and each == "fusion_net" for each in given.params.values()
    ):
        request.getfixturevalue("weights")


@pytest.fixture
def ros():
    """A client in a namespace of its own, which starts nodes there and stops them afterwards."""
    from harness import Client

    with Client() as client:
        yield client

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from boost_tracker.ros.common.fast_dds import PROFILE_VARIABLE

HERE = Path(__file__).parent
UNSHARE = ["unshare", "--map-root-user", "--net"]


@pytest.mark.parametrize("hosts", ["together", "apart"])
def test_the_profile_delivers_large_best_effort_frames_with_no_warning(hosts):
    if subprocess.run([*UNSHARE, "true"], capture_output=True).returncode:
        pytest.skip("this system does not let users make network namespaces")
    # The namespaces have no way out, so discovery need not be confined within them.
    env = os.environ | {
        PROFILE_VARIABLE: str(HERE.parents[2] / "config/large_images.xml"),
        "ROS_AUTOMATIC_DISCOVERY_RANGE": "SUBNET",
        "ROS_LOCALHOST_ONLY": "0",
        "PYTHONPATH": os.pathsep.join(sys.path),
    }
    command = [*UNSHARE, sys.executable, HERE / "two_hosts.py", hosts]
    run = subprocess.run(command, env=env, capture_output=True, text=True)
    assert run.returncode == 0, run.stderr
    assert float(run.stdout.split()[-1]) >= 0.8, run.stderr
    assert not re.search(
        r"\[rmw_fastrtps|XMLPARSER|RTPS\w* (Warning|Error)", run.stdout + run.stderr
    )

"""One description of the package for both colcon and pip."""

import os
import subprocess
import sys
from pathlib import Path

from setuptools import find_packages, setup

NAME = "boost_tracker"
EXTRAS = {
    "report": ["matplotlib>=3.5"],
    "tune": ["optuna>=4"],
    "cluster": ["dask[distributed]"],
    "net": ["onnx>=1.14", "onnxruntime>=1.16", "pooch>=1.7"],
}
EXTRAS["all"] = [requirement for extra in EXTRAS.values() for requirement in extra]
EXTRAS["test"] = [
    "got10k",
    "hypothesis>=6.36",
    "playwright",
    "psutil>=5.9",
    "pytest>=7,<9.1",  # launch_testing's plugin does not load in 9.1
    "pytest-xdist",
    "scikit-learn>=1.0",
    "six",  # got10k imports it without declaring it
]


def shared(folder: str) -> tuple[str, list[str]]:
    """A folder's files, to be installed where ROS looks for them."""
    return f"share/{NAME}/{folder}", [str(p) for p in sorted(Path(folder).glob("*.*"))]


distribution = setup(
    name=NAME,
    version="0.1.0",
    description="Mark any object once and follow it with one camera, by online boosting.",
    maintainer="boost_tracker maintainers",
    license="Apache-2.0",
    python_requires=">=3.10",
    packages=find_packages(include=[NAME, f"{NAME}.*"]),
    package_data={"": ["*.html", "*.js", "*.css", "*.json"]},
    data_files=[
        ("share/ament_index/resource_index/packages", [f"resource/{NAME}"]),
        (f"share/{NAME}", ["package.xml"]),
        shared("launch"),
        shared("config"),
    ],
    install_requires=[
        "av>=17",
        "filelock>=3.6",
        "Jinja2>=3",
        "joblib>=1.3",
        "mcap>=1.3",
        "numba>=0.57,!=0.58.0",  # 0.58.0 claims to run on Humble's NumPy 1.21, and does not
        "numpy>=1.21",
        "opencv-python-headless>=4.5",
        "pillow>=9",
        "PyYAML>=5.4",
        "rosbags>=0.11",
        "tqdm>=4.57",
    ],
    extras_require=EXTRAS,
    zip_safe=False,
    entry_points={
        "console_scripts": [
            f"boost-tracker = {NAME}.cli.main:main",
            f"follower_node = {NAME}.ros.follower.main:main",
            f"gimbal_node = {NAME}.ros.follower.gimbal_node:main",
            f"nav2_relay = {NAME}.ros.follower.nav2_relay:main",
            f"page_node = {NAME}.ros.page.node:main",
            f"simulated_camera = {NAME}.ros.tools.simulated_camera:main",
            f"tracker_node = {NAME}.ros.tracker.main:main",
        ]
    },
)

# colcon builds in the place where the code will run, so it can spare the first start its wait.
# If this fails, it says why, and the first start compiles instead.
if os.environ.get("COLCON"):
    compile_kernels = [sys.executable, "-m", NAME, "compile"]
    if distribution.have_run.get("develop"):  # --symlink-install
        subprocess.run(compile_kernels)
    elif distribution.have_run.get("install"):
        subprocess.run(compile_kernels, cwd=distribution.get_command_obj("install").install_lib)

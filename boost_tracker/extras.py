"""Libraries that only some commands need."""

from importlib.util import find_spec

_PACKAGES = {
    "av": "av>=17",
    "distributed": "dask[distributed]",
    "joblib": "joblib>=1.3",
    "numba": "numba>=0.57,!=0.58.0",
    "sklearn": "scikit-learn",
}


def require(purpose: str, *modules: str) -> None:
    """Raise ValueError, with the install line, unless all these modules are installed."""
    if missing := [_PACKAGES.get(name, name) for name in modules if find_spec(name) is None]:
        import numpy

        # Naming the installed NumPy keeps pip from replacing the one that ROS was built with.
        wanted = " ".join(f'"{name}"' for name in [*missing, f"numpy=={numpy.__version__}"])
        raise ValueError(f"{purpose} needs {' and '.join(missing)}: pip install {wanted}")

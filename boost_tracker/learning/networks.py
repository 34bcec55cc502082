"""Pretrained ONNX networks: where their files are, and running them on one thread."""

import hashlib
import os
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from boost_tracker.extras import require

Tensor = NDArray[np.float32]


class Weights(NamedTuple):
    """A network's file in the models folder. `advice` says how to get it."""

    name: str
    sha256: str
    advice: str

    def read(self, folder: Path) -> bytes:
        """The file's content; ValueError if it is missing or has another hash."""
        path = folder / self.name
        if not path.is_file():
            fault = "is missing"
        elif hashlib.sha256(content := path.read_bytes()).hexdigest() != self.sha256:
            fault = "is damaged, or another network"
        else:
            return content
        raise ValueError(
            f"{path} {fault}: {self.advice}, or set BOOST_TRACKER_MODELS to its folder"
        )


def models_folder(given: str = "") -> Path:
    """The given folder, or else that of BOOST_TRACKER_MODELS, or else one in the user's cache."""
    if named := given or os.environ.get("BOOST_TRACKER_MODELS"):
        return Path(named).expanduser()
    user_cache = Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache").expanduser()
    return user_cache / "boost_tracker" / "models"


class Network:
    """An onnxruntime session. It holds no state, so any number of targets may share it."""

    def __init__(self, model: bytes) -> None:
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.log_severity_level = 3  # Errors only.
        self._session = onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])
        self._names = [each.name for each in self._session.get_inputs()]

    def __call__(self, *inputs: Tensor) -> list[Tensor]:
        """The outputs for these inputs, all in the file's order and with no batch axis."""
        batches = {name: each[None] for name, each in zip(self._names, inputs, strict=True)}
        return [output[0] for output in self._session.run(None, batches)]


@cache
def load_network(weights: Weights, folder: Path, any_size: bool = False) -> Network:
    """This process's one copy. `any_size` frees the height and width that the file declares."""
    require("a neural network", "onnxruntime", *["onnx"] * any_size)
    model = weights.read(folder)
    return Network(_with_free_size(model) if any_size else model)


def planes(pixels: NDArray[np.uint8]) -> Tensor:
    """(H, W, C) pixels as a network takes them: (C, H, W) float32."""
    return np.ascontiguousarray(pixels.transpose(2, 0, 1), np.float32)


def _with_free_size(content: bytes) -> bytes:
    import onnx

    model = onnx.load_from_string(content)
    del model.graph.value_info[:]  # The inner shapes, which hold for the declared size only.
    for tensor in (*model.graph.input, *model.graph.output):
        for axis in 2, 3:
            tensor.type.tensor_type.shape.dim[axis].dim_param = f"{tensor.name}_{axis}"
    return bytes(model.SerializeToString())

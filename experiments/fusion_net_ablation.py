"""What the network's box, its features and the boosted learner over them each add."""

from boost_tracker.trackers.fusion_net.siamese import SiameseBox
from experiments.fusion_ablation import Without, ablate
from experiments.inputs import Inputs
from experiments.output import Output

WITHOUT = {
    "nothing": Without(),
    "the network's box": Without(
        methods=((SiameseBox, "propose", ()), (SiameseBox, "refine", None)),
        cues=lambda name: name.startswith("network score"),
    ),
    "its features": Without(cues=lambda name: "features" in name),
    "the boosted learner over them": Without(cues=lambda name: name.startswith("boosted features")),
}


def run(inputs: Inputs, output: Output) -> None:
    ablate("fusion_net", WITHOUT, inputs, output)

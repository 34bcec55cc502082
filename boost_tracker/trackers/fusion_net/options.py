"""The options of `fusion_net`."""

from dataclasses import dataclass

from boost_tracker.options import option
from boost_tracker.trackers.fusion.options import FusionOptions


@dataclass(frozen=True)
class FusionNetOptions(FusionOptions):
    """`fusion` with NanoTrack's box and features. Run `boost-tracker download` first."""

    models: str = option(
        "",
        "The folder of the network's weights. Empty: that of BOOST_TRACKER_MODELS, or else the "
        "user's cache, which `boost-tracker download` fills.",
        tune=False,
    )
    network_every: int = option(
        4,
        "Frames between runs of the network while all is well; in doubt it runs at once. Lower it "
        "for a tighter box; raise it for speed.",
        1,
        30,
        tune=False,
        live=True,
    )

    def check_installed(self) -> None:
        from boost_tracker.trackers.fusion_net.network import network

        network(self)

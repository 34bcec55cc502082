"""The follower's parameters. Importing this needs neither ROS nor Numba."""

from dataclasses import dataclass

from boost_tracker.options import Options, option


@dataclass(frozen=True)
class LockOptions(Options):
    """When a robot may move after a target."""

    give_up_after: float = option(
        30.0,
        "Disable after this many seconds with no sighting, so that the robot does not set off "
        "when nobody expects it. 0 means never.",
        0,
        86400,
    )
    resume_score: float = option(
        0.7,
        "After 3 s with no sighting, the target must hold this score for 0.3 s before the robot "
        "moves after it. Raise it among look-alikes.",
        0,
        1,
    )


@dataclass(frozen=True)
class FollowerOptions(LockOptions):
    """The follower's parameters."""

    distance: float = option(
        1.5, "Metres to keep from the target, measured at the camera.", 0.2, 50
    )
    tolerance: float = option(
        0.05, "Metres of error that are ignored. Raise it if the robot creeps.", 0, 5
    )
    max_speed: float = option(0.5, "Highest forward speed, m/s. 0 only turns.", 0, 10)
    max_reverse_speed: float = option(
        0.0, "Highest speed when backing away, m/s. Raise it only if the rear is guarded.", 0, 10
    )
    max_turn_rate: float = option(1.0, "Highest rate of turn, rad/s.", 0, 10)
    max_acceleration: float = option(0.8, "Limit on speeding up, m/s^2.", 0.01, 20)
    max_deceleration: float = option(
        2.5,
        "Limit on braking, m/s^2; max_acceleration counts if it is higher. Stopping distances rest "
        "on it, so lower it for a base that cannot brake this hard.",
        0.01,
        20,
    )
    max_turn_acceleration: float = option(3.0, "Limit on changes of turn, rad/s^2.", 0.01, 50)
    speed_gain: float = option(
        1.5, "Speed for each metre of error. Raise it to lag less; lower it if it surges.", 0.01, 10
    )
    turn_gain: float = option(
        2.0, "Rate of turn for each radian of bearing. Lower it if the robot weaves.", 0.01, 20
    )
    search_distance: float = option(
        6.0, "Metres that it may drive without seeing the target. 0 stops on loss.", 0, 50
    )
    search_time: float = option(
        10.0, "Seconds for which it may move without seeing the target. 0 stops on loss.", 0, 120
    )
    robot_width: float = option(0.5, "Metres across the corridor that must be clear.", 0.05, 5)
    robot_length: float = option(
        0.5, "Twice the metres from base_frame to the robot's farther end.", 0.05, 5
    )
    robot_height: float = option(
        1.0, "Metres above base_frame up to which things are in the way.", 0.1, 5
    )
    obstacle_gap: float = option(0.3, "Metres to leave in front of an obstacle.", 0, 3)
    min_obstacle_height: float = option(
        0.05,
        "Metres above base_frame below which depth is floor. 3.5 cm are added for each metre of "
        "range. Raise it for grass or ramps.",
        -1,
        2,
    )
    timeout: float = option(
        0.2, "Stop after this many seconds with no frame. Raise it below 10 frames/s.", 0.02, 5
    )
    sensor_timeout: float = option(
        0.4,
        "Stop after this many seconds with no depth or scan. Raise it below 5 readings/s.",
        0.02,
        5,
    )
    max_age: float = option(
        0.5, "Ignore what is stamped this many seconds from now. 0 trusts any stamp.", 0, 10
    )
    field_of_view: float = option(
        70.0, "Degrees across the image. Used only without a calibration.", 1, 179
    )
    image_width: int = option(0, "Pixels across the image. 0 takes it from camera_info.", 0, 16384)
    depth_transport: str = option(
        "raw",
        "raw reads depth; compressedDepth reads depth/compressedDepth. Read at start only.",
        choices=("raw", "compressedDepth"),
    )
    stamped: bool = option(
        False, "Always publish TwistStamped. If false, the type that the base subscribes to."
    )
    base_frame: str = option("base_link", "The base's tf frame: x forward, z up.")

    @property
    def braking(self) -> float:
        """The firmest braking, in m/s²."""
        return max(self.max_deceleration, self.max_acceleration)

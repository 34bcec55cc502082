from geometry_msgs.msg import TransformStamped
from harness import header
from rclpy.qos import DurabilityPolicy
from tf2_msgs.msg import TFMessage

from boost_tracker.ros.common.transforms import TransformListener


def shifted(parent, child, seconds, x):
    transform = TransformStamped(header=header(seconds, parent), child_frame_id=child)
    transform.transform.translation.x = x
    return TFMessage(transforms=[transform])


def test_it_has_the_static_frames_of_all_earlier_publishers_and_the_moving_ones(ros):
    for child, x in ("left", 0.25), ("right", -0.25):
        static = ros.publisher(TFMessage, "/tf_static", durability=DurabilityPolicy.TRANSIENT_LOCAL)
        static.publish(shifted("cart", child, 0, x))
    listener, moving = TransformListener(ros.node), ros.publisher(TFMessage, "/tf")
    ros.matched(moving)
    for seconds in 5.0, 5.125:
        moving.publish(shifted("yard", "cart", seconds, seconds))
    moving.publish(shifted("yard", "done", 0, 0.0))
    ros.wait(lambda: all(frame in listener for frame in ("left", "right", "done")))
    assert listener.lookup("yard", "left", 5.0625).translation[0] == 5.3125
    listener.close()
    assert not list(ros.node.subscriptions)

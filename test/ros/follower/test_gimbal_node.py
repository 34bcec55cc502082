from sensor_msgs.msg import JointState
from std_msgs.msg import Float64MultiArray


def test_it_turns_toward_the_target_and_stops_when_the_angles_end_or_it_does(ros):
    gimbal = ros.start("gimbal_node")
    commands = ros.listen(Float64MultiArray, "gimbal_controller/commands")
    angles = ros.publisher(JointState, "boost_tracker/target_angles")
    up_left = JointState(name=["pan", "tilt"], position=[0.1, 0.1], velocity=[0.0, 0.0])
    ros.matched(angles)
    angles.publish(JointState(position=[0.1]))
    for end in (lambda: 0, gimbal.stop):
        commands.clear()
        ros.wait(lambda: angles.publish(up_left) or ros.pause(0.03) or commands)
        assert commands[0].data[0] >= 0.4 and commands[0].data[1] <= -0.4
        assert end() == 0
        ros.wait(lambda: list(commands[-1].data) == [0, 0])
        ros.pause(0.3)

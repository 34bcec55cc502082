# ros2_control's side of a pan-tilt head: see docs/recipes/gimbal.md.
gimbal_controller:
  ros__parameters:
    # Your URDF's names, pan first.
    joints: [pan_joint, tilt_joint]
    interface_name: velocity

# Nav2's following server (opennav_following) behind this tracker: see docs/recipes/nav2.md.
following_server:
  ros__parameters:
    base_frame: base_link
    fixed_frame: odom
    desired_distance: 1.5
    # The server drives on to the last pose until it is this old. Its default, 2 s, is a metre
    # of blind driving at the speed below. It must exceed the camera's delay plus one frame.
    detection_timeout: 0.3
    # No stop is sent between retries, which take one control period each: 60 ms in all.
    controller_frequency: 50.0
    max_retries: 3
    # Stand still when the target is lost; the tracker searches the whole image anyway.
    search_by_rotating: false
    # The tracker measures a position only.
    skip_orientation: true
    controller:
      v_linear_max: 0.5
      v_angular_max: 0.75
      # The server fails to configure with this on. Send its cmd_vel through the collision monitor.
      use_collision_detection: false

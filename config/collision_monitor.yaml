# Nav2's collision monitor between a follower and the base: see docs/recipes/nav2.md.
# Its zones are circles, since a polygon's points are written differently on Humble.
collision_monitor:
  ros__parameters:
    base_frame_id: base_link
    odom_frame_id: odom
    cmd_vel_in_topic: cmd_vel_follow
    cmd_vel_out_topic: cmd_vel
    transform_tolerance: 0.2
    # A scan older than this stops the robot. Humble only ignores such a scan.
    source_timeout: 0.5
    polygons: [Approach]
    # Slows the robot so that it is always this long from touching anything. Unlike a zone that
    # stops it, this lets it pass a wall, and drive away from an obstacle.
    Approach:
      type: circle
      # The robot's radius, 0.25 m, and a margin.
      radius: 0.35
      action_type: approach
      time_before_collision: 0.8
      simulation_time_step: 0.05
    observation_sources: [scan]
    scan:
      type: scan
      topic: scan

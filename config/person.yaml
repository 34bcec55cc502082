# Following a person at walking pace: see docs/following.md. Give it to both nodes.
/**/boost_tracker:
  ros__parameters:
    # With a detector on ~/candidates, take the nearest person. 0 is a person's number in COCO.
    candidate_classes: "person,0"
    candidate_min_score: 0.6
    candidate_choice: largest
/**/follower:
  ros__parameters:
    # To catch up after a corner, the robot must be faster than the person's 1.2 m/s.
    max_speed: 1.8
    max_acceleration: 1.5
    max_turn_rate: 2.0

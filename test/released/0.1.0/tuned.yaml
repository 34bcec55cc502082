# boost_tracker tuned parameters, format version 1
# 3 trials of fusion.
# Searched on clip.mp4 before frame 20: f 0.954 -> 0.954
# Held out clip.mp4 from frame 20: f 0.983 -> 0.983, auc 0.952 -> 0.952
# No gain on the held-out footage, so this keeps the defaults.
/**:
  ros__parameters:
    tracker: "fusion"

    fusion:
      seed: 0
      learning_rate: 0.015
      slow_share: 0.45
      colour_share: 0.3
      use_size: true
      use_pixels: true
      lost_below: 0.22
      lost_drop: 5.5
      found_above: 0.38
      report_above: 0.4
      learn_above: 0.2
      search_looks: 2
      scout_every: 8

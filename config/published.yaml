# Each method as its paper gives it, with this package's additions switched off:
#   ros2 launch boost_tracker tracker.launch.py params_file:=config/published.yaml tracker:=cascade
# "ours" marks a value that no source at hand gives. docs/trackers/ lists what still differs.
/**:
  ros__parameters:
    # Hu, Sun, Ma, Qin and Lei, variant D.
    cascade:
      motion: parallel          # §2, step a
      variance_low: 0.8         # §2.1
      variance_high: 1.2
      use_oss: true             # §2.2; N = 20, R = 20 and C_min = 2 are fixed in the code
      oss_share: 0.5
      oss_rate: 0.0625          # ViBe's update, to which §2.2 refers
      oss_conservative: true
      use_wch: true             # §2, step d, and §2.3
      wch_similarity: 0.9
      wch_stride: 1
      wch_sigma: 0.1
      wch_update_above: 0.9
      wch_rate: 0.2
      min_overlap: 0.5          # §2.4
      use_bayes: true           # §3
      features: grey
      shrinkage: 1.0
      selectors: 100            # ours: as for haar_boosting, whose classifier it improves on
      pool: 10                  # ours
      learning_rate: 0.01       # ours
      lost_below: 0.5           # ours: the sign of the strong classifier
      search_budget: 100000     # ours: the most that a frame may take
      # Additions, off.
      use_presence: false
      memory: 0
      refine: false
      colour_weight: 0.0
      widen_after: 0.0
      survey: false
      relight: false

    # Grabner and Bischof. "OpenCV" marks what its TrackerBoosting, which implements their method,
    # does by default (trackerBoosting.cpp and onlineBoosting.cpp in opencv_contrib).
    haar_boosting:
      selectors: 100            # OpenCV
      pool: 10                  # OpenCV has ten features for each selector, in one shared pool
      search_factor: 1.8        # OpenCV
      features: grey            # OpenCV
      shrinkage: 1.0            # OpenCV
      learning_rate: 0.001      # OpenCV: the least gain of each Gaussian's Kalman filter
      # Additions, off.
      memory: 0
      use_presence: false
      search_looks: 0
      lost_below: 0.0

    # Parag, Porikli and Elgammal, sections 3 to 6.3.
    adaptive_linear:
      n_learners: 8
      memory: 15
      sigma: 3.0
      reject_outliers: true
      learn_every: 1
      margin: 1.0  # ours: the paper does not give the outer rectangle's size
      # Our additions, switched off: red, green and blue alone, a fixed size, never lost.
      use_likelihood: false
      use_edges: false
      use_products: false
      graded: false
      balance_classes: false
      keep_first: false
      keep_offset: 0.0
      confidence_floor: 0.0
      scale_rate: 0.0
      use_presence: false
      search_looks: 0
      lost_below: 0.0

    # Avidan's tracker as Parag et al. compare with it (section 6.3): red, green and blue alone,
    # 8 learners, outlier rejection.
    ensemble:
      n_learners: 8
      reject_outliers: true
      replaced: 1  # MERL's page on Ensemble Tracking: one weak classifier is trained a frame
      learn_every: 1
      margin: 1.0  # ours
      # Ours: everything else as for adaptive_linear, so that only the learning differs.
      use_likelihood: false
      use_edges: false
      use_products: false
      graded: false
      balance_classes: false
      keep_first: false
      keep_offset: 0.0
      confidence_floor: 0.0
      scale_rate: 0.0
      use_presence: false
      search_looks: 0
      lost_below: 0.0

    # Comaniciu, Ramesh and Meer, after kernelTracker in Piotr Dollar's toolbox, which implements
    # their 2003 paper: 16 levels a channel, a fixed model, no background histogram.
    mean_shift:
      levels: 16
      learning_rate: 0.0
      use_background: false
      scale_rate: 0.0  # ours: a fixed size, like the tracker that it is compared with
      use_presence: false
      search_looks: 0
      lost_below: 0.0  # ours: never lost

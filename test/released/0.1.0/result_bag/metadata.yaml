rosbag2_bagfile_information:
  compression_format: ''
  compression_mode: ''
  custom_data: null
  duration:
    nanoseconds: 966666667
  files:
  - duration:
      nanoseconds: 966666667
    message_count: 30
    path: result_bag.db3
    starting_time:
      nanoseconds_since_epoch: 0
  message_count: 30
  relative_file_paths:
  - result_bag.db3
  ros_distro: rosbags
  starting_time:
    nanoseconds_since_epoch: 0
  storage_identifier: sqlite3
  topics_with_message_count:
  - message_count: 30
    topic_metadata:
      name: /boost_tracker/detections
      offered_qos_profiles: ''
      serialization_format: cdr
      type: vision_msgs/msg/Detection2DArray
      type_description_hash: 
        RIHS01_214274120007f4a683866481336b70310268cfa107aebe9d594a6acf75bda968
  version: 8

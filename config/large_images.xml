<?xml version="1.0" encoding="UTF-8"?>
<!--
  A Fast DDS profile for whole camera frames. The default shared memory (512 kB) is smaller than
  one 640x480 colour frame, so best-effort frames are overwritten before they are read.

  Give it to the camera driver, which owns that memory:
    export FASTRTPS_DEFAULT_PROFILES_FILE=/path/to/large_images.xml    # Humble and Jazzy
    export FASTDDS_DEFAULT_PROFILES_FILE=/path/to/large_images.xml     # Kilted and later

  Its UDP transport listens on every interface, whatever ROS_LOCALHOST_ONLY or
  ROS_AUTOMATIC_DISCOVERY_RANGE say. To stay on one machine, uncomment interfaceWhiteList.
-->
<profiles xmlns="http://www.eprosima.com/XMLSchemas/fastRTPS_Profiles">
  <transport_descriptors>
    <transport_descriptor>
      <transport_id>large_shared_memory</transport_id>
      <type>SHM</type>
      <!-- Holds one 4K colour frame, or five at 1080p. Each process takes this much of /dev/shm. -->
      <segment_size>33554432</segment_size>
      <!-- Frames travel in pieces of 64 kB, the most that UDP takes, and each needs a place. -->
      <port_queue_capacity>1024</port_queue_capacity>
    </transport_descriptor>
    <transport_descriptor>
      <transport_id>large_udp</transport_id>
      <type>UDPv4</type>
      <!-- Linux grants these only up to net.core.wmem_max and net.core.rmem_max. -->
      <sendBufferSize>8388608</sendBufferSize>
      <receiveBufferSize>8388608</receiveBufferSize>
      <!-- <interfaceWhiteList><address>127.0.0.1</address></interfaceWhiteList> -->
    </transport_descriptor>
  </transport_descriptors>
  <participant profile_name="large_images" is_default_profile="true">
    <rtps>
      <userTransports>
        <transport_id>large_shared_memory</transport_id>
        <transport_id>large_udp</transport_id>
      </userTransports>
      <useBuiltinTransports>false</useBuiltinTransports>
    </rtps>
  </participant>
</profiles>

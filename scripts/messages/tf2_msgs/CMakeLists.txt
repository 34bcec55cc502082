cmake_minimum_required(VERSION 3.21)
project(tf2_msgs)
include(../generate.cmake)

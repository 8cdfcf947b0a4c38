cmake_minimum_required(VERSION 3.16)
project(voice_turn C)

find_package(groundgate 0.1 REQUIRED)
add_executable(voice_turn voice_turn.c)
target_link_libraries(voice_turn PRIVATE groundgate::groundgate)

# cmake -S examples -B build/examples && cmake --build build/examples
cmake_minimum_required(VERSION 3.16)
project(e3sym_examples C CXX)

find_package(e3sym 0.1 REQUIRED)

add_executable(detect_file detect_file.c)
target_link_libraries(detect_file PRIVATE e3sym::io)

add_executable(detect_mesh detect_mesh.cpp)
target_compile_features(detect_mesh PRIVATE cxx_std_17)
target_link_libraries(detect_mesh PRIVATE e3sym::e3sym)

cmake_minimum_required(VERSION 3.16)
project(consumer C)
file(GLOB example ../../examples/median/*.c)

find_package(poclstatic 0.1 REQUIRED)
add_executable(by-name ${example})
target_link_libraries(by-name poclstatic::OpenCL)

find_package(OpenCL 3.0 REQUIRED)
add_executable(unchanged ${example})
target_link_libraries(unchanged OpenCL::OpenCL)

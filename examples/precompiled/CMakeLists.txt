cmake_minimum_required(VERSION 3.20)
project(circle C)
find_package(poclstatic REQUIRED)

add_custom_command(
  OUTPUT circle_kernels.c
  COMMAND "${poclstatic_CC}" "${CMAKE_CURRENT_SOURCE_DIR}/circle.cl" --emit=c --name=circle
          -MF circle_kernels.d -o circle_kernels.c
  DEPENDS circle.cl "${poclstatic_CC}"
  DEPFILE circle_kernels.d
  VERBATIM)
add_executable(circle circle.c circle_kernels.c)
target_link_libraries(circle poclstatic::small)

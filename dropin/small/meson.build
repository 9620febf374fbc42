# Lets the tests and the benchmark run on the library without its compiler.
small_dropin = shared_library(
  'OpenCL',
  link_whole: small_objects,
  link_args: dropin_args,
  link_depends: versions,
  kwargs: dropin_options,
)

// The built-ins that Clang does not declare. Every program sees this after opencl-c-base.h.

// The names that OpenCL's headers give to numbers. One that has none is written in digits.
#pragma once

#include <CL/cl.h>

#include <string>

namespace poclstatic {

std::string codeName(cl_int code);
std::string commandName(cl_command_type type);

}  // namespace poclstatic

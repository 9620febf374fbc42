#pragma once

// What most tests need. A failed OpenCL call throws, which fails the test with the call's name and code.
//
//   TEST_CASE_METHOD(Fixture, "doubling") {
//     auto values = buffer<int>({1, 2, 3});
//     run(kernel("kernel void twice(global int* v) { v[get_global_id(0)] *= 2; }"), {{3}}, values);
//     CHECK(read(values) == std::vector{2, 4, 6});
//   }

#include <catch2/catch_test_macros.hpp>

#include "support/client.hpp"

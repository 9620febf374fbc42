// What can be checked of the CUDA target without a GPU.
#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <sstream>

#include "compiler/isolation.hpp"
#include "targets/common_properties.hpp"
#include "targets/cuda/codegen/generate.hpp"

using namespace poclstatic;
using Catch::Matchers::ContainsSubstring;
namespace fs = std::filesystem;

namespace {

const cuda::Facts specialised{.dimensions = 2,
                              .localSize = {16, 8, 1},
                              .smallIds = true,
                              .aligned = true,
                              .large = true,
                              .unaliased = 0,
                              .values = {}};

std::shared_ptr<const Module> build(const std::string& source) {
  BuildInput input;
  input.bytes = source;
  input.options = "-cl-std=CL3.0 -poclstatic-verify";
  const BuildResult result = compiler().build(input, Offers().language());
  INFO(result.log);
  REQUIRE(result.module);
  return result.module;
}

std::string ptxOf(const Module& module, const KernelInfo& kernel, const cuda::Facts& facts,
                  unsigned capability = 90) {
  std::string ptx;
  runIsolated([&] { ptx = cuda::generatePtx(module, kernel, facts, capability).code; });
  return ptx;
}

std::string ptxOf(const std::string& source, const cuda::Facts& facts) {
  const auto module = build(source);
  return ptxOf(*module, module->kernels.at(0), facts);
}

struct Lowered {
  std::string name;
  unsigned capability;
  std::string ptx;
};

/// Each kernel in its general form for the oldest GPU, and specialised for the newest.
const std::vector<Lowered>& everyKernel() {
  static const std::vector<Lowered> all = [] {
    std::vector<fs::path> files(fs::directory_iterator(SOURCE_ROOT "/bench/kernels"), {});
    files.emplace_back(SOURCE_ROOT "/test/cuda/features.cl");
    std::vector<Lowered> lowered;
    for (const fs::path& file : files) {
      const auto module = build((std::ostringstream() << std::ifstream(file).rdbuf()).str());
      for (const KernelInfo& kernel : module->kernels) {
        INFO(kernel.name);
        lowered.push_back({kernel.name, 75, ptxOf(*module, kernel, {}, 75)});
        lowered.push_back({kernel.name, 90, ptxOf(*module, kernel, specialised)});
      }
    }
    return lowered;
  }();
  return all;
}

}  // namespace

TEST_CASE("kernels lower to PTX that needs no library") {
  REQUIRE(everyKernel().size() > 100);
  for (const Lowered& kernel : everyKernel()) {
    INFO(kernel.name);
    CHECK_THAT(kernel.ptx, ContainsSubstring(".entry entry(") && !ContainsSubstring(".extern .func"));
  }
}

TEST_CASE("ptxas assembles the PTX") {
  if (std::string_view(PTXAS).empty()) SKIP("ptxas is not installed");
  for (const Lowered& kernel : everyKernel()) {
    INFO(kernel.name);
    const std::string command =
        "'" PTXAS "' -O1 -o /dev/null -arch=sm_" + std::to_string(kernel.capability) + " -";
    FILE* assembler = popen(command.c_str(), "w");  // NOLINT(bugprone-command-processor)
    REQUIRE(assembler != nullptr);
    std::fputs(kernel.ptx.c_str(), assembler);
    CHECK(pclose(assembler) == 0);
  }
}

TEST_CASE("address spaces are recovered, and only unaliased buffers are read through the constant path") {
  const std::string source = R"(
    kernel void f(global const float* in, global float* out, local float* tile) {
      tile[get_local_id(0)] = in[get_global_id(0)];
      barrier(CLK_LOCAL_MEM_FENCE);
      out[get_global_id(0)] = tile[0];
    })";
  CHECK_THAT(ptxOf(source, {}), ContainsSubstring("st.shared") && ContainsSubstring("ld.global.b32"));
  cuda::Facts unaliased;
  unaliased.unaliased = 3;
  CHECK_THAT(ptxOf(source, unaliased), ContainsSubstring("ld.global.nc"));
}

TEST_CASE("an image's descriptor stays out of memory") {
  CHECK_THAT(
      ptxOf("kernel void f(read_only image2d_t in, global int* out) { *out = get_image_height(in); }", {}),
      !ContainsSubstring(".local"));
}

TEST_CASE("grids cover a range once, within CUDA's limits") {
  const Size3 block{32, 2, 3};
  for (const Size3& range :
       {Size3{1, 1, 1}, {64, 4, 6}, {33, 5, 7}, {(size_t{1} << 37) + 5, 1, 1}, {3, 300'001, 200'000}}) {
    size_t items = 0;
    gpu::Cover{range, block, cuda::maxBlocks}.forEachGrid([&](const gpu::Grid& grid) {
      CHECK((grid.blocks[0] <= INT32_MAX && grid.blocks[1] <= 65535 && grid.blocks[2] <= 65535));
      size_t volume = 1;
      for (size_t axis = 0; axis < 3; ++axis) {
        CHECK(grid.firstGroup[axis] * block[axis] + grid.blocks[axis] * grid.threads[axis] <= range[axis]);
        volume *= grid.blocks[axis] * grid.threads[axis];
      }
      items += volume;
    });
    CHECK(items == range[0] * range[1] * range[2]);
  }
}

TEST_CASE("a kernel keeps its groups if an atomic has their scope") {
  const auto source = [](const std::string& scope) {
    return "kernel void f(global atomic_int* a) { atomic_store_explicit(a, 1, memory_order_release, " +
           scope + "); }";
  };
  CHECK_THAT(ptxOf(source("memory_scope_work_group"), specialised), ContainsSubstring(".reqntid"));
  CHECK_THAT(ptxOf(source("memory_scope_device"), specialised), !ContainsSubstring(".reqntid"));
}

// What can be checked of the CUDA target without a GPU.
#include <atomic>
#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <set>
#include <sstream>
#include <thread>

#include "compiler/isolation.hpp"
#include "targets/common_properties.hpp"
#include "targets/cuda/codegen/generate.hpp"

using namespace poclstatic;
using Catch::Matchers::ContainsSubstring;
namespace fs = std::filesystem;

namespace {

constexpr bool hasAssembler = !std::string_view(PTXAS).empty();

const cuda::Facts specialised{
    .dimensions = 2, .localSize = {16, 8, 1}, .smallIds = true, .aligned = true, .room = 16, .unaliased = 0};
const cuda::Facts quick{.dimensions = 1, .smallIds = true, .aligned = true, .quick = true};

std::shared_ptr<const Module> build(const std::string& source) {
  BuildInput input;
  input.bytes = source;
  input.options = "-cl-std=CL3.0 -poclstatic-verify";
  const BuildResult result = compiler().build(input, Offers().language());
  INFO(result.log);
  REQUIRE(result.module);
  return result.module;
}

cuda::Variant variantOf(const Module& module, const KernelInfo& kernel, const cuda::Facts& facts,
                        unsigned capability = 90) {
  cuda::Variant variant;
  runIsolated([&] { variant = cuda::generatePtx(module, kernel, facts, capability); });
  return variant;
}

cuda::Variant variantOf(const std::string& source, const cuda::Facts& facts) {
  const auto module = build(source);
  return variantOf(*module, module->kernels.at(0), facts);
}

std::string ptxOf(const std::string& source, const cuda::Facts& facts) {
  return variantOf(source, facts).code;
}

/// One kernel to lower. `origin` is its file or its test case.
struct Task {
  std::string origin;
  std::shared_ptr<const Module> module;
  const KernelInfo* kernel;
  cuda::Facts facts;
  unsigned capability;
};

bool assembles(const std::string& ptx, unsigned capability) {
  const std::string command = "'" PTXAS "' -O1 -o /dev/null -arch=sm_" + std::to_string(capability) + " -";
  FILE* assembler = popen(command.c_str(), "we");  // NOLINT(bugprone-command-processor)
  if (assembler == nullptr) return false;
  std::fputs(ptx.c_str(), assembler);
  return pclose(assembler) == 0;
}

/// Empty if it lowers to PTX that needs no library, and that ptxas accepts if it is installed.
std::string problemOf(const Task& task) try {
  const std::string ptx = variantOf(*task.module, *task.kernel, task.facts, task.capability).code;
  if (ptx.find(".entry entry(") == std::string::npos) return "there is no entry";
  if (ptx.find(".extern .func") != std::string::npos) return "a function is missing";
  return hasAssembler && !assembles(ptx, task.capability) ? "ptxas refuses it" : "";
} catch (const std::exception& error) {
  return error.what();
}

void checkAll(const std::vector<Task>& tasks) {
  std::vector<std::string> problems(tasks.size());
  std::atomic<size_t> next = 0;
  {
    std::vector<std::jthread> threads(std::thread::hardware_concurrency());
    for (std::jthread& thread : threads) {
      thread = std::jthread([&] {
        for (size_t index = next++; index < tasks.size(); index = next++)
          problems[index] = problemOf(tasks[index]);
      });
    }
  }
  for (size_t index = 0; index < tasks.size(); ++index) {
    CAPTURE(tasks[index].origin, tasks[index].kernel->name, tasks[index].capability, problems[index]);
    CHECK(problems[index].empty());
  }
}

/// Adds the kernels that a suite has recorded, once each, whatever options were meant for the CPU's
/// vectoriser.
void addRecorded(const fs::path& path, std::set<std::string>& seen, std::vector<Task>& tasks) {
  std::ifstream file(path, std::ios::binary);
  size_t size = 0;
  for (std::string name; file >> size && std::getline(file, name);) {
    std::string binary(size, '\0');
    file.read(binary.data(), static_cast<std::streamsize>(size));
    const auto module = loadBinary(binary);
    if (!seen.insert(module->bitcode).second) continue;
    for (const KernelInfo& kernel : module->kernels)
      tasks.push_back({name, module, &kernel, tasks.size() % 2 == 0 ? specialised : quick, 90});
  }
}

bool isWide(const std::string& ptx) { return ptx.find("st.global.v4") != std::string::npos; }

}  // namespace

TEST_CASE("the benchmark's kernels and every feature lower for the oldest GPU and the newest") {
  std::vector<fs::path> files(fs::directory_iterator(SOURCE_ROOT "/bench/kernels"), {});
  files.emplace_back(SOURCE_ROOT "/test/cuda/features.cl");
  std::vector<Task> tasks;
  for (const fs::path& file : files) {
    const auto module = build((std::ostringstream() << std::ifstream(file).rdbuf()).str());
    for (const KernelInfo& kernel : module->kernels) {
      tasks.push_back({file, module, &kernel, {}, 75});
      tasks.push_back({file, module, &kernel, specialised, 90});
    }
  }
  REQUIRE(tasks.size() > 100);
  checkAll(tasks);
}

TEST_CASE("the kernels of the other suites lower") {
  const char* directory = std::getenv("TEST_PROGRAMS");
  if (directory == nullptr || !fs::exists(directory)) SKIP("no other suite has run");
  std::set<std::string> seen;
  std::vector<Task> tasks;
  for (const fs::path& path : std::set<fs::path>(fs::directory_iterator(directory), {}))
    addRecorded(path, seen, tasks);
  REQUIRE(!tasks.empty());
  checkAll(tasks);
}

TEST_CASE("ptxas has judged the PTX") {
  if (!hasAssembler) SKIP("ptxas is not installed");
  const std::string ptx = ptxOf("kernel void f(global int* out) { *out = 1; }", {});
  CHECK(assembles(ptx, 90));
  CHECK(!assembles(ptx.substr(0, ptx.rfind('}')), 90));
}

TEST_CASE("accesses are wide only if all of them can be") {
  const cuda::Facts facts{.dimensions = 1, .smallIds = true, .aligned = true, .room = 16, .unaliased = 3};
  const auto copying = [](const std::string& index) {
    return "kernel void f(global float* in, global float* out) { int i = get_global_id(0); out[i] = in[" +
           index + "]; }";
  };
  CHECK(isWide(ptxOf(copying("i"), facts)));
  CHECK(!isWide(ptxOf(copying("i + 1"), facts)));
  CHECK(!isWide(ptxOf(copying("2 * i"), facts)));
}

TEST_CASE("a block counts for itself only if nothing can see the counts") {
  cuda::Facts facts{
      .dimensions = 1, .smallIds = true, .room = 16, .unaliased = 3, .smallBuffers = {{1, 1024}}};
  const auto isTallied = [&](const std::string& statement) {
    const std::string source =
        "kernel void f(global int* in, global int* counts) { int i = get_global_id(0);";
    return ptxOf(source + statement + "}", facts).find(".shared") != std::string::npos;
  };
  CHECK(isTallied("atomic_inc(&counts[in[i]]);"));
  CHECK(!isTallied("in[i] = atomic_inc(&counts[in[i]]);"));
  CHECK(!isTallied("atomic_inc(&counts[in[i]]); in[i] = counts[0];"));
  CHECK(!isTallied("atomic_inc(&counts[in[i]]); atomic_inc(in);"));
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

TEST_CASE("groups share a block only if they pass the same barriers and wait for nothing else") {
  const auto itemsOf = [](const std::string& statement) {
    const std::string source = R"(kernel void f(global int* v) {
      local int tile[128];
      tile[get_local_linear_id()] = v[get_global_linear_id()];
      )" + statement + R"(
      v[get_global_linear_id()] = tile[3];
    })";
    return variantOf(source, specialised).itemsPerThread[1];
  };
  CHECK(itemsOf("barrier(CLK_LOCAL_MEM_FENCE);") == 4);
  CHECK(itemsOf("if (get_group_id(0) > 2) barrier(CLK_LOCAL_MEM_FENCE);") == 4);
  CHECK(itemsOf("if (get_group_id(1) > 2) barrier(CLK_LOCAL_MEM_FENCE);") == 1);
  CHECK(itemsOf("while (atomic_xchg(v, 1)) {} barrier(CLK_LOCAL_MEM_FENCE);") == 1);
}

TEST_CASE("a warp spans rows only where its neighbours along one would scatter") {
  const auto widthOf = [](const std::string& index) {
    return variantOf(
               "kernel void f(global int* in, global int* out, int n) { int x = get_global_id(0), y = "
               "get_global_id(1); out[" +
                   index + "] = in[y * n + x]; }",
               specialised)
        .warpWidth;
  };
  CHECK(widthOf("y * n + x") == 32);
  CHECK(widthOf("x * n + y") == 8);
}

TEST_CASE("a short private array lives in registers, and a long one does not") {
  const auto picking = [](const std::string& length) {
    return ptxOf("kernel void f(global int* v) { int a[" + length + "]; for (int i = 0; i < " + length +
                     "; ++i) a[i] = v[i]; a[v[99]] = 0; v[0] = a[v[98]]; }",
                 {});
  };
  CHECK_THAT(picking("8"), !ContainsSubstring(".local"));
  CHECK_THAT(picking("40"), ContainsSubstring(".local"));
}

TEST_CASE("the hardware is asked who is present only if neither the branches nor OpenCL say") {
  const auto asks = [](const std::string& statement) {
    const std::string source =
        "kernel void f(global int* v, int n) { global int* own = v + get_global_id(0);";
    return ptxOf(source + statement + "}", {}).find("activemask") != std::string::npos;
  };
  CHECK(!asks("for (int i = 0; i < n; ++i) *own = sub_group_non_uniform_reduce_add(*own);"));
  CHECK(!asks("while (*own < n) if (own[1]++) *own = sub_group_non_uniform_reduce_add(*own);"));
  CHECK(!asks("if (*own || own[1]++) *own = sub_group_reduce_add(*own);"));
  CHECK(asks("if (*own || own[1]++) *own = sub_group_non_uniform_reduce_add(*own);"));
}

TEST_CASE("shorts are not added in pairs, which the assembler gets wrong") {
  CHECK_THAT(ptxOf("kernel void f(global short2* v) { v[0] += v[1]; }", {}), !ContainsSubstring("16x2"));
}

TEST_CASE("a function takes a structure by value") {
  const auto module = build(R"(
    typedef struct { char tag; uint count; ushort2 pair; struct { uint word; float real; } parts[2]; } Record;
    uint summary(Record r) { return r.tag + 3 * r.count + 5 * r.pair.y + r.parts[0].word + r.parts[1].real; }
    __attribute__((noinline)) Record step(Record given, int x) {
      Record records[3] = {{0}, {7, x}};
      given.count += summary(records[x % 3]) + given.parts[x & 1].word;
      return given;
    }
    kernel void f(global Record* out, int x) { *out = step(step(*out, x), x + 1); })");
  checkAll({{"step", module, module->kernels.data(), quick, 90},
            {"step", module, module->kernels.data(), {}, 90}});
}

TEST_CASE("large objects are copied in words") {
  CHECK_THAT(
      ptxOf("typedef struct { int v[999]; } S; kernel void f(global S* s, int i) { s[0] = s[i]; }", {}),
      !ContainsSubstring(".b8 \t") && ContainsSubstring("ld.global.b32"));
}

TEST_CASE("a kernel that loops over a sizeable private array is tuned from the start") {
  const auto isQuick = [](const std::string& length) {
    return variantOf("enum { n = " + length + R"( };
      kernel void f(global int* v) {
        int a[n];
        for (int i = 0; i < n; ++i) a[i] = v[i];
        for (int i = 0; i < n; ++i) v[n - i] = a[i];
      })",
                     quick)
        .isQuick;
  };
  CHECK(isQuick("8"));
  CHECK(!isQuick("64"));
}

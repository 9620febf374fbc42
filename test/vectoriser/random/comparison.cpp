#include "comparison.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <random>
#include <stdexcept>

#include "grammar.hpp"

namespace test::random {
namespace {

constexpr cl_uint lentArgument = 6;

/// As in the prelude.
struct Settings {
  cl_uint seed = 12345;
  std::array<cl_ushort, 3> table{7, 50000, 9};
};

std::string tuned(const std::string& rest) { return "-poclstatic-tier=tuned " + rest; }
std::string generic(const std::string& rest) { return "-poclstatic-tier=generic " + rest; }

std::string translate(const std::string& source, Route route) {
  const std::string path = std::filesystem::temp_directory_path() / ("random-" + std::to_string(getpid()));
  std::ofstream(path) << source;
  // Further passes would make instructions that the translator does not know.
  const char* passes =
      route == Route::Spirv
          ? "verify"
          : "cgscc(inline),function(sroa,early-cse,simplifycfg,loop-mssa(loop-rotate,licm)),globaldce";
  const std::string command =
      "clang-15 --target=spir64 -x cl -cl-std=CL2.0 -w -DUNFUSED -O1 -Xclang -disable-llvm-passes "
      "-Xclang -no-opaque-pointers -emit-llvm -c -o - '" +
      path + "' | opt-15 -passes='" + passes + "' | llvm-spirv-15 -o '" + path + ".spv'";
  const int status = std::system(command.c_str());  // NOLINT(bugprone-command-processor)
  std::ifstream file(path + ".spv", std::ios::binary);
  std::filesystem::remove(path);
  std::filesystem::remove(path + ".spv");
  if (status != 0) throw NoSpirv();
  return {std::istreambuf_iterator(file), {}};
}

Program compiled(const Fixture& cl, Program program, const std::string& options) {
  if (clCompileProgram(program, 0, nullptr, options.c_str(), 0, nullptr, nullptr, nullptr, nullptr) == 0)
    return program;
  const std::string log = cl.buildLog(program);
  // llvm-spirv names an id that it never defines, for a saturating conversion in some loops.
  if (log.find("forward referenced IDs have not been defined") != std::string::npos) throw NoSpirv();
  throw std::runtime_error(log);
}

}  // namespace

const std::vector<std::string>& plans() {
  // Only a CUDA device heeds `items`, and it ignores most of the rest.
  static const std::vector<std::string> all = {
      generic(""),
      generic("-poclstatic-width=1"),
      generic("-poclstatic-width=2"),
      generic("-poclstatic-width=4 -poclstatic-isa=sse"),
      generic("-poclstatic-width=8 -poclstatic-isa=avx2"),
      generic("-poclstatic-width=16"),
      generic("-poclstatic-width=32"),
      tuned(""),
      tuned("-poclstatic-isa=avx2 -poclstatic-items=2"),
      tuned("-poclstatic-width=1 -poclstatic-items=4"),
      tuned("-poclstatic-beyond-cache -poclstatic-items=8"),
      tuned("-poclstatic-width=1 -poclstatic-rows=4"),
      tuned("-poclstatic-width=4 -poclstatic-registers=2 -poclstatic-rows=2"),
      tuned("-poclstatic-width=8 -poclstatic-registers=1 -poclstatic-rows=2"),
      tuned("-poclstatic-width=16 -poclstatic-registers=2"),
      tuned("-poclstatic-width=64 -poclstatic-registers=1 -poclstatic-rows=1"),
      tuned("-poclstatic-width=2 -poclstatic-axis=1 -poclstatic-rows=2"),
      tuned("-poclstatic-axis=2"),
  };
  return all;
}

Comparison::Comparison(std::span<const RandomKernel> kernels, Route route) : kernels_(kernels) {
  std::vector<cl_uint> input(RandomKernel::inputSize);
  std::ranges::generate(input, std::mt19937());
  input_ = cl_.buffer(input);

  std::string source = prelude;
  for (const RandomKernel& kernel : kernels) source += kernel.source();
  if (route != Route::Source) {
    const std::string spirv = translate(source, route);
    fromSpirv_ = compiled(cl_, create(clCreateProgramWithIL, cl_.context, spirv.data(), spirv.size()),
                          "-cl-std=CL2.0");
  }
  // A GPU may otherwise divide approximately, except where the optimiser knows the quotient.
  const std::string options = "-cl-std=CL2.0 -w -cl-fp32-correctly-rounded-divide-sqrt";
  fromSource_ = compiled(cl_, cl_.program(source), options + (fromSpirv_ ? " -DUNFUSED" : ""));
}

std::string Comparison::difference(const std::string& plan) {
  // Without fused multiplication and addition, the bits are others.
  const std::string shared = plan.find("isa=sse") != std::string::npos ? " -poclstatic-isa=sse" : "";
  const std::string calls = " -poclstatic-noinline";
  if (!expected_.contains(shared))
    expected_[shared] = run(fromSource_, "-poclstatic-tier=reference" + shared + calls);
  const Results results = run(fromSpirv_ ? fromSpirv_ : fromSource_, "-poclstatic-verify " + plan + calls);
  for (size_t index = 0; index < results.size(); ++index) {
    const auto [actual, expected] = std::ranges::mismatch(results[index], expected_[shared][index]);
    if (actual == results[index].end()) continue;
    const size_t at = actual - results[index].begin();
    const RandomKernel& kernel = kernels_[index];
    return kernel.name() + " leaves " + std::to_string(*actual) + " for " + std::to_string(*expected) +
           " in slot " + std::to_string(at / kernel.itemCount()) + " at " +
           std::to_string(at % kernel.itemCount());
  }
  return "";
}

/// A link takes the plan, so the front end runs once for all of them.
Comparison::Results Comparison::run(cl_program object, const std::string& options) const {
  const Program program =
      create(clLinkProgram, cl_.context, 0, nullptr, options.c_str(), 1, &object, nullptr, nullptr);
  Results results;
  for (const RandomKernel& kernel : kernels_) {
    const auto out = cl_.zeros<cl_uint>(kernel.itemCount() * RandomKernel::outputsPerItem);
    const auto totals = cl_.zeros<cl_uint>(RandomKernel::totalCount);
    const Kernel code = Fixture::kernel(program, kernel.name());
    if (info<cl_uint>(clGetKernelInfo, code, CL_KERNEL_NUM_ARGS) > lentArgument)
      setArgument(code, lentArgument, Local{RandomKernel::largestGroup * sizeof(cl_uint)});
    cl_.run(code, kernel.range, out, totals, input_, kernel.width, kernel.rounds, Settings());
    std::ranges::copy(cl_.read(totals), std::back_inserter(results.emplace_back(cl_.read(out))));
  }
  return results;
}

}  // namespace test::random

#include "job.hpp"

#include <chrono>

#include "files.hpp"

namespace bench {

test::Range grid(const std::vector<int>& global, const std::vector<int>& local) {
  test::Range range{.global = {}, .local = {local.begin(), local.end()}};
  for (size_t i = 0; i < global.size(); ++i)
    range.global.push_back(roundUp(global[i], local.empty() ? 1 : local[i]));
  return range;
}

double timed(const std::function<void()>& action) {
  const auto start = std::chrono::steady_clock::now();
  action();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

Job::Job(std::string name, const Options& options) : options(options), name_(std::move(name)) {}

Job::~Job() {
  clFinish(queue);
  for (const Action& cleanUp : cleanUps) cleanUp();
}

int Job::scaled(int size, int power, int multiple) const {
  return roundUp(std::max(1, static_cast<int>(size * std::pow(options.scale, 1.0 / power))), multiple);
}

cl_mem Job::scratch(size_t bytes) {
  cl_mem buffer = hold(create(clCreateBuffer, context, CL_MEM_READ_WRITE, bytes, nullptr));
  beforeCheckedRuns.emplace_back([this, buffer, bytes] {
    const cl_uchar zero = 0;
    check(clEnqueueFillBuffer(queue, buffer, &zero, 1, 0, bytes, 0, nullptr, nullptr), "clEnqueueFillBuffer");
  });
  return buffer;
}

cl_mem Job::restored(cl_mem original, size_t bytes) {
  cl_mem buffer = scratch(bytes);
  beforeEveryRun_.emplace_back([this, original, buffer, bytes] {
    check(clEnqueueCopyBuffer(queue, original, buffer, 0, 0, bytes, 0, nullptr, nullptr),
          "clEnqueueCopyBuffer");
  });
  return buffer;
}

void Job::useSource(const std::string& source, const std::string& buildOptions) {
  const std::string allOptions = buildOptions + " " + (isOurs() ? options.buildOptions : "");
  buildSeconds_ += timed([&] { program_ = build(source, allOptions); });
}

cl_kernel Job::newKernel(const std::string& kernelName) {
  if (!program_ && options.spirvDirectory.empty()) useSource(kernelSource(name_));
  if (!program_) {
    const std::string module = readFile(options.spirvDirectory + "/" + name_ + ".spv");
    program_ = create(clCreateProgramWithIL, context, module.data(), module.size());
    const std::string buildOptions = isOurs() ? options.buildOptions : "";
    if (clBuildProgram(program_, 0, nullptr, buildOptions.c_str(), nullptr, nullptr) != CL_SUCCESS) {
      throw std::runtime_error("the build failed: " + buildLog(program_));
    }
  }
  cl_kernel result = nullptr;
  buildSeconds_ += timed([&] { result = hold(kernel(program_, kernelName)); });
  return result;
}

void Job::addLaunch(cl_kernel kernel, const test::Range& range) {
  steps.emplace_back([this, kernel, range] {
    check(clEnqueueNDRangeKernel(queue, kernel, range.global.size(), nullptr, range.global.data(),
                                 range.local.empty() ? nullptr : range.local.data(), 0, nullptr, nullptr),
          "clEnqueueNDRangeKernel");
  });
}

bool Job::hasExtension(const std::string& extension) const {
  const std::string listed =
      " " + test::info<std::string>(clGetDeviceInfo, device, CL_DEVICE_EXTENSIONS) + " ";
  return listed.find(" " + extension + " ") != std::string::npos;
}

cl_ulong Job::deviceValue(cl_device_info query) const {
  cl_ulong value = 0;
  clGetDeviceInfo(device, query, sizeof value, &value, nullptr);
  return value;
}

bool Job::isOurs() const {
  return test::info<std::string>(clGetPlatformInfo, platform, CL_PLATFORM_NAME) == "poclstatic";
}

double Job::runOnce() {
  if (measure) return measure();
  for (const Action& action : beforeEveryRun_) action();
  check(clFinish(queue), "clFinish");
  const double seconds = timed([&] {
    for (const Action& step : steps) step();
    check(clFinish(queue), "clFinish");
  });
  return seconds / operations;
}

double Job::verify() {
  if (measure) return 0;
  if (checks.empty()) throw std::logic_error("the row checks nothing");
  for (const Action& action : beforeCheckedRuns) action();
  const double seconds = runOnce();
  for (const Action& action : checks) action();
  return seconds;
}

double Job::sample(double seconds) {
  double best = INFINITY;
  for (double spent = 0; spent < seconds;) spent += timed([&] { best = std::min(best, runOnce()); });
  return best;
}

}  // namespace bench

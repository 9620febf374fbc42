#include "worker.hpp"

#include <sys/prctl.h>

#include <csignal>
#include <sstream>

#include "job.hpp"

namespace bench {
namespace {

// The first letter of an answer.
constexpr char done = '+';
constexpr char failed = '-';
constexpr char unsupported = '?';

std::string answer(const std::string& request, std::optional<Job>& job, const Rows& rows,
                   const Options& options) {
  std::ostringstream reply;
  if (request == "describe") {
    const test::Fixture runtime;
    reply << test::info<std::string>(clGetPlatformInfo, runtime.platform, CL_PLATFORM_NAME) << " "
          << test::info<std::string>(clGetDeviceInfo, runtime.device, CL_DRIVER_VERSION) << " on "
          << test::info<std::string>(clGetDeviceInfo, runtime.device, CL_DEVICE_NAME) << ", "
          << test::info<cl_uint>(clGetDeviceInfo, runtime.device, CL_DEVICE_MAX_COMPUTE_UNITS)
          << " compute units";
  } else if (request == "sample" && job) {
    reply << job->sample(options.sliceSeconds);
  } else if (request == "finish" && job) {
    // Checked again, as a runtime may have changed its code after the first runs.
    job->verify();
    job.reset();
  } else {
    const Row& row = rows.at(std::stoul(request));
    Job& fresh = job.emplace(row.name, options);
    row.prepare(fresh);
    fresh.verify();
    if (!fresh.measure) fresh.sample(2 * options.sliceSeconds);
    reply << fresh.demand.flops << " " << fresh.demand.traffic << " " << fresh.demand.filled;
  }
  return reply.str();
}

}  // namespace

void serve(const Rows& rows, const Options& options) {
  // A stopped process would outlive an interrupted parent.
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  std::optional<Job> job;
  while (const auto request = receiveFromParent()) {
    std::string reply;
    try {
      reply = done + answer(*request, job, rows, options);
    } catch (const Unsupported& error) {
      reply = unsupported + std::string(error.what());
    } catch (const std::exception& error) {
      reply = failed + std::string(error.what());
    }
    std::ranges::replace(reply, '\n', ' ');
    sendToParent(reply);
  }
}

Worker::Worker(std::vector<std::string> command, Environment environment, double timeoutSeconds)
    : command_(std::move(command)), environment_(std::move(environment)), timeoutSeconds_(timeoutSeconds) {}

std::string Worker::ask(const std::string& request) {
  if (!child_) child_ = std::make_unique<Child>(command_, environment_);
  child_->signal(SIGCONT);
  child_->send(request);
  const std::string reply = child_->receive(timeoutSeconds_);
  child_->signal(SIGSTOP);
  if (reply.front() == unsupported) throw Unsupported(reply.substr(1));
  if (reply.front() == failed) throw std::runtime_error(reply.substr(1));
  return reply.substr(1);
}

std::string Worker::attempt(const std::string& request, Cell& cell) {
  if (!cell.problem.empty()) return "";
  try {
    return ask(request);
  } catch (const Unsupported& error) {
    cell = {.problem = error.what(), .unsupported = true};
  } catch (const std::exception& error) {
    cell = {.problem = error.what()};
    child_.reset();
  }
  return "";
}

std::string Worker::describe() { return ask("describe"); }

void Worker::prepare(size_t row, Cell& cell, Demand& demand) {
  std::istringstream(attempt(std::to_string(row), cell)) >> demand.flops >> demand.traffic >> demand.filled;
}

void Worker::sample(Cell& cell) {
  const std::string value = attempt("sample", cell);
  if (!value.empty()) cell.value = std::min(cell.value, std::stod(value));
}

void Worker::finish(Cell& cell) { attempt("finish", cell); }

}  // namespace bench

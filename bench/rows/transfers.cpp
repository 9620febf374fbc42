#include <array>

#include "rows/common.hpp"

namespace bench {
namespace {

/// Two buffers and host memory on each side, so that every kind of transfer can be checked alike.
struct Ends {
  Ends(Job& job, Transfer transfer, Bytes data, const Bytes& expected)
      : from(job.hold(std::move(data))),
        to(job.hold(Bytes(transfer == Transfer::Read ? from.size() : 0))),
        source(transfer == Transfer::Read || transfer == Transfer::Copy ? job.input(from) : nullptr),
        target(transfer == Transfer::Read ? nullptr : job.output(expected)) {
    if (transfer != Transfer::Read) return;
    job.beforeCheckedRuns.emplace_back([&to = to] { std::ranges::fill(to, 0); });
    job.checks.emplace_back([&to = to, expected] { compare(to.data(), expected); });
  }

  const Bytes& from;
  Bytes& to;
  cl_mem source;
  cl_mem target;
};

void prepareLinear(Job& job, Transfer transfer, size_t bytes) {
  const Bytes data = transfer == Transfer::Fill
                         ? tabulate<uint8_t>(static_cast<int>(bytes), [](int i) { return i % 4 + 1; })
                         : job.random.bytes(bytes);
  const Ends ends(job, transfer, data, data);
  job.repeat(repetitionsFor(bytes), [=, queue = job.queue.get()] {
    switch (transfer) {
      case Transfer::Write:
        return clEnqueueWriteBuffer(queue, ends.target, CL_TRUE, 0, bytes, ends.from.data(), 0, nullptr,
                                    nullptr);
      case Transfer::Read:
        return clEnqueueReadBuffer(queue, ends.source, CL_TRUE, 0, bytes, ends.to.data(), 0, nullptr,
                                   nullptr);
      case Transfer::Copy:
        return clEnqueueCopyBuffer(queue, ends.source, ends.target, 0, 0, bytes, 0, nullptr, nullptr);
      default:
        return clEnqueueFillBuffer(queue, ends.target, ends.from.data(), 4, 0, bytes, 0, nullptr, nullptr);
    }
  });
  job.demand = transferDemand(transfer, bytes);
}

/// Moves a square of floats out of the middle of a larger one.
void prepareRectangle(Job& job, Transfer transfer, size_t side) {
  constexpr size_t margin = 3;
  const size_t pitch = 4 * (side + 2 * margin);
  const std::array<size_t, 3> origin{4 * margin, margin, 0};
  const std::array<size_t, 3> region{4 * side, side, 1};
  const Bytes data = job.random.bytes(pitch * (side + 2 * margin));
  Bytes expected(data.size());
  for (size_t y = margin; y < margin + side; ++y) {
    std::copy_n(&data[y * pitch + origin[0]], region[0], &expected[y * pitch + origin[0]]);
  }
  const Ends ends(job, transfer, data, expected);
  job.repeat(repetitionsFor(data.size()), [=, queue = job.queue.get()] {
    const size_t* at = origin.data();
    switch (transfer) {
      case Transfer::Write:
        return clEnqueueWriteBufferRect(queue, ends.target, CL_TRUE, at, at, region.data(), pitch, 0, pitch,
                                        0, ends.from.data(), 0, nullptr, nullptr);
      case Transfer::Read:
        return clEnqueueReadBufferRect(queue, ends.source, CL_TRUE, at, at, region.data(), pitch, 0, pitch, 0,
                                       ends.to.data(), 0, nullptr, nullptr);
      default:
        return clEnqueueCopyBufferRect(queue, ends.source, ends.target, at, at, region.data(), pitch, 0,
                                       pitch, 0, 0, nullptr, nullptr);
    }
  });
  job.demand = transferDemand(transfer, region[0] * region[1]);
}

}  // namespace

Rows transferRows() {
  Rows rows;
  for (const auto& [name, transfer] : transfers) {
    for (const auto& [size, kibibytes] :
         {std::pair{"_4KiB", 4}, {"_256KiB", 256}, {"_8MiB", 8 << 10}, {"_256MiB", 256 << 10}}) {
      rows.push_back({"transfer", std::string(name) + size,
                      [transfer = transfer, bytes = kibibytes * size_t{1024}](Job& job) {
                        prepareLinear(job, transfer, bytes);
                      }});
    }
  }
  return rows;
}

Rows rectangleRows() {
  Rows rows;
  for (const auto& [name, transfer] : transfers) {
    if (transfer == Transfer::Fill) continue;
    addSmallAndLarge(rows, "rectangle", std::string("rectangle_") + name, 32, 2000,
                     [transfer = transfer](Job& job, int side) { prepareRectangle(job, transfer, side); });
  }
  return rows;
}

}  // namespace bench

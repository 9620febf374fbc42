#include <array>

#include "rows/common.hpp"

namespace bench {
namespace {

constexpr cl_image_format rgba8{CL_RGBA, CL_UNORM_INT8};

cl_mem makeImage(Job& job, cl_image_format format, size_t side, const void* pixels) {
  need(job.deviceValue(CL_DEVICE_IMAGE_SUPPORT) != 0, "images");
  cl_image_desc description{};
  description.image_type = CL_MEM_OBJECT_IMAGE2D;
  description.image_width = description.image_height = side;
  return job.hold(create(clCreateImage, job.context, CL_MEM_COPY_HOST_PTR, &format, &description,
                         const_cast<void*>(pixels)));
}

struct Reading {
  const char* name;
  const char* sampler;
  /// Of the pixel `at`, in an image of this `side`.
  const char* coordinate;
  bool linear;
  bool repeat;
};

constexpr Reading readings[] = {
    {"nearest", "CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST", "at + 1", false, false},
    {"linear", "CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_LINEAR", "convert_float2(at) + 1.0f", true, false},
    {"repeat", "CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_REPEAT | CLK_FILTER_LINEAR",
     "(convert_float2(at) + 1.0f) / side", true, true},
};

template <typename T>
Row readRow(const std::string& formatName, cl_image_format format, const Reading& reading) {
  return {"image reads", formatName + "_" + reading.name, [=](Job& job) {
            const int side = job.scaled(768, 2, 16);
            const int channels = format.image_channel_order == CL_RGBA ? 4 : 1;
            const float white = std::is_integral_v<T> ? 255 : 1;
            const std::vector<T> pixels = job.random.values<T>(side * side * channels, 0, white);
            cl_mem image = makeImage(job, format, side, pixels.data());
            job.useSource(std::string("constant sampler_t sampler = ") + reading.sampler + R"(;
                kernel void sample(read_only image2d_t image, global float* out, int side) {
                  int2 at = (int2)(get_global_id(0), get_global_id(1));
                  float4 colour = read_imagef(image, sampler, )" +
                          reading.coordinate + R"();
                  out[at.y * side + at.x] = colour.x + colour.y + colour.z;
                })");
            const auto brightness = [&](int x, int y) {
              const auto wrap = [&](int i) { return reading.repeat ? i % side : std::min(i, side - 1); };
              return sum(std::min(channels, 3),
                         [&](int c) { return pixels[(wrap(y) * side + wrap(x)) * channels + c] / white; });
            };
            const Floats out = tabulate<float>(side, side, [&](int x, int y) {
              if (!reading.linear) return brightness(x + 1, y + 1);
              return sum(4, [&](int i) { return brightness(x + i % 2, y + i / 2); }) / 4;
            });
            job.addLaunch(job.bind("sample", image, job.output(out, {1e-2}), side),
                          grid({side, side}, {16, 16}));
          }};
}

void prepareTransfer(Job& job, Transfer transfer, size_t side) {
  const size_t bytes = 4 * side * side;
  const Bytes& pixels = job.hold(transfer == Transfer::Fill ? Bytes(bytes, 255) : job.random.bytes(bytes));
  Bytes& host = job.hold(Bytes(bytes));
  cl_mem source = makeImage(job, rgba8, side, pixels.data());
  cl_mem target = makeImage(job, rgba8, side, host.data());
  static constexpr std::array<size_t, 3> origin{};
  static constexpr std::array<float, 4> white{1, 1, 1, 1};
  const std::array<size_t, 3> region{side, side, 1};
  const auto read = [&job, &host, region](cl_mem image) {
    return clEnqueueReadImage(job.queue, image, CL_TRUE, origin.data(), region.data(), 0, 0, host.data(), 0,
                              nullptr, nullptr);
  };
  job.repeat(repetitionsFor(bytes), [=, &job, &pixels] {
    switch (transfer) {
      case Transfer::Write:
        return clEnqueueWriteImage(job.queue, target, CL_TRUE, origin.data(), region.data(), 0, 0,
                                   pixels.data(), 0, nullptr, nullptr);
      case Transfer::Read: return read(source);
      case Transfer::Copy:
        return clEnqueueCopyImage(job.queue, source, target, origin.data(), origin.data(), region.data(), 0,
                                  nullptr, nullptr);
      default:
        return clEnqueueFillImage(job.queue, target, white.data(), origin.data(), region.data(), 0, nullptr,
                                  nullptr);
    }
  });
  job.checks.emplace_back([=, &host, &pixels] {
    if (transfer != Transfer::Read) check(read(target));
    compare(host.data(), pixels);
  });
  job.demand = transferDemand(transfer, bytes);
}

}  // namespace

Rows imageReadRows() {
  Rows rows;
  for (const Reading& reading : readings) {
    rows.push_back(readRow<uint8_t>("rgba8", rgba8, reading));
    rows.push_back(readRow<float>("rgba_float", {CL_RGBA, CL_FLOAT}, reading));
    rows.push_back(readRow<float>("r_float", {CL_R, CL_FLOAT}, reading));
  }
  return rows;
}

Rows imageTransferRows() {
  Rows rows;
  for (const auto& [name, transfer] : transfers) {
    addSmallAndLarge(rows, "image transfer", std::string("image_") + name, 32, 2048,
                     [transfer = transfer](Job& job, int side) { prepareTransfer(job, transfer, side); });
  }
  return rows;
}

}  // namespace bench

// Loads and stores that have special code, checked against plain C++.
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <span>

#include "support.hpp"

using namespace test;

namespace {

/// Bytes that end where the readable memory does.
class FencedBytes {
 public:
  explicit FencedBytes(size_t count)
      : page_(static_cast<cl_uchar*>(
            mmap(nullptr, 2 * pageSize_, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0))),
        bytes(page_ + pageSize_ - count, count) {
    REQUIRE(mprotect(page_ + pageSize_, pageSize_, PROT_NONE) == 0);
    std::ranges::copy(noise(count), bytes.begin());
  }
  FencedBytes(const FencedBytes&) = delete;
  FencedBytes& operator=(const FencedBytes&) = delete;
  ~FencedBytes() { munmap(page_, 2 * pageSize_); }

  Memory buffer(const Fixture& cl) const {
    return create(clCreateBuffer, cl.context, CL_MEM_USE_HOST_PTR, bytes.size(), bytes.data());
  }

 private:
  const size_t pageSize_ = getpagesize();
  cl_uchar* page_;

 public:
  const std::span<cl_uchar> bytes;
};

template <class Element>
void checkTurn(const std::string& type, size_t side, const std::string& options) {
  const Fixture cl;
  const size_t height = side - 3;
  const Words words = noise(side * height);
  const std::vector<Element> input(words.begin(), words.end());
  const auto turned = cl.zeros<Element>(input.size());
  const auto mirrored = cl.zeros<Element>(input.size());
  cl.run(cl.kernel(R"(kernel void k(global const T* in, global T* turned, global T* mirrored, int w, int h) {
    int x = get_global_id(0), y = get_global_id(1);
    turned[x * h + h - 1 - y] = in[y * w + x];
    mirrored[y * w + x] = in[x * h + y];
  })",
                   options + " -DT=" + type),
         {{side, height}}, cl.buffer(input), turned, mirrored, static_cast<cl_int>(side),
         static_cast<cl_int>(height));
  std::vector<Element> expectedTurned(input.size());
  std::vector<Element> expectedMirrored(input.size());
  for (size_t at = 0; at < input.size(); ++at) {
    const size_t x = at % side;
    const size_t y = at / side;
    expectedTurned[x * height + height - 1 - y] = input[at];
    expectedMirrored[at] = input[x * height + y];
  }
  CHECK(cl.read(turned) == expectedTurned);
  CHECK(cl.read(mirrored) == expectedMirrored);
}

}  // namespace

TEST_CASE("A transposition moves every element, forwards and backwards") {
  const std::string options = eachTier();
  checkTurn<cl_uchar>("uchar", 150, options);
  checkTurn<cl_uint>("uint", 150, options);
  checkTurn<cl_ulong>("ulong", 40, options);
}

TEST_CASE("Lanes that read near each other get their own elements") {
  const Fixture cl;
  constexpr cl_uint count = 3000;
  const Words input = noise(count);
  // Repeating, consecutive, falling and leaping in turn.
  const Words places = table(count, [](cl_uint id) {
    const std::array<cl_uint, 4> choices{id * 2 / 3, id, count - 2 - id / 2, id * 7};
    return choices.at(id / 100 % 4) % (count - 1);
  });
  const auto out = cl.zeros<cl_uint>(count);
  cl.run(
      cl.kernel(
          R"(kernel void k(global uint* out, global const uint* in, global const ushort* halves, global const int* places) {
    int at = places[get_global_id(0)];
    out[get_global_id(0)] = in[at] + 3 * in[at + 1] + halves[2 * at];
  })",
          eachTier()),
      {{count}}, out, cl.buffer(input), cl.buffer(input), cl.buffer(places));
  CHECK(cl.read(out) == table(count, [&](cl_uint id) {
          return input[places[id]] + 3 * input[places[id] + 1] + (input[places[id]] & 0xffff);
        }));
}

TEST_CASE("No vector reads past the end of the host's memory") {
  const Fixture cl;
  const FencedBytes fenced(GENERATE(100, 256));
  const auto count = static_cast<cl_uint>(fenced.bytes.size());
  const auto out = cl.zeros<cl_uint>(1024);
  cl.run(cl.kernel(R"(kernel void k(global uint* out, global const uchar* in, uint count) {
    uint id = get_global_id(0);
    out[id] = in[(uchar)(id * 7 % count)] + 256 * in[min(id / 3, count - 1)];
    if (id < count) out[id] += in[id] << 16;
  })",
                   eachTier()),
         {{1024}}, out, fenced.buffer(cl), count);
  CHECK(cl.read(out) == table(1024, [&](cl_uint id) {
          return fenced.bytes[id * 7 % count] + 256 * fenced.bytes[std::min(id / 3, count - 1)] +
                 (id < count ? fenced.bytes[id] << 16 : 0);
        }));
}

TEST_CASE("Small tables give the right entries") {
  const Fixture cl;
  const Words entries = noise(64);
  const auto out = cl.zeros<cl_uint>(500);
  cl.run(cl.kernel(R"(constant short odd[5] = {-3, 500, 7, -900, 11};
  kernel void k(global uint* out, constant uint* words, constant ushort* halves) {
    uint key = (uint)get_global_id(0) * 2654435761u >> 7;
    out[get_global_id(0)] = words[key & 63] + halves[key >> 6 & 127] + odd[key % 5];
  })",
                   eachTier()),
         {{500}}, out, cl.buffer(entries), cl.buffer(entries));
  CHECK(cl.read(out) == table(500, [&, keys = noise(500)](cl_uint id) {
          const cl_uint key = keys[id];
          const cl_uint half = key >> 6 & 127;
          return entries[key & 63] + (entries[half / 2] >> half % 2 * 16 & 0xffff) +
                 std::array{-3, 500, 7, -900, 11}.at(key % 5);
        }));
}

TEST_CASE("A conditional store of bytes leaves their neighbours alone") {
  const Fixture cl;
  const Words words = noise(777);
  std::vector<cl_uchar> bytes(words.begin(), words.end());
  const auto io = cl.buffer(bytes);
  cl.run(
      cl.kernel("kernel void k(global uchar* io) { if (io[get_global_id(0)] & 4) io[get_global_id(0)] = 1; }",
                eachTier()),
      {{bytes.size()}}, io);
  std::ranges::replace_if(bytes, [](cl_uchar byte) { return (byte & 4) != 0; }, 1);
  CHECK(cl.read(io) == bytes);
}

TEST_CASE("A pointer that steps across barriers stays each work-item's own") {
  const Fixture cl;
  const Words input = noise(size_t{64} * 5);
  const auto out = cl.zeros<cl_uint>(64);
  cl.run(cl.kernel(R"(kernel void k(global uint* out, global const uint* in, int rounds) {
    local uint ring[64];
    int me = get_local_id(0) + 16 * get_local_id(1);
    uint sum = 0;
    for (in += me; rounds-- > 0; in += 64) {
      ring[me] = *in;
      barrier(CLK_LOCAL_MEM_FENCE);
      sum += ring[63 - me] ^ *in;
      barrier(CLK_LOCAL_MEM_FENCE);
    }
    out[me] = sum;
  })",
                   eachTier()),
         {{16, 4}, {16, 4}}, out, cl.buffer(input), cl_int{5});
  CHECK(cl.read(out) == table(64, [&](cl_uint me) {
          cl_uint sum = 0;
          for (size_t start = 0; start < input.size(); start += 64)
            sum += input[start + 63 - me] ^ input[start + me];
          return sum;
        }));
}

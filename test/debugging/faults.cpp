// Faulty kernels, and correct ones that resemble them.

#include <algorithm>
#include <numeric>
#include <sstream>

#include "debugging/fixture.hpp"

using namespace test;

namespace {

/// Four groups of 16 run `body`. `in` is read-only and holds 0 to 63, `out` is a sub-buffer of 64, and
/// `shared` has 16 elements. A line that ends in a comment is reported once, in a message that holds the
/// comment's text, and no other line is.
struct Case {
  const char* name;
  const char* body;
};

constexpr auto prologue =
    "typedef struct { int key; int cells[3]; int tail; } Row; constant int table[4] = {1, 2, 3, 4};"
    "__attribute__((noinline)) void put(global int* p, int i, int x) { p[i] = x; }"
    "kernel void k(global int* in, global int* out, local int* shared, int n) {"
    "  const int i = get_global_id(0), l = get_local_id(0);";

constexpr auto faulty = std::to_array<Case>({
    {"read past the end",
     "out[i] = in[i + 1]; // kernel 'k', work-item (63, 0, 0): read of 4 bytes at offset 256 is outside "
     "argument 'in' (256 bytes)"},
    {"read before the start",
     "out[i] = in[i - 1]; // (0, 0, 0): read of 4 bytes at offset -4 is outside argument 'in'"},
    {"write past a sub-buffer",
     "out[i + 8] = 1; // write of 4 bytes at offset 256 is outside argument 'out' (256 bytes)"},
    {"write before a sub-buffer", "out[i - 8] = 1; // at offset -32 is outside argument 'out'"},
    {"unsigned index wraps", "out[i] = in[(uint)i - 1]; // at offset 17179869180 is outside"},
    {"far away", "out[(long)n << 40] = i; // at offset 281474976710656 is outside"},
    {"loaded index", "out[in[i] * in[i]] = 1; // is outside argument 'out'"},
    {"loop bound",
     "int sum = 0;\nfor (int j = 0; j <= n; ++j)\n sum += in[j] * i; // offset 256\nout[i] = sum;"},
    {"walking pointer",
     "global int* p = out + i;\nfor (int j = 0; j < n; j += 32, p += 32)\n *p = 1; // outside argument "
     "'out'"},
    {"chosen pointer",
     "global int* p = i % 2 ? in : out;\nint x = p[i == 7 ? n : i]; // outside argument 'in'\nout[i] = x;"},
    {"pointer in a struct",
     "struct { global int* p; int n; } view = {in, n};\nout[i] = view.p[i + view.n]; // outside argument "
     "'in'"},
    {"pointer in an array",
     "global int* both[2] = {in, in + 1};\nout[i] = both[in[i] % 2][i]; // outside argument 'in'"},
    {"pointer through an integer", "*(global int*)((size_t)out + 4 * i + 4) = 1; // outside argument 'out'"},
    {"null pointer",
     "global int* p = i == 5 ? 0 : in;\nout[i] = p[i]; // offset 20 is outside the null pointer"},
    {"in a function", "put(out, i * 2, 1);\n#line 1\n// outside argument 'out'"},
    {"vector across the end", "out[i] = vload4(0, in + i).w; // read of 16 bytes at offset 244"},
    {"vector store", "if (i == 0) vstore8(1, 0, out + 60); // write of 32 bytes at offset 240"},
    {"struct copy", "((global Row*)out)[i] = ((global Row*)in)[0]; // is outside argument 'out'"},
    {"atomic", "atomic_inc(out + i + 1); // atomic write of 4 bytes at offset 256"},
    {"exchange loop", "while (atomic_cmpxchg(out + n, 0, 1) != 0) {} // atomic write"},
    {"result of a built-in", "out[i] = frexp((float)i, out + n); // outside argument 'out'"},
    {"asynchronous copy",
     "event_t e = async_work_group_copy(shared, in, n / 2, 0); // write of 128 bytes at offset 0 is outside "
     "argument 'shared' (64 bytes)\nwait_group_events(1, &e);\nout[i] = shared[l];"},
    {"read-only buffer",
     "in[i] = 1; // write of 4 bytes at offset 0 of argument 'in' (256 bytes), which is read-only"},
    {"atomic on a read-only buffer", "atomic_add(in, 1); // read-only"},
    {"local argument",
     "shared[l + 1] = i; // offset 64 is outside argument 'shared' (64 "
     "bytes)\nbarrier(CLK_LOCAL_MEM_FENCE);\nout[i] = shared[1];"},
    {"local array",
     "local int a[16], b[16];\nb[l] = 0;\na[i] = 1; // outside local 'a' (64 "
     "bytes)\nbarrier(CLK_LOCAL_MEM_FENCE);\nout[i] = a[0] + b[0];"},
    {"row of a local array",
     "local int t[4][4];\nt[l / 4][l % 4] = i;\nbarrier(CLK_LOCAL_MEM_FENCE);\nout[i] = t[0][l]; // has "
     "index 4 in an inner array of 4"},
    {"array in a struct",
     "out[i] = ((global Row*)in)[1].cells[l % 4]; // has index 3 in an inner array of 3"},
    {"private array",
     "int a[4] = {i, n, l, 1};\na[in[l]] = 2; // offset 16 is outside private 'a' (16 bytes)\nout[i] = a[l % "
     "4];"},
    {"private array in a loop",
     "int a[4];\nfor (int j = 0; j <= 4; ++j)\n a[j] = in[j]; // outside private 'a'\nout[i] = a[l % 4];"},
    {"private array at a constant",
     "int a[2] = {i, n}, j = 2;\nout[i] = a[j]; // offset 8 is outside private 'a' (8 bytes)"},
    {"constant array", "out[i] = table[l]; // outside constant 'table' (16 bytes)"},
    {"two lines", "int x = in[i + n]; // read\nout[i + n] = x; // write"},
    {"barrier in a branch",
     "if (l < 5)\n barrier(CLK_LOCAL_MEM_FENCE); // only 5 of the 16 work-items of its group reach this "
     "barrier\nout[i] = 1;"},
    {"return before a barrier",
     "if (i >= n - 3) return;\nbarrier(CLK_GLOBAL_MEM_FENCE); // (48, 0, 0): only 13 of the 16\nout[i] = 1;"},
    {"barrier in an uneven loop",
     "for (int j = 0; j <= in[l] / 15; ++j) {\n out[i] += j;\n barrier(CLK_GLOBAL_MEM_FENCE); // only 1 of "
     "the 16\n}"},
    {"read after write",
     "shared[l] = i;\nout[i] = shared[max(l - 1, 0)]; // of argument 'shared' races with the write by "
     "work-item"},
    {"write after read",
     "shared[l] = i;\nbarrier(CLK_LOCAL_MEM_FENCE);\nint x = shared[0];\nif (l == 15) shared[0] = x + 1; // "
     "races with the read by work-item\nbarrier(CLK_LOCAL_MEM_FENCE);\nout[i] = shared[0];"},
    {"two writes",
     "local int last;\nlast = i; // of local 'last' races with the "
     "write\nbarrier(CLK_LOCAL_MEM_FENCE);\nout[i] = last;"},
    {"wrong fence",
     "shared[l] = i;\nbarrier(CLK_GLOBAL_MEM_FENCE);\nout[i] = shared[l ^ 1]; // races with the write"},
    {"atomic and plain",
     "if (l == 0) shared[0] = 0;\natomic_inc(shared); // atomic write at offset 0 of argument 'shared' races "
     "with the write\nbarrier(CLK_LOCAL_MEM_FENCE);\nout[i] = shared[0];"},
    {"bytes of a word",
     "shared[l] = i;\nbarrier(CLK_LOCAL_MEM_FENCE);\nif (l == 0) ((local char*)shared)[7] = 1;\nout[i] = "
     "shared[l]; // read at offset 7"},
    {"copy not waited for",
     "event_t e = async_work_group_copy(shared, in, 16, 0);\nout[i] = shared[l]; // races with the "
     "write\nwait_group_events(1, &e);"},
});

constexpr auto correct = std::to_array<Case>({
    {"guarded edges", "out[i] = (i > 0 ? in[i - 1] : 0) + (i + 1 < n ? in[i + 1] : 0);"},
    {"pointer outside and back",
     "global int* p = in - 100;\nglobal int* end = in + n;\nout[i] = p[100 + i] + end[-1 - i];"},
    {"flattened rows",
     "local int t[4][4];\nlocal int* p = &t[0][0];\np[l] = i;\nbarrier(CLK_LOCAL_MEM_FENCE);\nlocal int* end "
     "= &t[3][4];\nout[i] = end[-1 - l];"},
    {"swapped local arrays",
     "local int a[16], b[16];\nlocal int* both[2] = {a, b};\na[l] = i;\nfor (int j = 0; j < n / 16; ++j) {\n "
     "barrier(CLK_LOCAL_MEM_FENCE);\n both[1 - j % 2][l] = both[j % 2][15 - l];\n}\nout[i] = a[l];"},
    {"empty copy",
     "event_t e = async_work_group_copy(shared + n, in + 2 * n, n - 64, 0);\nwait_group_events(1, &e);"},
    {"barrier that whole groups skip",
     "if (in[i] >= 32) return;\nfor (int j = 0; j < in[i] / 16 + 3; ++j) "
     "barrier(CLK_GLOBAL_MEM_FENCE);\nout[i] = 1;"},
    {"reduction",
     "shared[l] = in[i];\nfor (int s = 8; s > 0; s /= 2) {\n barrier(CLK_LOCAL_MEM_FENCE);\n if (l < s) "
     "shared[l] += shared[l + s];\n}\nif (l == 0) out[i] = shared[0];"},
    {"flag and counter",
     "if (l < 2) shared[l] = 0;\nbarrier(CLK_LOCAL_MEM_FENCE);\nif (in[i] % 3) shared[0] = "
     "1;\natomic_inc(shared + 1);\nbarrier(CLK_LOCAL_MEM_FENCE);\nout[i] = shared[0] + shared[1];"},
    {"neighbouring bytes",
     "((local char*)shared)[l] = i;\nbarrier(CLK_LOCAL_MEM_FENCE);\nout[i] = shared[l / 4];"},
});

struct CaseFixture : ListeningFixture {
  static constexpr size_t count = 64;
  static constexpr size_t margin = 1024;

  /// The launch's status, and `out`. The memory around it and `in` must not change.
  std::pair<cl_int, std::vector<int>> launch(const Case& tried, const std::string& options) const {
    std::vector<int> numbers(count);
    std::iota(numbers.begin(), numbers.end(), 0);
    const Buffer<int> in{create(clCreateBuffer, context, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR,
                                sizeof(int) * count, numbers.data()),
                         count};
    const auto whole = zeros<int>(count + 2 * margin);
    const cl_buffer_region region{sizeof(int) * margin, sizeof(int) * count};
    const Buffer<int> out{create(clCreateSubBuffer, whole, 0, CL_BUFFER_CREATE_TYPE_REGION, &region), count};
    const Kernel built = kernel(prologue + std::string(tried.body) + "\n}", options);
    const cl_int status = outcome(built, {{count}, {16}}, in, out, Local{16 * sizeof(int)}, int{count});

    std::vector<int> around = read(whole);
    around.erase(around.begin() + margin, around.end() - margin);
    CHECK(around == std::vector<int>(2 * margin));
    CHECK(read(in) == numbers);
    return {status, read(out)};
  }
};

/// The place and the text of each message that a body's comments ask for.
std::vector<std::pair<std::string, std::string>> expectations(const char* body) {
  std::vector<std::pair<std::string, std::string>> expected;
  std::istringstream lines(body);
  int number = 0;
  for (std::string line; std::getline(lines, line);) {
    number = line == "#line 1" ? 0 : number + 1;
    if (const size_t comment = line.find("// "); comment != std::string::npos)
      expected.emplace_back("program.cl:" + std::to_string(number) + ": ", line.substr(comment + 3));
  }
  return expected;
}

std::string anyTier() {
  return GENERATE(as<std::string>{}, "", "-poclstatic-verify -poclstatic-tier=tuned",
                  "-poclstatic-verify -g");
}

}  // namespace

TEST_CASE_METHOD(CaseFixture, "each fault is reported at its line, and does no harm", "[cpu]") {
  // With one worker the first fault is that of the lowest work-item.
  const std::array<cl_device_partition_property, 4> single{CL_DEVICE_PARTITION_BY_COUNTS, 1, 0, 0};
  Handle<cl_device_id> core;
  if (clCreateSubDevices(device, single.data(), 1, core.out(), nullptr) == CL_SUCCESS) listenTo(core);
  const Setting checks("POCLSTATIC_CHECK", "all");
  const std::string options = anyTier();
  for (const Case& tried : faulty) {
    CAPTURE(tried.name, options);
    CHECK(launch(tried, options).first == CL_OUT_OF_RESOURCES);
    const std::vector<std::string> messages = takeMessages();
    CAPTURE(messages);
    const auto expected = expectations(tried.body);
    CHECK(messages.size() == expected.size());
    for (const auto& expectation : expected) {
      CHECK(std::ranges::count_if(messages, [&](const std::string& message) {
              return message.starts_with(expectation.first) &&
                     message.find(expectation.second) != std::string::npos;
            }) == 1);
    }
  }
}

TEST_CASE_METHOD(CaseFixture, "correct kernels are not reported, and give the same results", "[cpu]") {
  const std::string options = anyTier();
  for (const Case& tried : correct) {
    CAPTURE(tried.name, options);
    const auto unchecked = launch(tried, "");
    const Setting checks("POCLSTATIC_CHECK", "all");
    CHECK(launch(tried, options) == unchecked);
    const std::vector<std::string> messages = takeMessages();
    CAPTURE(messages);
    CHECK(messages.empty());
  }
}

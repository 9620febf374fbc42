#include <numeric>

#include "rows/common.hpp"

namespace bench {
namespace {

constexpr int group = 256;
constexpr int slots = 64;

/// Each work-item applies the statement to `slot`, one of 64 that its group owns, with its `value`.
template <typename T>
Row atomicRow(const std::string& name, const std::string& type, bool local, const std::string& statement,
              T (*reference)(T, T), const char* extension = nullptr) {
  return {"atomics", (local ? "local_" : "global_") + name, [=](Job& job) {
            if (extension) need(job.hasExtension(extension), extension);
            const std::string body = local ? R"(
                local T own[64];
                if (lid < 64) own[lid] = 0;
                barrier(CLK_LOCAL_MEM_FENCE);
                { local T* slot = own + (int)value % 64; APPLY; }
                barrier(CLK_LOCAL_MEM_FENCE);
                if (lid < 64) out[lid] = own[lid];)"
                                           : "global T* slot = out + (int)value % 64; APPLY;";
            job.useSource("#define APPLY " + statement + "\ntypedef " + type + R"( T;
                kernel void apply(global const T* in, global T* out) {
                  int lid = get_local_id(0);
                  T value = in[get_global_id(0)];
                  out += 64 * get_group_id(0);)" +
                              body + "}",
                          "-cl-std=CL3.0");
            const int n = job.scaled(1 << 19, 1, group);
            const auto in = tabulate<T>(n, [&](int) { return job.random.next<int>(0, 10'000); });
            const std::vector<T> zeros(n / group * slots);
            std::vector<T> out = zeros;
            for (int i = 0; i < n; ++i) {
              T& slot = out[i / group * slots + static_cast<int>(in[i]) % slots];
              slot = reference(slot, in[i]);
            }
            job.addLaunch(job.bind("apply", job.input(in), job.updated(zeros, out)), grid({n}, {group}));
          }};
}

template <typename T>
T add(T a, T b) {
  return a + b;
}

/// Gives the result of the work-item at this place in a group or sub-group of these values.
using Collective = int (*)(const int* values, int size, int place);

Row collectiveRow(const std::string& function, const std::string& arguments, Collective reference,
                  const char* extension = nullptr) {
  return {"collectives", function, [=](Job& job) {
            const bool whole = function.starts_with("work_group");
            need(job.deviceValue(whole ? CL_DEVICE_WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT
                                       : CL_DEVICE_MAX_NUM_SUB_GROUPS) != 0,
                 function);
            if (extension) need(job.hasExtension(extension), extension);
            job.useSource(R"(kernel void apply(global const int* in, global int* out) {
                  int x = in[get_global_id(0)];
                  out[get_global_id(0)] = )" +
                              function + arguments + ";}",
                          "-cl-std=CL3.0");
            const int n = job.scaled(1 << 19, 1, group);
            const Ints in = job.random.values<int>(n, -1000, 1000);
            cl_mem out = job.scratch(n * sizeof(int));
            cl_kernel kernel = job.bind("apply", job.input(in), out);
            size_t size = group;
            if (!whole) {
              const size_t local = group;
              size = test::info<size_t>(clGetKernelSubGroupInfo, kernel, job.device,
                                        CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE, sizeof local, &local);
            }
            const int span = static_cast<int>(size);
            job.expect(out,
                       tabulate<int>(n, [&](int i) { return reference(&in[i - i % span], span, i % span); }));
            job.addLaunch(kernel, grid({n}, {group}));
          }};
}

int total(const int* values, int size, int /*place*/) { return std::reduce(values, values + size); }
int largest(const int* values, int size, int /*place*/) { return *std::max_element(values, values + size); }
int prefix(const int* values, int /*size*/, int place) { return std::reduce(values, values + place + 1); }
int first(const int* values, int /*size*/, int /*place*/) { return values[0]; }

}  // namespace

Rows atomicBuiltinRows() {
  Rows rows;
  for (const bool local : {false, true}) {
    rows.insert(
        rows.end(),
        {
            atomicRow<int>("add", "int", local, "atomic_add(slot, value)", add),
            atomicRow<int>("max", "int", local, "atomic_max(slot, value)",
                           [](int a, int b) { return std::max(a, b); }),
            atomicRow<int>("cmpxchg", "int", local,
                           "for (int seen = 0, now; (now = atomic_cmpxchg(slot, seen, seen + value)) != "
                           "seen;) seen = now",
                           add),
            atomicRow<int64_t>("add_long", "long", local, "atom_add(slot, value)", add,
                               "cl_khr_int64_base_atomics"),
            atomicRow<float>("add_float", "float", local,
                             std::string("atomic_fetch_add_explicit((") + (local ? "local" : "global") +
                                 " atomic_float*)slot, value, memory_order_relaxed, memory_scope_device)",
                             add, "cl_ext_float_atomics"),
        });
  }
  return rows;
}

Rows collectiveRows() {
  Rows rows;
  for (const std::string scope : {"work_group", "sub_group"}) {
    rows.insert(rows.end(), {
                                collectiveRow(scope + "_reduce_add", "(x)", total),
                                collectiveRow(scope + "_reduce_max", "(x)", largest),
                                collectiveRow(scope + "_scan_inclusive_add", "(x)", prefix),
                                collectiveRow(scope + "_broadcast", "(x, 0)", first),
                            });
  }
  rows.push_back(collectiveRow(
      "sub_group_shuffle_xor", "(x, 1)", [](const int* values, int, int place) { return values[place ^ 1]; },
      "cl_khr_subgroup_shuffle"));
  return rows;
}

}  // namespace bench

#include <CL/cl_half.h>

#include "rows/common.hpp"

namespace bench {
namespace {

/// Inputs repeat after this many, which is too long for a branch predictor and keeps the reference cheap.
constexpr int period = 1 << 16;

int elements(const Job& job) { return job.scaled(1 << 19, 1, period); }

template <typename T>
std::vector<T> repeated(const std::vector<T>& values, int count) {
  return tabulate<T>(count, [&](int i) { return values[i % period]; });
}

/// Times an expression of x and y, over arrays that fit in the last cache. Returns the results' buffer.
template <typename In, typename Out>
cl_mem launchExpression(Job& job, const std::string& inType, const std::string& outType,
                        const std::string& expression, const std::vector<In>& x, const std::vector<In>& y) {
  std::string source;
  for (const auto& [type, extension] : {std::pair{"half", "cl_khr_fp16"}, {"double", "cl_khr_fp64"}}) {
    if (inType != type && outType != type) continue;
    need(job.hasExtension(extension), extension);
    source.append("#pragma OPENCL EXTENSION ").append(extension).append(" : enable\n");
  }
  job.useSource(source + "typedef " + inType + " In; typedef " + outType + R"( Out;
      kernel void apply(global const In* xs, global const In* ys, global Out* out) {
        In x = xs[get_global_id(0)], y = ys[get_global_id(0)];
        out[get_global_id(0)] = )" +
                expression + ";}");
  const int n = elements(job);
  cl_mem out = job.scratch(n * sizeof(Out));
  job.addLaunch(job.bind("apply", job.input(repeated(x, n)), job.input(repeated(y, n)), out),
                grid({n}, {256}));
  return out;
}

template <typename In, typename Out, typename Reference>
void prepareExpression(Job& job, const std::string& inType, const std::string& outType,
                       const std::string& expression, double low, double high, Reference reference,
                       Tolerance tolerance = {0}) {
  const std::vector<In> x = job.random.values<In>(period, low, high);
  const std::vector<In> y = job.random.values<In>(period, low, high);
  cl_mem out = launchExpression<In, Out>(job, inType, outType, expression, x, y);
  const auto expected = tabulate<Out>(period, [&](int i) { return reference(x[i], y[i]); });
  job.expect(out, repeated(expected, elements(job)), tolerance);
}

struct Function {
  const char* name;
  const char* arguments;
  double low;
  double high;
  double (*reference)(double, double);
};

#define UNARY(name, low, high) {#name, "(x)", low, high, [](double x, double) { return std::name(x); }}
#define BINARY(name, low, high) \
  {#name, "(x, y)", low, high, [](double x, double y) { return std::name(x, y); }}

constexpr Function functions[] = {
    UNARY(sin, -50, 50),     UNARY(cos, -50, 50),
    UNARY(tan, -1.5, 1.5),   UNARY(asin, -1, 1),
    UNARY(atan, -20, 20),    BINARY(atan2, -9, 9),
    UNARY(sinh, -8, 8),      UNARY(tanh, -5, 5),
    UNARY(asinh, -50, 50),   UNARY(exp, -9, 9),
    UNARY(exp2, -12, 12),    UNARY(expm1, -4, 4),
    UNARY(log, 0.01, 900),   UNARY(log2, 0.01, 900),
    UNARY(log1p, -0.9, 90),  BINARY(pow, 0.1, 5),
    UNARY(sqrt, 0, 900),     UNARY(cbrt, -900, 900),
    BINARY(hypot, -90, 90),  UNARY(erf, -3, 3),
    UNARY(lgamma, 0.1, 30),  BINARY(fmod, 0.5, 90),
    UNARY(round, -900, 900), {"rsqrt", "(x)", 0.01, 900, [](double x, double) { return 1 / std::sqrt(x); }},
};

void prepareHalf(Job& job, const Function& function) {
  const auto randomHalf = [&](int) {
    return cl_half_from_double(job.random.next<double>(function.low, function.high), CL_HALF_RTE);
  };
  const auto x = tabulate<cl_half>(period, randomHalf);
  const auto y = tabulate<cl_half>(period, randomHalf);
  cl_mem out = launchExpression<cl_half, cl_half>(job, "half", "half",
                                                  std::string(function.name) + function.arguments, x, y);
  const Floats expected = tabulate<float>(
      period, [&](int i) { return function.reference(cl_half_to_float(x[i]), cl_half_to_float(y[i])); });
  job.checks.emplace_back([&job, out, expected] {
    const int n = elements(job);
    const auto actual = job.contents<cl_half>(out, n);
    compare(tabulate<float>(n, [&](int i) { return cl_half_to_float(actual[i]); }).data(),
            repeated(expected, n), {6e-3});
  });
}

template <typename T>
Row mathRow(const char* group, const char* type, const std::string& prefix, const Function& function,
            double error) {
  return {group, prefix + function.name + "_" + type, [=](Job& job) {
            prepareExpression<T, T>(job, type, type, prefix + function.name + function.arguments,
                                    function.low, function.high, function.reference, {error});
          }};
}

template <typename In, typename Out, typename Reference>
Row conversionRow(const std::string& from, const std::string& to, const std::string& mode, double low,
                  double high, Reference reference) {
  return {"conversion", from + "_to_" + to + mode, [=](Job& job) {
            prepareExpression<In, Out>(job, from, to, "convert_" + to + mode + "(x)", low, high,
                                       [=](In x, In) { return reference(x); });
          }};
}

/// The nearest float on one side.
float rounded(double exact, float towards) {
  const auto nearest = static_cast<float>(exact);
  return nearest != exact && (nearest < exact) == (nearest < towards) ? std::nextafter(nearest, towards)
                                                                      : nearest;
}

}  // namespace

Rows mathRows() {
  Rows rows;
  for (const Function& function : functions) {
    rows.push_back(
        {"math half", std::string(function.name) + "_half", [&](Job& job) { prepareHalf(job, function); }});
  }
  for (const Function& function : functions)
    rows.push_back(mathRow<float>("math float", "float", "", function, 4e-6));
  for (const Function& function : functions)
    rows.push_back(mathRow<double>("math double", "double", "", function, 1e-14));
  for (const std::string_view name : {"sin", "exp", "log", "rsqrt"}) {
    const Function& function = *std::ranges::find(functions, name, &Function::name);
    rows.push_back(mathRow<float>("math native", "float", "native_", function, 1e-3));
  }
  return rows;
}

Rows conversionRows() {
  return {
      conversionRow<float, int32_t>("float", "int", "", -1e9, 1e9, [](float x) { return x; }),
      conversionRow<float, int32_t>(
          "float", "int", "_sat_rte", -3e9, 3e9,
          [](float x) { return std::clamp<double>(std::nearbyint(x), INT32_MIN, INT32_MAX); }),
      conversionRow<float, uint8_t>("float", "uchar", "_sat", -50, 300,
                                    [](float x) { return std::clamp(x, 0.0F, 255.0F); }),
      conversionRow<float, int16_t>("float", "short", "_rtn", -3e4, 3e4,
                                    [](float x) { return std::floor(x); }),
      conversionRow<double, int64_t>("double", "long", "_rtp", -1e12, 1e12,
                                     [](double x) { return std::ceil(x); }),
      conversionRow<int32_t, int8_t>("int", "char", "_sat", -300, 300,
                                     [](int x) { return std::clamp(x, -128, 127); }),
      conversionRow<int32_t, float>("int", "float", "_rtz", -2e9, 2e9, [](int x) { return rounded(x, 0); }),
      conversionRow<uint64_t, float>("ulong", "float", "", 0, 1e15, [](uint64_t x) { return x; }),
      conversionRow<double, float>("double", "float", "_rtp", -1e6, 1e6,
                                   [](double x) { return rounded(x, INFINITY); }),
      {"conversion", "vstore_half",
       [](Job& job) {
         prepareExpression<float, cl_half>(job, "float", "ushort",
                                           "({ ushort h; vstore_half(x, 0, (half*)&h); h; })", -1e3, 1e3,
                                           [](float x, float) { return cl_half_from_float(x, CL_HALF_RTE); });
       }},
      {"conversion", "vload_half",
       [](Job& job) {
         prepareExpression<cl_half, float>(job, "ushort", "float",
                                           "vload_half(get_global_id(0), (global const half*)xs)", 0, 0x7c00,
                                           [](cl_half x, cl_half) { return cl_half_to_float(x); });
       }},
  };
}

}  // namespace bench

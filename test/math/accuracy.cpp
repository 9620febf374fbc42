#include "accuracy.hpp"

#include <algorithm>
#include <climits>
#include <cmath>
#include <numbers>
#include <random>

namespace test::math {
namespace {

constexpr int sampleCount = 2000;
constexpr mpfr_prec_t measuringPrecision = 96;
// Holds any product and sum of doubles.
constexpr mpfr_prec_t exactPrecision = 4300;

std::vector<double> specialValues(const Format& format) {
  const double smallest = std::ldexp(1, format.lastPlace(0));
  const double epsilon = std::ldexp(1, format.lastPlace(1));
  const double minNormal = smallest / epsilon;
  // The float and the double that lie closest to a multiple of pi/2.
  const double hardAngle = format.precision > 24 ? 0x1.6ac5b262ca1ffp+849 : 0x1.f37c8ap+95;
  std::vector<double> values;
  for (const double value :
       {0.0, smallest, minNormal - smallest, minNormal, 0.5 - epsilon / 4, 0.5, 1 - epsilon / 2, 1.0,
        1 + epsilon, 1.5, 2.0, 3.0, 1 / epsilon + 1, hardAngle, format.largest(), infinity, notANumber}) {
    values.push_back(format.round(value));
    values.push_back(-values.back());
  }
  return values;
}

class Sampler {
 public:
  explicit Sampler(const Format& format) : format_(format) {}

  Input next() {
    Input input{real(), real(), real(), std::trunc(std::ldexp(between(-1, 1), below(32)))};
    // A power is hardest where it nearly overflows or underflows, and a fused sum where it cancels.
    if (below(4) == 0)
      input.y = format_.round(between(-1.2, 1.1) * format_.maxExponent / std::log2(std::abs(input.x)));
    if (below(4) == 0 && std::abs(input.y) < INT_MAX) input.n = std::trunc(input.y);
    if (below(8) == 0) input.z = format_.round(-input.x * input.y);
    return input;
  }

 private:
  int below(int limit) { return static_cast<int>(random_() % limit); }
  double between(double low, double high) {
    return low + (high - low) * std::ldexp(static_cast<double>(random_() >> 11), -53);
  }

  double magnitude() {
    const int range = format_.maxExponent;
    switch (below(8)) {
      case 0: return std::ldexp(between(1, 2), below(2 * range + format_.precision) + format_.lastPlace(0));
      case 1: return std::ldexp(between(1, 2), below(24) - 12);
      case 2: return 1 + std::ldexp(between(-0.5, 0.5), -below(format_.precision));
      case 3: return between(0, 1.2 * range);
      case 4: return std::ceil(std::ldexp(between(0, 1), below(format_.precision))) * std::numbers::pi / 4;
      case 5: return between(0, 30);
      // Where exp, sinh and cosh overflow.
      case 6: return below(4) == 0 ? between(range, range + 2.5) * std::numbers::ln2 : between(0, 6);
      default: return between(0, 1);
    }
  }
  double real() { return format_.round(magnitude()) * (below(2) == 0 ? 1 : -1); }

  Format format_;
  std::mt19937_64 random_{1};
};

double errorInUlps(double result, const Precise& reference, const Case& tested, const Format& format) {
  const double rounded = format.round(reference);
  if (isSame(result, rounded)) return 0;
  const bool isPrescribed = mpfr_regular_p(reference.get()) == 0 && (rounded != 0 || tested.errorFloor == 0);
  if (tested.ulps == 0 || isPrescribed || std::isnan(result)) return infinity;
  if (tested.errorFloor == 0 && std::signbit(result) != std::signbit(rounded)) return infinity;
  // Infinity counts as the number after the largest.
  const Precise value = std::isinf(result)
                            ? call(mpfr_mul_2si, Precise(std::copysign(2, result)), format.maxExponent)
                            : Precise(result);
  const int place = format.lastPlace(std::max(std::abs(reference.toDouble()), tested.errorFloor));
  return std::abs(call(mpfr_mul_2si, value - reference, -place).toDouble());
}

}  // namespace

int Format::lastPlace(double value) const {
  return std::clamp(std::ilogb(value), 1 - maxExponent, maxExponent) + 1 - precision;
}

double Format::largest() const { return std::ldexp(2 - std::ldexp(2, -precision), maxExponent); }

double Format::round(const Precise& value) const {
  const int place = lastPlace(mpfr_get_d(value.get(), MPFR_RNDZ));
  const double rounded = std::ldexp(call(mpfr_rint, call(mpfr_mul_2si, value, -place)).toDouble(), place);
  return std::abs(rounded) > largest() ? std::copysign(infinity, rounded) : rounded;
}

Precise powr(const Input& input) {
  return std::isnan(input.y) ? notANumber : call(mpfr_powr, Precise(input.x), Precise(input.y));
}

Precise reciprocalRoot(const Input& input) { return 1 / call(mpfr_sqrt, Precise(input.x)); }

bool isSame(double a, double b) {
  return std::isnan(a) ? std::isnan(b) : a == b && std::signbit(a) == std::signbit(b);
}

std::function<bool(const Input&)> within(double limit) {
  return [=](const Input& input) {
    return std::abs(input.x) <= limit && std::abs(input.y) <= limit && std::abs(input.z) <= limit;
  };
}

std::vector<Input> inputsOf(const Format& format) {
  const std::vector<double> specials = specialValues(format);
  const double range = format.maxExponent;
  const std::vector<double> integers{
      0,       1,      -1, 2, -2, 3, -3, range, range + 1, -range, 1 - range, 2 * range, -2 * range - 8,
      INT_MAX, INT_MIN};
  std::vector<Input> inputs;
  for (const double x : specials) {
    for (size_t i = 0; i < specials.size(); ++i) {
      inputs.push_back({x, specials[i], specials[inputs.size() % 29], integers[i % integers.size()]});
    }
  }
  Sampler sampler(format);
  std::generate_n(std::back_inserter(inputs), sampleCount, [&] { return sampler.next(); });
  return inputs;
}

std::vector<double> MathFixture::evaluate(const std::string& expression, const Format& format,
                                          const std::vector<Input>& inputs,
                                          const std::string& options) const {
  std::string source = "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n";
  for (const char* width : {"", "2", "3", "4", "8", "16"}) {
    source += std::string("typedef ") + format.name + width + " T" + width + ";\n";
  }
  source += R"(
    kernel void evaluate(global const double* inputs, global double* results) {
      global const double* input = inputs + 4 * get_global_id(0);
      const T x = input[0], y = input[1], z = input[2];
      const int n = input[3];
      T real;
      int integer;
      results[get_global_id(0)] = ()" +
            expression + ");\n}";
  const auto results = zeros<double>(inputs.size());
  run(kernel(source, options), {{inputs.size()}}, buffer(inputs), results);
  return read(results);
}

void MathFixture::checkAccuracy(const Case& tested, const Format& format, const std::string& options) const {
  mpfr_set_default_prec(measuringPrecision);
  std::vector<Input> inputs = inputsOf(format);
  if (tested.domain) std::erase_if(inputs, std::not_fn(tested.domain));
  REQUIRE(inputs.size() > 100);
  const std::vector<double> results = evaluate(tested.expression, format, inputs, options);

  if (tested.ulps == 0) mpfr_set_default_prec(exactPrecision);
  std::vector<double> errors(inputs.size());
  std::ranges::transform(inputs, results, errors.begin(), [&](const Input& input, double result) {
    return errorInUlps(result, tested.reference(input), tested, format);
  });
  const size_t worst = std::ranges::max_element(errors) - errors.begin();
  const auto [x, y, z, n] = inputs[worst];
  INFO(format.name << ' ' << tested.expression << std::hexfloat << " for x = " << x << ", y = " << y
                   << ", z = " << z << ", n = " << static_cast<int>(n) << " is " << results[worst] << ", not "
                   << tested.reference(inputs[worst]).toDouble());
  CHECK(errors[worst] <= (format.precision == halfFormat.precision ? tested.halfUlps : tested.ulps));
}

void MathFixture::checkInEveryFormat(const std::vector<Case>& cases) const {
  for (const Case& tested : cases) {
    for (const Format& format : formats) checkAccuracy(tested, format);
  }
}

}  // namespace test::math

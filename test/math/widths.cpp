// Results must not depend on how many work-items or components are computed together.

#include <algorithm>

#include "accuracy.hpp"

namespace test::math {

TEST_CASE_METHOD(MathFixture, "results depend on neither the width nor the instruction set") {
  for (const char* expression :
       {"exp(x)", "log(x)", "pow(x, y)", "sin(x)", "tan(x)", "atan2(x, y)", "rsqrt(x)", "cbrt(x)",
        "fmod(x, y)", "fmax(x, y)", "floor(x) + sqrt(y)", "tgamma(x)", "normalize((T3)(x, y, z)).y"}) {
    for (const Format& format : formats) {
      const std::vector<Input> inputs = inputsOf(format);
      const std::vector<double> scalar = evaluate(expression, format, inputs, "-poclstatic-width=1");
      for (const char* options : {"-poclstatic-tier=tuned", "-poclstatic-isa=avx2", "-poclstatic-isa=sse"}) {
        CAPTURE(format.name, expression, options);
        CHECK(std::ranges::equal(evaluate(expression, format, inputs, options), scalar, isSame));
      }
    }
  }
}

TEST_CASE_METHOD(MathFixture, "a vector's component gets the same bits as a scalar") {
  const std::vector<std::pair<const char*, const char*>> table{
      {"tanh((T16)((T8)y, (T8)x)).sc", "tanh(x)"},
      {"sin((T3)(y, z, x)).z", "sin(x)"},
      {"pow((T4)(z, x, y, y), (T4)(x, y, z, z)).y", "pow(x, y)"},
      {"ldexp((T2)(y, x), n).y", "ldexp(x, n)"},
      {"fmin((T8)x, y).s7", "fmin(x, y)"},
      {"step(x, (T2)(z, y)).y", "step(x, y)"},
      {"({ int3 e; frexp((T3)(y, z, x), &e); e.z; })", "frexp(x, &integer), integer"},
      {"({ T2 c; sincos((T2)(y, x), &c); c.y; })", "sincos(x, &real), real"},
  };
  for (const auto& [vector, scalar] : table) {
    for (const Format& format : formats) {
      CAPTURE(format.name, vector);
      const std::vector<Input> inputs = inputsOf(format);
      CHECK(std::ranges::equal(evaluate(vector, format, inputs), evaluate(scalar, format, inputs), isSame));
    }
  }
}

}  // namespace test::math

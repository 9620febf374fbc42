#pragma once

#include <mpfr.h>

#include <type_traits>

namespace test::math {

/// An MPFR number of the default precision, as a value.
class Precise {
 public:
  Precise(double value = 0) { mpfr_init_set_d(value_, value, MPFR_RNDN); }
  Precise(const Precise& other) { mpfr_init_set(value_, other.value_, MPFR_RNDN); }
  Precise& operator=(const Precise&) = delete;
  ~Precise() { mpfr_clear(value_); }

  mpfr_ptr get() { return value_; }
  mpfr_srcptr get() const { return value_; }
  double toDouble() const { return mpfr_get_d(value_, MPFR_RNDN); }

 private:
  mpfr_t value_;
};

inline mpfr_srcptr operand(const Precise& number) { return number.get(); }
template <typename Plain>
  requires(!std::is_same_v<Plain, Precise>)
Plain operand(Plain plain) {
  return plain;
}

/// Calls an MPFR function, given the arguments between its result and its rounding mode.
template <typename Function, typename... Arguments>
Precise call(Function function, const Arguments&... arguments) {
  Precise result;
  function(result.get(), operand(arguments)..., MPFR_RNDN);
  return result;
}

inline Precise operator+(const Precise& a, const Precise& b) { return call(mpfr_add, a, b); }
inline Precise operator-(const Precise& a, const Precise& b) { return call(mpfr_sub, a, b); }
inline Precise operator*(const Precise& a, const Precise& b) { return call(mpfr_mul, a, b); }
inline Precise operator/(const Precise& a, const Precise& b) { return call(mpfr_div, a, b); }

}  // namespace test::math

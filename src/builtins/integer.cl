// Integer functions, extended bit operations and integer dot products.
#include "builtins/library.h"

#define BITS(T) (8 * (uint)sizeof(T))

// T is the type; S and U are its signed and unsigned forms.
#define ANY_INTEGER(T, S, U)                                                          \
  OVERLOAD T min(T x, T y) { return __builtin_elementwise_min(x, y); }                \
  OVERLOAD T max(T x, T y) { return __builtin_elementwise_max(x, y); }                \
  OVERLOAD T clamp(T x, T low, T high) { return min(max(x, low), high); }             \
  OVERLOAD U abs(T x) { return x < (T)0 ? -(U)x : (U)x; }                             \
  OVERLOAD U abs_diff(T x, T y) { return (U)max(x, y) - (U)min(x, y); }               \
  OVERLOAD T add_sat(T x, T y) { return __builtin_elementwise_add_sat(x, y); }        \
  OVERLOAD T sub_sat(T x, T y) { return __builtin_elementwise_sub_sat(x, y); }        \
  OVERLOAD T hadd(T x, T y) { return (x & y) + ((x ^ y) >> 1); }                      \
  OVERLOAD T rhadd(T x, T y) { return (x | y) - ((x ^ y) >> 1); }                     \
  OVERLOAD T mad_hi(T x, T y, T z) { return (U)mul_hi(x, y) + (U)z; }                 \
  OVERLOAD T clz(T x) { return __builtin_clzg((U)x, (int)BITS(T)); }                  \
  OVERLOAD T ctz(T x) { return __builtin_ctzg((U)x, (int)BITS(T)); }                  \
  OVERLOAD T popcount(T x) { return __builtin_popcountg((U)x); }                      \
  OVERLOAD T rotate(T x, T count) { return __builtin_elementwise_fshl(x, x, count); } \
  OVERLOAD T bit_reverse(T x) { return __builtin_elementwise_bitreverse(x); }         \
  OVERLOAD T bitfield_insert(T base, T insert, uint offset, uint count) {             \
    const U mask = LOW_BITS(U, count) << offset;                                      \
    return (base & ~mask) | ((U)insert << offset & mask);                             \
  }                                                                                   \
  OVERLOAD U bitfield_extract_unsigned(T base, uint offset, uint count) {             \
    return (U)base >> offset & LOW_BITS(U, count);                                    \
  }                                                                                   \
  OVERLOAD S bitfield_extract_signed(T base, uint offset, uint count) {               \
    const U sign = (LOW_BITS(U, count) >> 1) + 1;                                     \
    return (bitfield_extract_unsigned(base, offset, count) ^ sign) - sign;            \
  }
#define LOW_BITS(U, count) (U)(count < BITS(U) ? ((U)1 << count) - 1 : -1)

// W has twice the bits of T, and holds any product plus any value.
#define NARROW_INTEGER(T, S, U, W, lowest, highest)                                            \
  OVERLOAD T mul_hi(T x, T y) { return (W)((W)x * (W)y) >> BITS(T); }                          \
  OVERLOAD T mad_sat(T x, T y, T z) {                                                          \
    const W exact = (W)x * (W)y + (W)z;                                                        \
    return __builtin_elementwise_min(__builtin_elementwise_max(exact, (W)lowest), (W)highest); \
  }                                                                                            \
  OVERLOAD W upsample(T high, U low) { return (ulong)high << BITS(T) | low; }                  \
  ANY_INTEGER(T, S, U)

NARROW_INTEGER(char, char, uchar, short, CHAR_MIN, CHAR_MAX)
NARROW_INTEGER(uchar, char, uchar, ushort, 0, UCHAR_MAX)
NARROW_INTEGER(short, short, ushort, int, SHRT_MIN, SHRT_MAX)
NARROW_INTEGER(ushort, short, ushort, uint, 0, USHRT_MAX)
NARROW_INTEGER(int, int, uint, long, INT_MIN, INT_MAX)
NARROW_INTEGER(uint, int, uint, ulong, 0, UINT_MAX)

OVERLOAD ulong hadd(ulong x, ulong y);

// From 32-bit halves, whose products vector units have. LLVM would turn the usual way of carrying
// into one 128-bit product, which they lack.
OVERLOAD ulong mul_hi(ulong x, ulong y) {
  const ulong xLow = (uint)x, xHigh = x >> 32, yLow = (uint)y, yHigh = y >> 32;
  return xHigh * yHigh + (hadd(xHigh * yLow + (xLow * yLow >> 32), xLow * yHigh) >> 31);
}

OVERLOAD long mul_hi(long x, long y) { return mul_hi((ulong)x, (ulong)y) - (x >> 63 & y) - (y >> 63 & x); }

ANY_INTEGER(long, long, ulong)
ANY_INTEGER(ulong, long, ulong)

OVERLOAD ulong mad_sat(ulong x, ulong y, ulong z) { return add_sat(x * y, z) | -(ulong)(mul_hi(x, y) != 0); }

OVERLOAD long mad_sat(long x, long y, long z) {
  const ulong low = (ulong)x * (ulong)y + (ulong)z;
  const long high = mul_hi(x, y) + (z >> 63) + (low < (ulong)z);
  return high == (long)low >> 63 ? (long)low : LONG_MAX ^ high >> 63;
}

// Factors of more than 24 bits may give anything, and a full product is what programs expect.
OVERLOAD uint mul24(uint x, uint y) { return x * y; }
OVERLOAD int mul24(int x, int y) { return (uint)x * (uint)y; }
OVERLOAD uint mad24(uint x, uint y, uint z) { return x * y + z; }
OVERLOAD int mad24(int x, int y, int z) { return (uint)x * (uint)y + (uint)z; }

// Packed forms take their bytes with shifts, which stay in a work-item's own lane.
HELPER int signedByte(uint packed, uint index) { return (int)(packed << (24 - 8 * index)) >> 24; }
HELPER int unsignedByte(uint packed, uint index) { return packed >> 8 * index & 0xff; }

#define DOT_PRODUCT(R, X, Y, signs, xByte, yByte)                                              \
  OVERLOAD R dot(X x, Y y) { return x.s0 * y.s0 + x.s1 * y.s1 + x.s2 * y.s2 + x.s3 * y.s3; }   \
  OVERLOAD R dot_acc_sat(X x, Y y, R sum) { return add_sat(dot(x, y), sum); }                  \
  OVERLOAD R dot_4x8packed_##signs##_##R(uint x, uint y) {                                     \
    return xByte(x, 0) * yByte(y, 0) + xByte(x, 1) * yByte(y, 1) + xByte(x, 2) * yByte(y, 2) + \
           xByte(x, 3) * yByte(y, 3);                                                          \
  }                                                                                            \
  OVERLOAD R dot_acc_sat_4x8packed_##signs##_##R(uint x, uint y, R sum) {                      \
    return add_sat(dot_4x8packed_##signs##_##R(x, y), sum);                                    \
  }
DOT_PRODUCT(uint, uchar4, uchar4, uu, unsignedByte, unsignedByte)
DOT_PRODUCT(int, char4, char4, ss, signedByte, signedByte)
DOT_PRODUCT(int, uchar4, char4, us, unsignedByte, signedByte)
DOT_PRODUCT(int, char4, uchar4, su, signedByte, unsignedByte)

// Each OpenCL.std instruction must give the bits that its OpenCL C built-in gives.
#include <iterator>
#include <map>
#include <sstream>

#include "spirv/assembly.hpp"

namespace test {
namespace {

struct Family {
  /// Of the result, and then of each operand: f float, i int, u uint; in capitals, a vector of four. A p
  /// before a letter makes it a pointer.
  std::string types;
  /// INSTRUCTION, or INSTRUCTION=BUILT-IN.
  std::string names;
};

const std::vector<Family> families{
    {"F F",
     "acos acosh acospi asin asinh asinpi atan atanh atanpi cbrt ceil cos cosh cospi erfc erf exp exp2 exp10 "
     "expm1 fabs floor lgamma log log2 log10 log1p logb rint round rsqrt sin sinh sinpi sqrt tan tanh tanpi "
     "tgamma trunc degrees radians sign normalize fast_normalize"},
    {"f f",
     "half_cos half_exp half_exp2 half_exp10 half_log half_log2 half_log10 half_recip half_rsqrt half_sin "
     "half_sqrt half_tan native_cos native_exp native_exp2 native_exp10 native_log native_log2 native_log10 "
     "native_recip native_rsqrt native_sin native_sqrt native_tan"},
    {"F F F",
     "atan2 atan2pi copysign fdim fmax fmin fmod hypot maxmag minmag nextafter pow powr remainder "
     "half_divide "
     "half_powr native_divide native_powr fmax_common=max fmin_common=min step cross"},
    {"F F F F", "fma mad fclamp=clamp mix smoothstep bitselect"},
    {"f F", "length fast_length"},
    {"f F F", "distance fast_distance"},
    {"F F I", "ldexp pown rootn"},
    {"F F pF", "fract modf sincos"},
    {"F F pI", "frexp lgamma_r"},
    {"F F F pI", "remquo"},
    {"F U", "nan"},
    {"F F U", "shuffle"},
    {"I I", "s_abs=abs clz ctz popcount"},
    {"U U", "u_abs=abs"},
    {"I I I",
     "s_abs_diff=abs_diff s_add_sat=add_sat s_hadd=hadd s_rhadd=rhadd s_max=max s_min=min s_mul_hi=mul_hi "
     "s_sub_sat=sub_sat s_mul24=mul24 rotate"},
    {"U U U",
     "u_abs_diff=abs_diff u_add_sat=add_sat u_hadd=hadd u_rhadd=rhadd u_max=max u_min=min u_mul_hi=mul_hi "
     "u_sub_sat=sub_sat u_mul24=mul24"},
    {"I I I I", "s_clamp=clamp s_mad_hi=mad_hi s_mad_sat=mad_sat s_mad24=mad24 select"},
    {"U U U U", "u_clamp=clamp u_mad_hi=mad_hi u_mad_sat=mad_sat u_mad24=mad24"},
};

const std::map<char, std::string> spirvTypes{{'f', "float"}, {'F', "float4"}, {'I', "uint4"}, {'U', "uint4"}};
const std::map<char, std::string> sourceTypes{{'f', "float"}, {'F', "float4"}, {'I', "int4"}, {'U', "uint4"}};

std::string literal(char type, size_t position) {
  const std::vector<std::string> floats{"0.3,-0.7,2.5,11.25", "1.75,0.25,-4.5,3.5", "2.25,0.5,0.125,7.5"};
  const std::vector<std::string> integers{"-6,41,-3,8", "3,-2,-9,1", "7,-1,-4,5"};
  if (type == 'f') return "0.3";
  return (type == 'F' ? floats : integers)[position];
}

std::vector<std::string> wordsOf(const std::string& text) {
  std::istringstream stream(text);
  return {std::istream_iterator<std::string>(stream), {}};
}

}  // namespace

TEST_CASE_METHOD(SpirvFixture, "OpenCL.std instructions equal their built-ins") {
  for (const Family& family : families) {
    const auto types = wordsOf(family.types);
    const auto names = wordsOf(family.names);
    const std::string& result = spirvTypes.at(types[0][0]);
    std::ostringstream assembly;
    std::ostringstream source;
    std::string operands;
    std::string arguments;
    source << "kernel void k(global uint4* out) {";
    for (size_t i = 1; i < types.size(); ++i) {
      const char type = types[i].back();
      const bool isPointer = types[i].size() == 2;
      if (isPointer) assembly << "%second = OpVariable %Function." << spirvTypes.at(type) << " Function;";
      if (isPointer) source << sourceTypes.at(type) << " second;";
      operands += isPointer ? " %second" : " #" + spirvTypes.at(type) + ":" + literal(type, i - 1);
      arguments += i == 1 ? "" : ",";
      arguments += isPointer ? "&second" : "(" + sourceTypes.at(type) + ")(" + literal(type, i - 1) + ")";
    }
    for (size_t i = 0; i < names.size(); ++i) {
      const size_t equals = names[i].find('=');
      assembly << "%r" << i << " = OpExtInst %" << result << " %std " << names[i].substr(0, equals)
               << operands << "; %word" << i
               << " = OpPtrAccessChain %CrossWorkgroup.uint %out #uint:" << 4 * i << "; %at" << i
               << " = OpBitcast %CrossWorkgroup." << result << " %word" << i << "; OpStore %at" << i << " %r"
               << i << ";";
      const std::string& type = sourceTypes.at(types[0][0]);
      source << "*(global " << type << "*)(out + " << i << ") = as_" << type << "("
             << names[i].substr(equals + 1) << "(" << arguments << "));";
    }
    const auto out = zeros<uint32_t>(4 * names.size());
    run(kernel(source.str() + "}", "-cl-std=CL3.0"), {{1}}, out);
    const Words expected = read(out);
    const Words actual = results(assembly.str(), expected.size(), {{1}});
    for (size_t i = 0; i < expected.size(); ++i) {
      CAPTURE(names[i / 4]);
      CHECK(actual[i] == expected[i]);
    }
  }
}

}  // namespace test

#include "random_kernel.hpp"

#include <functional>
#include <map>
#include <numeric>
#include <random>

namespace test {
namespace {

// Rules of a grammar, in which $name stands for a random choice from another rule. Earlier choices do not
// recurse, and are the only ones taken at the depth limit. Only unsigned arithmetic may overflow.
struct Rule {
  size_t leaves;
  std::vector<std::string> choices;
};

// NOLINTBEGIN(bugprone-suspicious-missing-comma): long choices span lines.
const std::map<std::string, Rule> grammar = {
    {"n", {9, {"1", "2", "3", "4", "5", "7", "16", "33", "64"}}},
    {"uvar", {4, {"u0", "u1", "u2", "u3"}}},
    {"fvar", {3, {"f0", "f1", "f2"}}},
    {"id", {4, {"x", "x", "y", "(x + y * width)"}}},
    {"uniform", {5, {"$n", "rounds", "(uint)width", "in[$n]", "(rounds + $n)"}}},
    {"index",
     {14,
      {"$id", "$id + $n", "2 * x + $n", "3 * x", "x * width + $n", "4000 - x",
       "clamp(x - $n, 0, width - 1) + y * width", "min(x + $n, width)", "(x + y * 200) % width",
       "(x + y * 200) / width", "(x + $n) & 127", "x >> 6", "abs(x - $n)", "(x < $n ? width : x - 1) + 1",
       "($u) % 4096", "((uint)x + turn) % 4096"}}},
    {"u",
     {7,
      {"$uvar",
       "$uvar",
       "(uint)$id",
       "$uniform",
       "turn",
       "(uint)wide",
       "0x9e3779b9u",
       "in[$index]",
       "in[$index]",
       "($u + $u)",
       "($u - $u)",
       "($u * $u)",
       "($u ^ $u)",
       "($u >> ($u & 7))",
       "($u / ($u | 1))",
       "($u % ($u % 9 + 1))",
       "(uint)((int)($u >> 1) / (int)($uniform | 1))",
       "min((uint)$u, (uint)$u)",
       "rotate((uint)$u, (uint)$u)",
       "($test ? $u : $u)",
       "words[$u % 6]",
       "bytes[$u % 12]",
       "convert_uint_sat($f)",
       "helper($u, $u)",
       "outlined($u)",
       "popcount((uint)$u)",
       "((global const uchar*)in)[$index]",
       "as_uint(as_uchar4($uvar).wzyx + as_uchar4($uvar))",
       "quad[$u & 3]",
       "(in[3 * x] - in[3 * x + 1] * in[3 * x + 2])",
       "(uint)(wide / ((ulong)$u + 1))"}}},
    {"f",
     {4,
      {"$fvar", "$fvar", "1.25f", "point.y", "(float)($u % 1000)", "($f + $f)", "($f * $f - $f)", "($f / $f)",
       "sqrt(fabs($f))", "sin($f)", "exp($f * 0.01f)", "log(fabs($f) + 1)", "floor($f)", "($test ? $f : $f)",
       "dot(point, point.wzyx)", "(float)((double)$f * 1.1)"}}},
    {"test",
     {9,
      {"x < width", "x >= $n", "y < $n", "x == $n", "x + $n < width - y", "$uniform % 3 == 0", "turn & 1",
       "$uvar & 1", "$uvar % 16 == 0", "($u < $u)", "($f < $f)", "(($test) && ($test))",
       "(($test) || ($test))"}}},
    {"simple",
     {18,
      {"$uvar = $u;", "$uvar += $u;", "$uvar ^= $u;", "$fvar = $f;", "$fvar += $f;", "wide = wide * 31 + $u;",
       "words[$u % 6] = $u;", "bytes[$u % 12] = $u;", "words[$uniform % 6] += $u;",
       "out[OWN(12 + $n % 6)] += $u;", "out[6 * item + 18 * ITEMS + $n % 6] = $u;",
       "out[25 * ITEMS - 1 - item] = $u;", "atomic_add(&totals[$u % 8], $u);",
       "atomic_max(&totals[8 + $n % 8], $u);",
       "point = point.yzwx * $f + convert_float4(vload4(x, in) % 100);", "quad += vload4($u % 1024, in);",
       "quad = select(quad, quad.wxyz + $u, point > 50);", "bump(&words[$u % 6], $u);"}}},
    {"jump", {3, {"if ($test) break;", "if ($test) continue;", "$simple"}}},
    {"statement",
     {1,
      {"$simple", "$simple", "if ($test) { $block }", "if ($test) { $block } else { $block }",
       "for (uint turn = 0; turn < rounds; ++turn) { $block $jump $statement }",
       "for (uint turn = 0, end = $u % 5; turn < end; ++turn) { $statement $jump $block }",
       "for (uint turn = x; turn < 70; turn += 32) { $block }",
       "for (int i = x + y; i < 4200; i += 1024 + get_global_size(0)) { $uvar = $uvar * 5 + in[i]; $fvar += "
       "in[i + 1] & 7; }",
       "for (int i = 0; i < width; ++i) $uvar = $uvar * 3 + in[(x & 31) * width + i];",
       "for (int i = 0; i < width; ++i) $fvar += (float)(in[i * width + x] & 15) * (in[y * width + i] & 7);",
       "switch ($u % 5) { case 0: $block case 1: $simple break; case 3: $block break; default: $simple }",
       "{ uint left = $u % 4; if ($test) goto @b; @a: $simple @b: $simple if (left-- > 0) goto @a; }",
       "do { $block if ($test) break; $statement } while (0);",
       "for (uint outer = 0; outer < 3; ++outer) { for (uint turn = 0; turn < 3; ++turn) { $simple if "
       "($test) goto @a; } $simple } $simple @a:;"}}},
    {"block", {1, {"$statement", "$statement $statement"}}},
    // What every work-item of a group reaches.
    {"exchange",
     {5,
      {"shared[me] = $u; SYNC; $uvar += shared[(me + $n) % size]; SYNC;",
       "shared[me] = $u; SYNC; $uvar ^= shared[0]; SYNC;",
       "shared[me] = $u; SYNC; $uvar += shared[me]; SYNC;",
       "shared[me] = $u; SYNC; for (uint s = 32; s > 0; s >>= 1) { if (me < s && me + s < size) shared[me] "
       "+= shared[me + s]; SYNC; }"
       " $uvar += shared[0]; SYNC;",
       "shared[me] = 0; SYNC; atomic_add(&shared[$u % size], $u); SYNC; $uvar += shared[me]; SYNC;"}}},
    {"together",
     {2,
      {"$statement", "$exchange", "$block $exchange",
       "if (in[get_group_id(0)] & $n) { $together } else { $together }",
       "if (in[get_global_id(0) / get_local_size(0)] & 1) { $together }",
       "for (uint turn = 0; turn < rounds; ++turn) { $together if (in[turn + $n] % 4 == 0) break; $together "
       "}",
       "for (global const uint* p = in + x + y * width; p < in + x + y * width + 40; p += 16) { $uvar += *p; "
       "$exchange }"}}},
    {"alone",
     {3,
      {"$block $block $block", "x = get_group_id(0) * get_local_size(0) + get_local_id(0); $block $block",
       "$block if ($test) return; $block $block"}}},
    {"grouped",
     {3,
      {"$together $together $together", "$together $together $alone",
       "$together if (me % 7 == 3) return; $block SYNC; $block SYNC; $simple"}}},
};
// NOLINTEND(bugprone-suspicious-missing-comma)

constexpr const char* prelude = R"(
#define ITEMS (get_global_size(0) * get_global_size(1))
#define OWN(slot) (item + (slot) * ITEMS)
#define SYNC barrier(CLK_LOCAL_MEM_FENCE)
uint helper(uint a, uint b) { for (uint i = a % 3; i > 0; --i) { if (b & i) return a; b += a; } return b; }
__attribute__((noinline)) uint outlined(uint a) { return a * 7 + 1; }
void bump(uint* word, uint by) { if (by & 1) *word += by; }
uint bits(float f) { return isnan(f) ? 1 : as_uint(f); }
kernel void k(global uint* out, global uint* totals, global const uint* in, int width, uint rounds) {
  int x = get_global_id(0), y = get_global_id(1);
  uint item = x - get_global_offset(0) + (y - get_global_offset(1)) * get_global_size(0), turn = 0;
  uint u0 = in[x], u1 = x, u2 = y, u3 = rounds, words[6] = {1, 2, 3};
  uchar bytes[12] = {0};
  float f0 = u0 % 100, f1 = x, f2 = 0.5f;
  ulong wide = u0;
  float4 point = (float4)(x, y, 1, 2);
  uint4 quad = u0;
)";

constexpr const char* groupPrelude = R"(
  local uint shared[256];
  uint me = get_local_id(0) + get_local_id(1) * get_local_size(0), size = get_local_size(0) * get_local_size(1);
)";

constexpr const char* epilogue = R"(
  out[OWN(0)] = u0; out[OWN(1)] = u1; out[OWN(2)] = u2; out[OWN(3)] = u3;
  out[OWN(4)] = bits(f0); out[OWN(5)] = bits(f1); out[OWN(6)] = bits(f2); out[OWN(7)] = wide ^ wide >> 32;
  out[OWN(8)] = words[0] + 3 * words[1] + 5 * words[2] + 7 * words[3] + 11 * words[4] + 13 * words[5];
  out[OWN(9)] = bytes[u0 % 12] + 256 * bytes[rounds]; out[OWN(10)] = bits(point.x + point.y * point.z - point.w);
  out[OWN(11)] = quad.x + 3 * quad.y + 5 * quad.z + 7 * quad.w;
}
)";

class Writer {
 public:
  explicit Writer(uint32_t seed) : random_(seed) {}

  size_t below(size_t limit) { return random_() % limit; }

  template <class T>
  T oneOf(std::initializer_list<T> values) {
    return std::data(values)[below(values.size())];
  }

  /// Statements and expressions each nest to a depth of their own. @ begins a label of this expansion.
  std::string expand(const std::string& name, int statementDepth, int expressionDepth = 0) {
    const bool isExpression = name == "u" || name == "f" || name == "test" || name == "index";
    const Rule& rule = grammar.at(name);
    const bool atLimit = isExpression ? expressionDepth >= 2 : statementDepth <= 0;
    const std::string& choice = rule.choices[below(atLimit ? rule.leaves : rule.choices.size())];
    const std::string label = "label" + std::to_string(labels_++);
    const bool nests = name == "statement" || name == "together";
    std::string text;
    for (size_t at = 0; at < choice.size();) {
      if (choice[at] != '$') {
        text += choice[at] == '@' ? label : std::string(1, choice[at]);
        ++at;
        continue;
      }
      const size_t end =
          std::min(choice.size(), choice.find_first_not_of("abcdefghijklmnopqrstuvwxyz", at + 1));
      text +=
          expand(choice.substr(at + 1, end - at - 1), statementDepth - nests, expressionDepth + isExpression);
      at = end;
    }
    return nests ? text + "\n" : text;
  }

 private:
  std::mt19937 random_;
  int labels_ = 0;
};

}  // namespace

RandomKernel::RandomKernel(uint32_t seed) {
  Writer writer(seed);
  const bool grouped = writer.below(2) == 0;
  source = std::string(prelude) + (grouped ? groupPrelude : "") +
           writer.expand(grouped ? "grouped" : "alone", 2) + epilogue;
  width = writer.oneOf({37, 64, 100});
  rounds = writer.oneOf({0, 1, 3, 4});
  range.local = {writer.oneOf<size_t>({1, 3, 8, 16, 17, 32, 64})};
  range.global = {range.local[0] * (writer.oneOf<size_t>({70, 130}) / range.local[0] + 1)};
  if (writer.below(3) != 0) {
    range.local.push_back(writer.oneOf<size_t>({1, 2, 3, 4}));
    range.global.push_back(range.local[1] * writer.oneOf<size_t>({1, 3, 6}));
  }
  if (writer.below(4) == 0)
    range.offset.assign(range.global.size(), range.local[0] % 17 == 0 ? 0 : range.local[0] % 16);
}

size_t RandomKernel::itemCount() const {
  return std::accumulate(range.global.begin(), range.global.end(), size_t{1}, std::multiplies());
}

}  // namespace test

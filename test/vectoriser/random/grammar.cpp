#include "grammar.hpp"

#include <algorithm>
#include <cctype>
#include <sstream>

namespace test::random {

const char* const prelude = R"(
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#pragma OPENCL EXTENSION cl_khr_subgroups : enable
#ifdef UNFUSED
#pragma OPENCL FP_CONTRACT OFF
#endif
typedef struct { uint seed; ushort table[3]; } Settings;
typedef struct { uint first; ushort second, third; } Triple;
typedef struct { char tag; uint count; ushort2 pair; struct { uint word; float real; } parts[2]; } Record;
typedef union { ulong whole; uint words[2]; uchar bytes[8]; ushort4 shorts; Triple triple; } Mixed;
constant uint primes[8] = {2, 3, 5, 7, 11, 13, 17, 19};
constant uchar letters[64] = "The quick brown fox jumps over the lazy dog; 0123456789 +-*/<=>";
#define KERNEL_PARAMETERS global uint* out, global uint* totals, global const uint* in, int width, uint rounds, \
                          Settings settings
#define PARAMETERS KERNEL_PARAMETERS, int x, int y, uint item, uint items
#define ARGUMENTS out, totals, in, width, rounds, settings, x, y, item, items
#define LOCATE int x = get_global_id(0), y = get_global_id(1); \
  uint item = x - get_global_offset(0) + \
              get_global_size(0) * (y - get_global_offset(1) + get_global_size(1) * get_global_id(2)); \
  uint items = get_global_size(0) * get_global_size(1) * get_global_size(2);
#define OWN(slot) out[item + (slot) * items]
#define ACROSS (get_global_id(1) - get_global_offset(1) + \
  get_global_size(1) * (get_global_id(0) - get_global_offset(0) + get_global_size(0) * get_global_id(2)))
#define SYNC barrier(CLK_LOCAL_MEM_FENCE)
#define FOLD2(v) ((ulong)(v).x + 3 * (ulong)(v).y)
#define FOLD3(v) (FOLD2(v) + 5 * (ulong)(v).z)
#define FOLD4(v) FOLD2((v).lo + (v).hi.yx)
#define FOLD8(v) FOLD4((v).lo ^ (v).hi)
#define FOLD16(v) FOLD8((v).even - (v).odd)
static uint fold(ulong value) { return value ^ value >> 32; }
static uint bits(float f) { return f != f ? 1 : as_uint(f); }
static uint sum(private uint* words, uint count) { uint s = 0; while (count--) s = 3 * s + words[count]; return s; }
static uint summary(Record r) { return r.tag + 3 * r.count + 5 * r.pair.y + r.parts[0].word + bits(r.parts[1].real); }
static Record stepped(Record r, uint by) { if (by & 2) r.count += by; r.parts[by & 1].word ^= by; return r; }
static uint search(uint a, uint b) { for (uint i = a % 3; i > 0; --i) { if (b & i) return a; b += a; } return b; }
static void bump(uint* word, uint by) { if (by & 1) *word += by; }
__attribute__((noinline)) static uint outlined(uint a) { return a * 7 + 1; }
)";

namespace {

// A rule begins with its name and its simplest sentence. Each indented line is a choice, perhaps with a
// weight, or continues one if it is indented further. $u is a uint, whose arithmetic may overflow, and an
// index lies within the input. OWN(0) takes the checksum; each other slot has one layout.
constexpr const char* ruleText = R"(
Length: 3
  3
  6
  16
  17
  40
Element: uint
  uchar
  ushort
  2* uint
  ulong
Lanes: 2
  3* 2
  3* 3
  5* 4
  2* 8
  16
Signed: int
  char
  short
  int
  long
Real: double
  2* double
  half
Inlining:
  2*
  __attribute__((noinline))
n: 1
  1
  2
  3
  4
  5
  7
  16
  33
  64
uvar: u0
  3* u0
  2* u1
  u2
fvar: f0
  2* f0
  f1
record: r0
  2* r0
  r1
id: x
  2* x
  y
  (x + y * width)
uniform: 1u
  2* (uint)$n
  2* rounds
  (uint)width
  in[$n]
  (rounds + $n)
  settings.seed
index: 0
  3* $id
  2* $id + $n
  2 * x + $n
  3 * x
  x * width + $n
  x * width + y
  x * 2 / 3
  x + (in[x] & 1)
  4000 - x
  clamp(x - $n, 0, width - 1) + y * width
  min(x + $n, width)
  (x + y * 200) % width
  (x + y * 200) / width
  (x + $n) & 127
  x >> 6
  x ^ $n
  abs(x - $n)
  (x < $n ? width : x - 1) + 1
  (uchar)(x + 200)
  200 + (char)(3 * x)
  (size_t)((uint)x - $n) % 4099
  (long)(x - $n) * 2 + 128
  ((uint)x + turn) % 4096
  -- expressions
  4* $u % 4096
place: u0
  6* $uvar
  2* words[$uniform % $Length]
  $record.count
  mixed.words[1]
  (*p)
  -- expressions
  3* words[$u % $Length]
  grid[$u % 3][$u & 1]
  $record.parts[$u & 1].word
  records[$u % 3].count
  mixed.words[$u & 1]
u: 1u
  6* $uvar
  3* (uint)$id
  3* $uniform
  4* in[$index]
  2* turn
  $place
  0x9e3779b9u
  (*cursor)
  -- expressions
  2* ($u + $u)
  ($u - $u)
  2* ($u * $u)
  2* ($u ^ $u)
  ($u & ~$u)
  ($u >> $u)
  ($u << $u)
  ($u / ($u | 1))
  ($u % ($u % 9 + 1))
  (uint)((int)($u >> 1) / (int)($uniform | 1))
  (uint)((int)$u % (int)($u % 7 + 2))
  2* $binary($u, $u)
  popcount($u)
  clz($u)
  3* ($test ? $u : $u)
  (uint)($test)
  fold(wide / ((ulong)$u + 1))
  (uint)$s
  convert_uint_sat($f)
  bits($f)
  search($u, $u)
  outlined($u)
  primes[$u % 8]
  (uint)letters[$u & 63]
  (uint)((global const uchar*)in)[(uchar)$u]
  in[$u & 31]
  (uint)settings.table[$u % 3]
  (uint)bytes[$u % 12]
  (uint)mixed.bytes[$u % 8]
  (uint)$record.pair.x
  (uint)((global const uchar*)in)[$index]
  (uint)((global const short*)in)[$index]
  (uint)((global const Triple*)in)[$index].third
  (in[3 * x] - in[3 * x + 1] * in[3 * x + 2])
  as_uint(as_uchar4($u).wzyx + as_uchar4($uvar))
  (uint)$v.y
  (uint)v0[$u % $Lanes]
  (uint)any($v > $v)
  (uint)(&$place == p)
  OWN(1)
binary: min
  min
  max
  rotate
  mul_hi
  add_sat
  sub_sat
  abs_diff
  rhadd
s: ($Signed)1
  2* s0
  ($Signed)(x - $n)
  -- expressions
  2* ($Signed)$u
  convert_$Signed_sat($u)
  ($Signed)$binary($s, $s)
  ($Signed)($s >> ($u & 7))
  ($Signed)($s / ($Signed)($u % 100 + 1))
  ($Signed)abs($s)
f: 1.0f
  4* $fvar
  1.25f
  (float)x
  point.y
  (float)(in[$index] & 255)
  -- expressions
  3* (float)($u % 1000)
  3* ($f + $f)
  3* ($f * $f - $f)
  2* ($f / $f)
  2* ($test ? $f : $f)
  2* $unary($f)
  (float)$s
  (float)(real * ($Real)$f)
  dot(point, point.wzyx)
  $record.parts[$u & 1].real
  vload_half($index, (global const half*)in)
unary: fabs
  3* fabs
  3* sqrt
  2* floor
  2* rint
  sin
  exp
  log
v: v0
  3* v0
  vload$Lanes(x, (global const $Element*)in)
  -- expressions
  2* (($Element$Lanes)(($Element)$u))
  vload$Lanes($u % 512, (global const $Element*)in)
  2* ($v + $v)
  ($v * $v)
  ($v >> $v)
  ($v / ($v | ($Element)1))
  $binary($v, $v)
  ($v < $v ? $v : $v)
  ($test ? $v : $v)
  convert_$Element$Lanes_sat(convert_float$Lanes($v) * $f)
test: x & 1
  2* x < width
  x >= $n
  y < $n
  x == $n
  x + $n < width - y
  2* $uniform % 3 == 0
  turn & 1
  2* $uvar & 1
  $uvar % 16 == 0
  -- expressions
  2* $u < $u
  $s < $s
  $f < $f
  (($test) && ($test))
  (($test) || ($test))
simple: ;
  5* $place = $u;
  5* $place += $u;
  2* $uvar ^= $u;
  2* $fvar = $f;
  2* $fvar += $f;
  wide = wide * 31 + $u;
  s0 = $s;
  real += ($Real)$f;
  bytes[$u % 12] = $u;
  2* $store
  2* $atomic
  3* $vectors
  3* $aggregates
  3* $pointers
store: ;
  3* OWN(1 + $n % 2) += $u;
  OWN(3) = $u;
  { uint old = OWN(2); OWN(2) = $u; $uvar = old; }
  out[46 * items + ACROSS] = $u;
  out[4 * items + 3 * item + $n % 3] = $u;
  out[8 * items - 1 - item] = $u;
  ((global uchar*)(out + 8 * items))[item] = $u;
  vstore2((uint2)($u, $u), item, out + 9 * items);
  ((global Triple*)(out + 11 * items))[item] = mixed.triple;
  vstore$Lanes($v, item, (global $Element*)(out + 14 * items));
atomic: ;
  3* atomic_add(&totals[$u % 8], $u);
  atomic_inc(&totals[$n % 8]);
  atomic_max(&totals[8 + $n % 2], $u);
  atomic_min((global int*)&totals[10], (int)$u);
  atomic_xor(&totals[11], $u);
  atom_add((global ulong*)&totals[12], wide);
  atomic_add(&totals[0], outlined(atomic_inc(&totals[14])));
  { uint by = $u, old = 0, seen; while ((seen = atomic_cmpxchg(&totals[15], old, old + by)) != old) old = seen; }
  { volatile global uint* at = &totals[16]; float by = $u & 3; uint old; do old = *at;
    while (atomic_cmpxchg(at, old, as_uint(as_float(old) + by)) != old); }
  $uvar = atomic_xchg(&OWN(2), $u);
vectors: ;
  4* v0 = $v;
  v0.yx = $v.xy;
  v0[$u % $Lanes] = $u;
  point = point.yzwx * $f + convert_float4(vload4(x, in) % 100);
  point.xz = select(point.wy, (float2)($f), point.lo > 50);
  mixed.shorts = shuffle(mixed.shorts, (ushort4)(1, $u, $u, 0));
aggregates: ;
  r0 = r1;
  $record = $test ? r1 : records[$u % 3];
  $record = stepped($record, $u);
  records[$u % 3] = $record;
  $record.tag = $u;
  $record.pair += (ushort2)($u, 1);
  $record.parts[$u & 1].real = $f;
  $record = ((global const Record*)in)[$u % 999];
  mixed.whole += $u;
  mixed.bytes[$u % 8] = $u;
  mixed.triple = ((global const Triple*)in)[$index];
  { Settings own = settings; own.table[$u % 3] = $u; $uvar += own.table[$u % 3]; }
pointers: ;
  2* p = &$place;
  p = $test ? &$place : &$place;
  { private uint* private* handle = $test ? &p : &q; **handle += $u; *handle = &$place; }
  for (private uint* word = words; word != words + $Length; ++word) *word += $u;
  ((private uchar*)p)[$u & 3] = $u;
  bump(&$place, $u);
  bump($test ? (uint*)&$place : (uint*)&OWN(1), $u);
  cursor = in + ($index);
  if (cursor < in + 4000) cursor += $u % 8;
jump: ;
  if ($test) break;
  if ($test) continue;
  $simple
statement: ;
  9* $simple
  -- statements
  3* if ($test) { $block }
  3* if ($test) { $block } else { $statement }
  2* for (uint turn = 0; turn < rounds; ++turn) { $statement $jump }
  2* for (uint turn = 0, end = $u % 5; turn < end; ++turn) { $jump $block }
  for (uint turn = x; turn < 70; turn += 32) { $block }
  { uint most = $u % 4, turn = most; do { $statement $jump } while (turn-- > 0); }
  for (int i = x + y; i < 4200; i += 1024 + get_global_size(0)) { $uvar = $uvar * 5 + in[i]; $simple }
  for (int i = 0; i < width; ++i) $uvar = $uvar * 3 + in[(x & 31) * width + i];
  for (int i = 0; i < width; ++i) $fvar += (float)(in[i * width + x] & 15) * (in[y * width + i] & 7);
  for (int start = $index, i = start; i < start + (int)($uniform % 9); ++i) { $uvar += in[i]; $simple }
  switch ($u % 5) { case 0: $statement case 1: $simple break; case 3: $statement break; default: $simple }
  { uint left = $u % 3; switch ($u & 3) { case 0: do { $simple case 2: $simple } while (left-- > 0); } }
  { uint left = $u % 4; if ($test) goto @b; @a: $simple @b: $simple if (left-- > 0) goto @a; }
  { if ($test) goto @a; $statement if ($test) { $simple @a: $simple } }
  for (uint outer = 0; outer < 3; ++outer) { for (uint turn = 0; turn < 2; ++turn) { $simple if ($test)
    goto @a; } $simple } @a:;
  2* $uvar += @f(ARGUMENTS, &$place, $u); WHERE $Inlining static uint @f(PARAMETERS, private uint* into, uint by)
    { DECLARE u0 += by; $statement if ($test) return $u; *into ^= $u; return CHECKSUM; }
  $record = @f(ARGUMENTS, $record); if ($test) $record = @f(ARGUMENTS, $record); WHERE $Inlining static Record
    @f(PARAMETERS, Record given) { DECLARE r0 = given; $statement r0.count += CHECKSUM; return r0; }
block: ;
  2* $statement
  $statement $statement
exchange: ;
  3* shared[me] = $u; SYNC; $uvar += shared[(me + $n) % size]; SYNC;
  2* lent[size - 1 - me] = $u; SYNC; $place ^= lent[$u % size]; SYNC;
  shared[me] = $u; SYNC; $uvar += shared[me]; SYNC;
  if (me == 0) shared[0] = $u; SYNC; $uvar ^= shared[0]; SYNC;
  shared[me] = $u; SYNC; for (uint s = 32; s > 0; s >>= 1) { if (me < s && me + s < size)
    shared[me] += shared[me + s]; SYNC; } $uvar += shared[0]; SYNC;
  shared[me] = 0; SYNC; atomic_add(&shared[$u % size], $u); SYNC; $uvar += shared[me]; SYNC;
  shared[me] = 1; bump($test ? (uint*)&shared[me] : (uint*)&$place, $u); SYNC; $uvar += shared[0]; SYNC;
  ((local uchar*)lent)[me] = $u; SYNC; $uvar += ((local uchar*)lent)[(me + $n) % size]; SYNC;
  OWN(13) = $u; barrier(CLK_GLOBAL_MEM_FENCE); $uvar += (&OWN(13))[-(int)get_local_id(0)];
    barrier(CLK_GLOBAL_MEM_FENCE);
  { event_t done = async_work_group_copy(shared, in + $n, size, 0); wait_group_events(1, &done); }
    $uvar += shared[size - 1 - me]; SYNC;
  2* $uvar += $collective($u);
  SYNC;
collective: work_group_reduce_add
  work_group_reduce_add
  work_group_scan_exclusive_max
  sub_group_reduce_min
  sub_group_scan_inclusive_add
agreed: rounds & 1
  in[get_group_id(0)] & $n
  in[get_group_id(1) + $n] & 1
  rounds > 1
together: ;
  2* $exchange
  3* $statement $exchange
  $exchange $statement
  -- statements
  if ($agreed) { $together } else { $together }
  if ($agreed) { $together }
  switch (in[get_group_id(0)] % 3) { case 0: $together case 1: $simple break; default: $exchange }
  2* for (uint turn = 0; turn < rounds; ++turn) { $together if (in[turn + $n] % 4 == 0) break; $simple }
  for (global const uint* at = in + x; at < in + x + 40; at += 16) { $uvar += *at; $exchange }
  { uint left = rounds; if ($agreed) goto @b; @a: $exchange @b: $simple if (left-- > 0) goto @a; }
  $uvar += @f(ARGUMENTS, shared, lent, $u); WHERE $Inlining static uint @f(PARAMETERS, local uint* shared,
    local uint* lent, uint by) { DECLARE u0 += by; $together return CHECKSUM; }
alone: ;
  5* $statement $statement
  x = get_group_id(0) * get_local_size(0) + get_local_id(0); $block
  2* $statement if ($test) return; $statement
  for (uint turn = 0; turn < rounds; ++turn) { $statement if ($test) return; }
byte: (uchar)x
  2* ((global const uchar*)in)[$index]
  (uchar)$uniform
  -- expressions
  (uchar)($byte + $byte)
  (uchar)(($byte + 2 * $byte) >> 2)
  $binary($byte, $byte)
  letters[$byte & 63]
  (uchar)($byte < $byte ? $byte : 0)
body: ;
  if ($test) ((global uchar*)(out + 8 * items))[item] = $byte; return;
  5* $alone
  3* $together $simple
  $together $together
  $together if ($test) return; $statement SYNC; $simple
kernel:
  WHERE kernel void NAME(KERNEL_PARAMETERS LENT) { LOCATE local uint shared[256]; DECLARE
    $body OWN(0) = CHECKSUM; }
)";

void addChoice(Rule& rule, const std::string& line) {
  const bool isWeighted = std::isdigit(line[0]) != 0 && line[1] == '*';
  rule.choices.insert(rule.choices.end(), isWeighted ? line[0] - '0' : 1,
                      line.substr(isWeighted ? std::min<size_t>(3, line.size()) : 0));
  if (rule.nests == Rule::Nests::Nothing) rule.leaves = rule.choices.size();
}

std::map<std::string, Rule> parseRules() {
  std::string text = ruleText;
  for (size_t at = 0; (at = text.find("\n    ", at)) != std::string::npos;) text.erase(at, 4);
  std::map<std::string, Rule> parsed;
  Rule* rule = nullptr;
  std::istringstream lines(text.substr(1));
  for (std::string line; std::getline(lines, line);) {
    if (line[0] != ' ') {
      rule = &parsed[line.substr(0, line.find(':'))];
      rule->simplest = line.substr(std::min(line.find(':') + 2, line.size()));
    } else if (line.starts_with("  --")) {
      rule->nests = line.ends_with("statements") ? Rule::Nests::Statements : Rule::Nests::Expressions;
    } else {
      addChoice(*rule, line.substr(2));
    }
  }
  return parsed;
}

}  // namespace

const std::map<std::string, Rule>& rules() {
  static const std::map<std::string, Rule> parsed = parseRules();
  return parsed;
}

const std::vector<Variable>& variables() {
  static const std::vector<Variable> all = {
      {"me",
       "uint me = get_local_id(0) + get_local_size(0) * (get_local_id(1) + get_local_size(1) * "
       "get_local_id(2));",
       ""},
      {"size", "uint size = get_local_size(0) * get_local_size(1) * get_local_size(2);", ""},
      {"turn", "uint turn = 0;", ""},
      {"u0", "uint u0 = in[x];", "u0"},
      {"u1", "uint u1 = x;", "u1"},
      {"u2", "uint u2 = rounds;", "u2"},
      {"s0", "$Signed s0 = y - x;", "fold(s0)"},
      {"wide", "ulong wide = in[x + 1];", "fold(wide)"},
      {"f0", "float f0 = x;", "bits(f0)"},
      {"f1", "float f1 = 0.5f;", "bits(f1)"},
      {"real", "$Real real = y;", "bits(real)"},
      {"point", "float4 point = (float4)(x, y, 1, 2);", "bits(point.x + point.y * point.z - point.w)"},
      {"v0", "$Element$Lanes v0 = ($Element)x; v0.y = rounds;", "fold(FOLD$Lanes(v0))"},
      {"words", "uint words[$Length] = {1, 2, x};", "sum(words, $Length)"},
      {"bytes", "uchar bytes[12] = {0};", "bytes[x % 12] + 256 * bytes[rounds]"},
      {"grid", "uint grid[3][2] = {{1, 2}, {3, 4}, {5, y}};", "grid[x % 3][0] + 3 * grid[rounds % 3][1]"},
      {"r0", "Record r0 = {1, x, 2, {{3, 4}, {5, 6}}};", "summary(r0)"},
      {"r1", "Record r1 = {0};", "summary(r1)"},
      {"records", "Record records[3] = {{0}, {7, y}};", "summary(records[x % 3])"},
      {"mixed", "Mixed mixed = {x * 0x10203040506ul};", "fold(mixed.whole)"},
      {"p", "private uint* p = &u0;", "*p"},
      {"q", "private uint* q = &u1;", "*q"},
      {"cursor", "global const uint* cursor = in + x;", "*cursor"},
  };
  return all;
}

}  // namespace test::random

#include <cfenv>
#include <sstream>

#include "compiler/fixture.hpp"

using namespace test;

TEST_CASE_METHOD(CompilerFixture, "source builds however an editor saved it") {
  const std::string source =
      GENERATE("\xEF\xBB\xBFkernel void k(global int* o) { *o = 2; }\n",
               "#define V \\\r\n  __LINE__\r\nkernel void k(global int* o) { *o = V - 1; }\r\n",
               "// größe, 大小, \xE9\xFF\nkernel void k(global int* o) { *o = 2; }\n",
               "kernel void k(global int* o) { *o = 2; } // no newline");
  const Program built = build(source, "-Werror");
  CHECK(result(built) == 2);
}

TEST_CASE_METHOD(CompilerFixture, "a failed build names the file, the line and the culprit") {
  const auto [source, place, culprit] = GENERATE(table<std::string, std::string, std::string>({
      {"\nkernel void k() { x = 1; }", "program.cl:2:", "'x'"},
      {"int missing(int);\n\nkernel void k() { missing(1); }",
       "program.cl:3:", "undefined function 'missing'"},
      {"void abort(void);\nkernel void k() { abort(); }", "program.cl:2:", "undefined function 'abort'"},
      {"void __poclstatic_barrier(void);\nkernel void k() { __poclstatic_barrier(); }",
       "program.cl:2:", "undefined"},
      {"extern constant int v;\nkernel void k(global int* o) { *o = v; }",
       "program.cl:2:", "undefined variable 'v'"},
      {"int b(int);\nint a(int x) { return b(x); }\nint b(int x) { return a(x); }\nkernel void k() { a(1); }",
       "program.cl:2:", "recursion: a -> b -> a"},
      {"kernel void k() { k(); }", "program.cl:1:", "recursion: k -> k"},
      {"\nkernel void k() { __asm__(\"nop\"); }", "program.cl:2:", "inline assembly"},
      {"\n__attribute__((naked)) void f() {}\nkernel void k() { f(); }", "program.cl:2:", "naked"},
      {"\n#include \"absent.h\"", "program.cl:2:", "absent.h"},
  }));
  const std::string log = buildError(source);
  CHECK_THAT(log, ContainsSubstring(place) && ContainsSubstring(culprit));
}

TEST_CASE_METHOD(CompilerFixture, "every listed extension can be enabled without a warning") {
  const std::string options = std::string("-Werror -cl-std=") + GENERATE("CL1.1", "CL1.2", "CL2.0", "CL3.1");
  std::istringstream names(info<std::string>(clGetDeviceInfo, device, CL_DEVICE_EXTENSIONS));
  std::string pragmas = "_Pragma(\"OPENCL EXTENSION cl_khr_subgroup_ballot : enable\")\n";
  for (std::string name; names >> name;) pragmas += "#pragma OPENCL EXTENSION " + name + " : enable\n";
  CHECK(result(pragmas + storing("sub_group_ballot(1).x"), options) == 1);

  pragmas += "#pragma OPENCL EXTENSION cl_khr_gl_msaa_sharing : enable\n";
  CHECK_THAT(buildError(pragmas, options), ContainsSubstring("unsupported OpenCL extension"));
}

TEST_CASE_METHOD(CompilerFixture, "the pragmas for debugging Clang neither print nor crash") {
  std::string source = "#define M 3\nconstant int v = M;\n";
  for (const char* command : {"dump v", "dump v + 1", "macro M", "modules all", "module_map absent",
                              "captured", "diag_mapping", "sloc_usage", "crash", "parser_crash", "assert",
                              "llvm_fatal_error", "llvm_unreachable", "overflow_stack"})
    source += std::string("#pragma clang __debug ") + command + "\n";
  const Program unbuilt = program(source + storing("v"));

  CHECK(captured(stderr, [&] {
          check(clBuildProgram(unbuilt, 0, nullptr, "-Werror", nullptr, nullptr));
        }).empty());
  CHECK(result(unbuilt) == 3);
}

TEST_CASE_METHOD(CompilerFixture, "code that no kernel reaches may be incomplete") {
  CHECK(result("int missing(void); int unused(void) { return missing() + unused(); }" + storing("4")) == 4);
}

TEST_CASE_METHOD(CompilerFixture, "programs give the expected value") {
  const auto [options, source, expected] = GENERATE(table<std::string, std::string, int>({
      {"",
       "__attribute__((overloadable)) int max(int a, int b, int c) { return max(a, max(b, c)); }" +
           storing("max(1, 5, 2) + max(1, 2)"),
       7},
      {"",
       "__attribute__((overloadable)) int min(int a, int b) { return 9; }" +
           storing("min(1, 2) + min(1L, 2L)"),
       10},
      {"",
       "int early(void) { return abs(-1); } static int abs(int x) { return 5; }" +
           storing("early() + abs(0)"),
       6},
      {"", "inline int twice(int x) { return 2 * x; }" + storing("twice(4)"), 8},
      {"",
       "kernel void inner(global int* o) { *o += 3; } kernel void k(global int* o) { inner(o); inner(o); }",
       6},
      {"",
       "int strlen(constant char* s) { return 7; } float sinf(float x) { return 1; }" +
           storing("strlen(\"\") + sinf(0)"),
       8},
      {"", "constant char* constant words[] = {\"ab\", \"cd\"};" + storing("words[*out + 1][1]"), 'd'},
      {"",
       "constant sampler_t s = CLK_FILTER_LINEAR; kernel void k(global int* o) { sampler_t t = s; *o = "
       "__builtin_astype(t, long); }",
       0x20},
      {"-cl-std=CL2.0", "int a[3] = {1, 2, 3}; global int* p = &a[1];" + storing("p[1]"), 3},
      {"-cl-std=CL2.0",
       "struct S { char c; float3 v; global struct S* self; } s = {1, (float3)(2, 3, 4), &s};" +
           storing("s.self->v.z"),
       4},
      {"-cl-std=CL2.0", "int a; long address = (long)&a + 4;" + storing("address - (long)&a"), 4},
      {"-cl-std=CL2.0",
       "char c = 1; char wide __attribute__((aligned(4096))) = 1;" + storing("(size_t)&wide % 4096 + c"), 1},
      {"-cl-std=CL2.0",
       "kernel void k(global int* o) { int x = 5; int (^add)(int) = ^(int y) { return x + y; }; x = 0; *o = "
       "add(2); }",
       7},
      {"-cl-std=CLC++",
       "struct A { int x; A(int y) : x(y) {} ~A() { x = 0; } }; A a(4), b(a.x + 1);" + storing("b.x"), 5},
      {"-cl-std=CLC++2021",
       "int first(int x) { static int kept = x; return kept; }" + storing("(first(3), first(4))"), 3},
      {"-cl-std=CLC++2021",
       "template <int N> int next() { static int n = N; return n++; }" +
           storing("(next<3>(), next<3>()) + [] { return 10; }()"),
       14},
  }));
  CAPTURE(source);
  CHECK(result(source, options) == expected);
}

TEST_CASE_METHOD(CompilerFixture, "each program has one copy of its variables") {
  const std::string source = "int count = 10; kernel void add() { count += 5; }" + storing("++count");
  const Program one = build(source, "-cl-std=CL3.0");
  const Program other = build(source, "-cl-std=CL3.0");
  run(kernel(one, "add"), {{1}});
  CHECK(result(one) == 16);
  CHECK(result(one) == 17);
  CHECK(result(other) == 11);
  CHECK(info<size_t>(clGetProgramBuildInfo, one, device, CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE) == 4);
}

TEST_CASE_METHOD(CompilerFixture, "undefined but common habits leave the rest of a kernel working") {
  const auto [options, statements] = GENERATE(table<std::string, std::string>({
      {"", "o[1] = 5 / o[2] + 5 % o[2] + 5u / o[2] + 5L % o[2];"},
      {"", "o[1] = (o[2] + INT_MIN) / (o[2] - 1) + (o[2] + INT_MIN) % -1;"},
      {"", "o[1] = ((int4)(o[1]) / (int4)(1, 0, -1, o[2])).y;"},
      {"", "if (1 / 0) o[1] = 1; else o[2] = 2;"},
      {"", "int unset; if (unset) o[1] = 1; else o[2] = max(unset, 1);"},
      {"", "o[1] = noReturn(o[2]);"},
      {"-cl-std=CLC++", "o[1] = noReturn(o[2]);"},
      {"-cl-fast-relaxed-math", "float best = INFINITY; if (!(o[2] < best)) return;"},
  }));
  CAPTURE(statements);
  const auto out = zeros<int>(3);
  run(kernel("int noReturn(int x) { if (x) return 1; } kernel void k(global int* o) {" + statements +
                 " *o = 1; }",
             options),
      {{1}}, out);
  CHECK(read(out)[0] == 1);
}

TEST_CASE_METHOD(CompilerFixture, "guarded division is still exact") {
  const auto values = buffer<int>({7, -1, 7, 1, -7, 2, 7, -2});
  run(kernel("kernel void k(global int2* v) { int2 p = v[get_global_id(0)]; v[get_global_id(0)] = (int2)(p.x "
             "/ p.y, p.x % p.y); }"),
      {{4}}, values);
  CHECK(read(values) == std::vector{-7, 0, 7, 0, -3, -1, -3, 1});
}

TEST_CASE_METHOD(CompilerFixture, "long long has 128 bits, which divide and convert", "[cpu]") {
  __extension__ using Wide = __int128;
  constexpr cl_long modulus = 1'000'000'000'000'037;
  constexpr size_t items = 40;
  const auto out = zeros<cl_long>(4 * items);
  run(kernel(R"(
    kernel void k(global long4* out, long modulus) {
      long i = get_global_id(0);
      long long product = (long long)(i - 20) * (1L << 58) * (modulus - i);
      out[i] = (long4)(product % modulus, product / (modulus + i), (double)product / 0x1p70,
                       (unsigned long long)(i * 0x1p100f) % 1000000007ULL);
    })",
             GENERATE("", "-cl-opt-disable", "-poclstatic-tier=tuned")),
      {{items}}, out, modulus);

  std::vector<cl_long> expected;
  for (cl_long i = 0; expected.size() < out.count; ++i) {
    const Wide product = (Wide{i - 20} << 58) * (modulus - i);
    expected.insert(expected.end(),
                    {static_cast<cl_long>(product % modulus), static_cast<cl_long>(product / (modulus + i)),
                     static_cast<cl_long>(static_cast<double>(product) / 0x1p70),
                     static_cast<cl_long>((Wide{i} << 100) % 1'000'000'007)});
  }
  CHECK(read(out) == expected);
}

TEST_CASE_METHOD(CompilerFixture, "a name made by pasting finds its declaration") {
  CHECK(result("#define GLUE(a, b) a##b" + storing("GLUE(intel_sub_, group_shuffle)(6, 0u)")) == 6);
}

TEST_CASE_METHOD(CompilerFixture, "kernels describe their arguments and attributes") {
  const Kernel described = kernel(R"(
    typedef sampler_t How;
    typedef struct { char c; float4 v; } Pair;
    kernel __attribute__((reqd_work_group_size(4, 2, 1), vec_type_hint(ushort8)))
    void k(global const volatile uint* restrict p, write_only image2d_t picture, How how, Pair pair) {
      local long scratch[5];
      scratch[*p] = 1;
    })",
                                  "-cl-kernel-arg-info");
  CHECK(info<std::string>(clGetKernelInfo, described, CL_KERNEL_ATTRIBUTES) ==
        "reqd_work_group_size(4,2,1) vec_type_hint(ushort8)");
  CHECK(info<cl_ulong>(clGetKernelWorkGroupInfo, described, device, CL_KERNEL_LOCAL_MEM_SIZE) == 40);
  CHECK(info<std::string>(clGetKernelArgInfo, described, 0, CL_KERNEL_ARG_TYPE_NAME) == "uint*");
  CHECK(info<cl_bitfield>(clGetKernelArgInfo, described, 0, CL_KERNEL_ARG_TYPE_QUALIFIER) ==
        (CL_KERNEL_ARG_TYPE_CONST | CL_KERNEL_ARG_TYPE_VOLATILE | CL_KERNEL_ARG_TYPE_RESTRICT));
  CHECK(info<cl_uint>(clGetKernelArgInfo, described, 1, CL_KERNEL_ARG_ACCESS_QUALIFIER) ==
        CL_KERNEL_ARG_ACCESS_WRITE_ONLY);
  CHECK(info<std::string>(clGetKernelArgInfo, described, 2, CL_KERNEL_ARG_NAME) == "how");
  const std::vector<char> bytes(32);
  CHECK(clSetKernelArg(described, 2, sizeof(cl_sampler), bytes.data()) == CL_INVALID_SAMPLER);
  CHECK(clSetKernelArg(described, 3, 32, bytes.data()) == CL_SUCCESS);
  CHECK(clSetKernelArg(described, 3, 20, bytes.data()) == CL_INVALID_ARG_SIZE);
}

TEST_CASE_METHOD(CompilerFixture, "a build keeps the caller's floating-point mode") {
  std::fesetround(FE_UPWARD);
  const Program built = build("constant char when[] = __TIME__;" + storing("as_int(1.0f / 25)"));
  const int mode = std::fegetround();
  std::fesetround(FE_TONEAREST);
  CHECK(mode == FE_UPWARD);
  CHECK(result(built) == 0x3d23d70a);
}

#include "spirv/assembly.hpp"

namespace test {
namespace {

const std::string bitInstructions =
    R"(OpCapability BitInstructions; OpExtension "SPV_KHR_bit_instructions";)";
const std::string dotProducts = R"(OpCapability DotProduct; OpCapability DotProductInputAll
    OpCapability DotProductInput4x8Bit; OpCapability DotProductInput4x8BitPacked
    OpExtension "SPV_KHR_integer_dot_product";)";
const std::string oddWidths = R"(OpCapability ArbitraryPrecisionIntegersINTEL
    OpExtension "SPV_INTEL_arbitrary_precision_integers";)";
const std::string floatAtomics = R"(OpCapability AtomicFloat32AddEXT; OpCapability AtomicFloat64MinMaxEXT
    OpCapability AtomicFloat16AddEXT; OpExtension "SPV_EXT_shader_atomic_float16_add"
    OpExtension "SPV_EXT_shader_atomic_float_add"; OpExtension "SPV_EXT_shader_atomic_float_min_max";)";
const std::string nan = "#float:0x1.8p+128";
const std::string infinity = "#float:0x1p+128";

Expression value(const std::string& instruction, const std::string& expected,
                 const std::string& before = "") {
  return {before + "; %r = " + instruction, expected};
}

Expression truth(const std::string& instruction, bool expected, const std::string& before = "") {
  return {before + "; %b = " + instruction + "; %r = OpSelect %uint %b #uint:7 #uint:9",
          expected ? "uint:7" : "uint:9"};
}

/// `instruction` works on %cell, which begins as `first`; the result is what the cell then holds.
Expression atomic(const std::string& type, const std::string& first, const std::string& instruction,
                  const std::string& last, const std::string& before = "") {
  return {before + "%cell = OpVariable %CrossWorkgroup." + type + " CrossWorkgroup #" + type + ":" + first +
              ";" + instruction + "; %r = OpAtomicLoad %" + type + " %cell #uint:1 #uint:2",
          type + ":" + last};
}

/// The two members of a struct result.
Expression pair(const std::string& opcode, const std::string& operands, const std::string& expected) {
  return {"%pair = OpTypeStruct %uint %uint; %p = " + opcode + " %pair " + operands +
              "; %lo = OpCompositeExtract %uint %p 0; %hi = OpCompositeExtract %uint %p 1"
              "; %r = OpCompositeConstruct %uint2 %lo %hi",
          "uint2:" + expected};
}

std::vector<Expression> arithmetic() {
  return {
      value("OpSDiv %uint #uint:-7 #uint:2", "uint:-3"),
      value("OpUDiv %uint #uint:-8 #uint:2", "uint:0x7ffffffc"),
      value("OpSRem %uint4 #uint4:-7,7,-7,6 #uint4:3,-3,-3,-3", "uint4:-1,1,-1,0"),
      value("OpSMod %uint4 #uint4:-7,7,-7,6 #uint4:3,-3,-3,-3", "uint4:2,-2,-1,0"),
      value("OpFRem %float2 #float2:-7.5,7.5 #float2:2,-2", "float2:-1.5,1.5"),
      value("OpFMod %float4 #float4:-7.5,7.5,-7.5,-4 #float4:2,-2,-2,2", "float4:0.5,-0.5,-1.5,0"),
      value("OpSNegate %ulong #ulong:5", "ulong:-5"),
      value("OpShiftLeftLogical %ulong #ulong:3 #uchar:40", "ulong:0x30000000000"),
      value("OpShiftRightArithmetic %uchar2 #uchar2:-64,64 #uint2:3,3", "uchar2:-8,8"),
      value("OpShiftRightLogical %ushort #ushort:-1 #ulong:12", "ushort:15"),
      value("OpVectorTimesScalar %float2 #float2:1,2 #float:3", "float2:3,6"),
      value("OpDot %float #float3:1,2,3 #float3:4,5,6", "float:32"),
      value("OpDot %double #double8:1,1,1,1,1,1,1,2 #double8:1,2,3,4,5,6,7,8", "double:44"),
      value("OpIAdd %uint #uint:1 #uint:2", "uint:3",
            "OpDecorate %r NoSignedWrap; OpDecorate %r NoUnsignedWrap"),
      value("OpFMul %float #float:1.5 #float:2", "float:3", "OpDecorate %r FPFastMathMode NotNaN|NSZ"),
      pair("OpIAddCarry", "#uint:-1 #uint:3", "2,1"),
      pair("OpISubBorrow", "#uint:1 #uint:3", "-2,1"),
      pair("OpUMulExtended", "#uint:-1 #uint:3", "-3,2"),
      pair("OpSMulExtended", "#uint:-1 #uint:3", "-3,-1"),
      value("OpBitCount %uint2 #ulong2:-1,6", "uint2:64,2"),
      value("OpBitReverse %ushort #ushort:3", "ushort:0xc000", bitInstructions),
      value("OpBitFieldInsert %uint #uint:-1 #uint:5 #uchar:4 #ulong:8", "uint:0xfffff05f", bitInstructions),
      value("OpBitFieldSExtract %uint2 #uint2:0xf0,0x70 #uint:4 #uint:4", "uint2:-1,7", bitInstructions),
      value("OpBitFieldUExtract %ulong #ulong:0xf0 #uint:4 #uint:4", "ulong:15", bitInstructions),
      value("OpSDot %uint #uchar4:-1,2,3,4 #uchar4:-5,1,1,1", "uint:14", dotProducts),
      value("OpUDot %uint #uint:0x010000ff #uint:0x02000002 PackedVectorFormat4x8Bit", "uint:512",
            dotProducts),
      value("OpSUDot %ulong #ushort2:-1,1 #ushort2:-1,5", "ulong:-65530", dotProducts),
      value("OpSDotAccSat %uint #uchar4:9,0,0,0 #uchar4:9,0,0,0 #uint:0x7ffffff0", "uint:0x7fffffff",
            dotProducts),
      value("OpUDotAccSat %uint #uchar4:9,0,0,0 #uchar4:9,0,0,0 #uint:-9", "uint:-1", dotProducts),
      value(
          "OpExpectKHR %uint #uint:3 #uint:4", "uint:3",
          R"(OpCapability ExpectAssumeKHR; OpExtension "SPV_KHR_expect_assume"; OpAssumeTrueKHR #bool:true)"),
      truth("OpSLessThan %bool #uint:-1 #uint:0", true),
      truth("OpULessThan %bool #uint:-1 #uint:0", false),
      truth("OpFOrdNotEqual %bool #float:1 " + nan, false),
      truth("OpFUnordLessThan %bool #float:1 " + nan, true),
      truth("OpUnordered %bool #float:1 #float:2", false),
      truth("OpIsNan %bool " + nan, true),
      truth("OpIsInf %bool " + infinity, true),
      truth("OpIsFinite %bool " + infinity, false),
      truth("OpIsNormal %bool #float:0x1p-130", false),
      truth("OpAny %bool %signs", true, "%signs = OpSignBitSet %bool2 #double2:1,-0.0"),
      truth("OpAll %bool %signs", false, "%signs = OpSignBitSet %bool2 #half2:1,-1"),
      truth("OpLogicalNotEqual %bool #bool:true #bool:false", true),
      value("OpSelect %uint2 #bool2:true,false #uint2:1,2 #uint2:3,4", "uint2:1,4"),
  };
}

std::vector<Expression> conversions() {
  const std::string saturated = "OpDecorate %r SaturatedConversion";
  return {
      value("OpConvertFToS %uint2 #float2:-2.7,2.7", "uint2:-2,2"),
      value("OpConvertFToS %uint2 #float2:-2.5,2.2", "uint2:-3,2", "OpDecorate %r FPRoundingMode RTN"),
      value("OpConvertFToU %uchar4 #float4:-5,300,7.5,8.5", "uchar4:0,255,8,8",
            saturated + "; OpDecorate %r FPRoundingMode RTE"),
      value("OpConvertUToF %float #uint:-1", "float:4294967040", "OpDecorate %r FPRoundingMode RTZ"),
      value("OpConvertSToF %double #uchar:-3", "double:-3"),
      value("OpFConvert %float #double:1.00000001", "float:0x1.000002p0", "OpDecorate %r FPRoundingMode RTP"),
      value("OpFConvert %float #half:1.5", "float:1.5"),
      value("OpSConvert %uchar2 #uint2:-300,300", "uchar2:-128,127", saturated),
      value("OpUConvert %uchar #uint:-300", "uchar:255",
            "%group = OpDecorationGroup; OpDecorate %group SaturatedConversion; OpGroupDecorate %group %r"),
      value("OpUConvert %ulong #uint:-1", "ulong:0xffffffff"),
      value("OpSatConvertSToU %uint2 #uint2:-4,4", "uint2:0,4"),
      value("OpSatConvertUToS %ushort #uint:-4", "ushort:32767"),
      value("OpBitcast %ushort2 #float:1", "ushort2:0,0x3f80"),
      value("OpUConvert %uint %sum", "uint:6",
            oddWidths + "%i3 = OpTypeInt 3 0; %a = OpUConvert %i3 #uint:15; %sum = OpIAdd %i3 %a %a"),
      value("OpSConvert %uint %least", "uint:-2",
            oddWidths + R"(%i24 = OpTypeInt 24 0; %one = OpConstant %i24 1
            %a = OpUConvert %i24 #uint:0xfffffe; %least = OpExtInst %i24 %std s_min %a %one)"),
      value("OpUConvert %ulong %half_", "ulong:0x8000000000000001", oddWidths + R"(%i65 = OpTypeInt 65 0
            %a = OpUConvert %i65 #ulong:0x8000000000000001; %sum = OpIAdd %i65 %a %a
            %half_ = OpShiftRightLogical %i65 %sum #uint:1)"),
  };
}

std::vector<Expression> composites() {
  const std::string nested = R"(%row = OpTypeArray %uint2 #uint:2; %record = OpTypeStruct %uchar %row
      %rows = OpConstantComposite %row #uint2:1,2 #uint2:3,4; %s = OpCompositeConstruct %record #uchar:9 %rows;)";
  return {
      value("OpVectorShuffle %uint4 #uint2:1,2 #uint3:3,4,5 4 0 2 1", "uint4:5,1,3,2"),
      value("OpCompositeConstruct %uint4 #uint:1 #uint2:2,3 #uint:4", "uint4:1,2,3,4"),
      value("OpVectorExtractDynamic %float #float2:5,6 %id", "float:5"),
      value("OpVectorInsertDynamic %float2 #float2:5,6 #float:7 #uchar:1", "float2:5,7"),
      value("OpCompositeExtract %uint %s 1 1 0", "uint:3", nested),
      value("OpCompositeExtract %uint2 %t 1 1", "uint2:8,4",
            nested + "%t = OpCompositeInsert %record #uint:8 %s 1 1 0"),
      value("OpCompositeExtract %uint2 %t 1 0", "uint2:1,2",
            nested +
                "OpDecorate %tight CPacked; %tight = OpTypeStruct %uchar %row; %t = OpCopyLogical %tight %s"),
      value("OpSpecConstantOp %uint IMul %sum #uint:3", "uint:21",
            "%sum = OpSpecConstantOp %uint IAdd #uint:3 #uint:4"),
      value("OpSpecConstantOp %uint2 VectorShuffle #uint2:1,2 #uint2:3,4 3 0", "uint2:4,1"),
      value("OpSpecConstantOp %uint SMod #uint:-7 #uint:3", "uint:2"),
      value("OpSpecConstantOp %float FMod #float:-7.5 #float:2", "float:0.5"),
  };
}

std::vector<Expression> memory() {
  const std::string table = R"(%array = OpTypeArray %uint #uint:4
      %values = OpConstantComposite %array #uint:10 #uint:11 #uint:12 #uint:13
      %table = OpVariable %Function.array Function %values; %third = OpAccessChain %Function.uint %table #uint:2;)";
  const std::string generic = R"(%shared = OpVariable %Workgroup.uint Workgroup
      %any = OpPtrCastToGeneric %Generic.uint %shared;)";
  return {
      value("OpLoad %uint %p", "uint:11", table + "%p = OpPtrAccessChain %Function.uint %third #uchar:-1"),
      value("OpPtrDiff %uint %p %third", "uint:-2",
            table + "%p = OpInBoundsAccessChain %Function.uint %table %id"),
      value("OpLoad %uint %third", "uint:0x0b", table + R"(%p = OpAccessChain %Function.uint %table #uint:1
            OpCopyMemorySized %third %p #uint:1 Aligned 4)"),
      value("OpLoad %uint %p", "uint:13", table + R"(%copy = OpVariable %Function.array Function
            OpCopyMemory %copy %table Aligned 4 Volatile; %p = OpAccessChain %Function.uint %copy #uint:3)"),
      value("OpLoad %uint %p", "uint:0",
            R"(%array = OpTypeArray %uint #uint:17000; %zeros = OpConstantNull %array
            %big = OpVariable %Function.array Function %zeros; %p = OpAccessChain %Function.uint %big %id)"),
      value("OpLoad %uint %p", "uint:4", R"(%s = OpTypeStruct %uint %uint; %zero = OpConstantNull %uint
            %both = OpConstantComposite %s #uint:4 #uint:5; %v = OpVariable %Function.s Function %both
            %p = OpInBoundsPtrAccessChain %Function.uint %v %zero %zero)"),
      value("OpSizeOf %uint %v", "uint:17",
            "OpDecorate %s CPacked; %s = OpTypeStruct %uchar %float3; %v = OpVariable %Function.s Function"),
      value("OpBitwiseAnd %ulong %address #ulong:127", "ulong:0", R"(OpDecorate %v Alignment 128
            %v = OpVariable %Function.uchar Function; %address = OpConvertPtrToU %ulong %v)"),
      truth("OpPtrEqual %bool %back %shared", true,
            generic + "%back = OpGenericCastToPtrExplicit %Workgroup.uint %any Workgroup"),
      value("OpConvertPtrToU %ulong %back", "ulong:0",
            generic + "%back = OpGenericCastToPtrExplicit %CrossWorkgroup.uint %any CrossWorkgroup"),
      value("OpGenericPtrMemSemantics %uint %any", "uint:0x100", generic),
      value("OpLoad %ulong %p", "ulong:1", R"(OpDecorate %size BuiltIn GlobalSize
            %size = OpVariable %Input.ulong3 Input; %p = OpAccessChain %Input.ulong %size #uint:2)"),
      value("OpLoad %ulong %p", "ulong:1", R"(OpDecorate %size BuiltIn NumWorkgroups
            %size = OpVariable %CrossWorkgroup.ulong3 CrossWorkgroup; %any = OpPtrCastToGeneric %Generic.ulong3 %size
            %p = OpInBoundsPtrAccessChain %Generic.ulong %any #uint:0 #uint:1)"),
      atomic("uint", "5", "%old = OpAtomicIDecrement %uint %cell #uint:1 #uint:0", "4"),
      atomic("uint", "5", "%old = OpAtomicSMin %uint %cell #uint:1 #uint:16 #uint:-1", "-1"),
      atomic("ulong", "5", "%old = OpAtomicUMin %ulong %cell #uint:1 #uint:8 #ulong:-1", "5"),
      atomic("uint", "5",
             "%old = OpAtomicCompareExchange %uint %cell #uint:1 #uint:8 #uint:2 #uint:6 #uint:5", "6"),
      atomic("uint", "5",
             "%old = OpAtomicCompareExchange %uint %cell #uint:1 #uint:0 #uint:0 #uint:5 #uint:6", "5"),
      atomic("float", "5", "%old = OpAtomicExchange %float %cell #uint:1 #uint:0 #float:2", "2"),
      atomic("uint", "5", "OpAtomicStore %cell #uint:1 #uint:4 #uint:3; OpMemoryBarrier #uint:1 #uint:0x210",
             "3"),
      atomic("float", "5", "%old = OpAtomicFAddEXT %float %cell #uint:1 #uint:0 #float:0.5", "5.5",
             floatAtomics),
      atomic("double", "5", "%old = OpAtomicFMaxEXT %double %cell #uint:1 #uint:0 #double:6", "6",
             floatAtomics),
      value("OpFConvert %float %sum", "float:5.5", floatAtomics + R"(
            %cell = OpVariable %CrossWorkgroup.half CrossWorkgroup #half:5
            %old = OpAtomicFAddEXT %half %cell #uint:1 #uint:0 #half:0.5; %sum = OpLoad %half %cell)"),
      truth("OpAtomicFlagTestAndSet %bool %out #uint:1 #uint:0", true,
            "%first = OpAtomicFlagTestAndSet %bool %out #uint:1 #uint:0"),
  };
}

std::vector<Expression> extended() {
  const std::string halves =
      R"(%array = OpTypeArray %half #uint:8; %storage = OpVariable %Function.array Function
      OpDecorate %storage Alignment 16; %h = OpAccessChain %Function.half %storage #uint:0;)";
  return {
      value("OpExtInst %float2 %std sqrt #float2:4,9", "float2:2,3"),
      value("OpExtInst %uint2 %std ilogb #double2:8,0.5", "uint2:3,-1"),
      value("OpExtInst %float %std length #float2:0,5", "float:5"),
      value("OpExtInst %float %std fclamp #float:7 #float:1 #float:2", "float:2"),
      value("OpLoad %uint2 %e", "uint2:4,0",
            "%e = OpVariable %Function.uint2 Function; %m = OpExtInst %float2 %std frexp #float2:8,0.5 %e"),
      truth("OpIsNan %bool %n", true, "%n = OpExtInst %double %std nan #ulong:1"),
      value("OpExtInst %uchar2 %std s_abs #uchar2:-128,-3", "uchar2:128,3"),
      value("OpExtInst %uint2 %std clz #uint2:0,1", "uint2:32,31"),
      value("OpExtInst %uchar %std u_add_sat #uchar:200 #uchar:100", "uchar:255"),
      value("OpExtInst %uint %std s_mul_hi #uint:-1 #uint:2", "uint:-1"),
      value("OpExtInst %uint %std u_mul_hi #uint:-1 #uint:2", "uint:1"),
      value("OpExtInst %ushort %std s_upsample #uchar:-1 #uchar:2", "ushort:0xff02"),
      value("OpExtInst %float2 %std select #float2:1,2 #float2:3,4 #uint2:-1,1", "float2:3,2"),
      value("OpExtInst %uint4 %std shuffle2 #uint2:1,2 #uint2:3,4 #uint4:3,0,2,1", "uint4:4,1,3,2"),
      value("OpExtInst %uint2 %std vloadn #ulong:1 %out 2", "uint2:7,8",
            "%v = OpExtInst %void %std vstoren #uint4:5,6,7,8 #ulong:0 %out"),
      value("OpExtInst %float %std vload_half #ulong:4 %h", "float:1.0009765625",
            halves + "%v = OpExtInst %void %std vstorea_halfn_r #float3:1.0001,2,3 #ulong:1 %h RTP"),
  };
}

}  // namespace

const std::vector<Expression>& expressions() {
  static const std::vector<Expression> all = [] {
    std::vector<Expression> list;
    for (const auto& family : {arithmetic(), conversions(), composites(), memory(), extended()}) {
      list.insert(list.end(), family.begin(), family.end());
    }
    return list;
  }();
  return all;
}

TEST_CASE_METHOD(SpirvFixture, "instructions give their specified values") {
  for (const Expression& expression : expressions()) {
    if (!takes(expression.statements)) continue;
    DYNAMIC_SECTION(expression.statements) {
      const std::vector<uint8_t> expected = constantBytes(expression.expected);
      const auto out = zeros<uint8_t>(128);
      run(kernel(built(load(assemble(expression))), "k"), {{1}}, out);
      std::vector<uint8_t> bytes = read(out);
      bytes.resize(expected.size());
      CHECK(bytes == expected);
    }
  }
}

}  // namespace test

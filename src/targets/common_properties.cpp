#include "targets/common_properties.hpp"

#include <CL/cl_ext.h>

#include <algorithm>
#include <array>

#include "compiler/spirv/support.hpp"
#include "runtime/host_memory.hpp"
#include "runtime/platform.hpp"
#include "runtime/printf.hpp"
#include "runtime/sync.hpp"

namespace poclstatic {
namespace {

constexpr auto commonExtensions = std::to_array<Offer>({
    {"cl_khr_3d_image_writes"},
    {"cl_khr_byte_addressable_store"},
    {"cl_khr_command_buffer", CL_MAKE_VERSION(0, 9, 8)},
    {"cl_khr_command_buffer_mutable_dispatch", CL_MAKE_VERSION(0, 9, 5)},
    {"cl_khr_create_command_queue"},
    {"cl_khr_depth_images"},
    {"cl_khr_device_uuid"},
    {"cl_khr_expect_assume"},
    {"cl_khr_extended_bit_ops"},
    {"cl_khr_extended_versioning"},
    {"cl_khr_fp16"},
    {"cl_khr_fp64"},
    {"cl_khr_global_int32_base_atomics"},
    {"cl_khr_global_int32_extended_atomics"},
    {"cl_khr_il_program"},
    {"cl_khr_image2d_from_buffer"},
    {"cl_khr_int64_base_atomics"},
    {"cl_khr_int64_extended_atomics"},
    {"cl_khr_integer_dot_product", CL_MAKE_VERSION(2, 0, 0)},
    {"cl_khr_local_int32_base_atomics"},
    {"cl_khr_local_int32_extended_atomics"},
    {"cl_khr_spirv_linkonce_odr"},
    {"cl_khr_spirv_no_integer_wrap_decoration"},
    {"cl_khr_spirv_queries"},
    {"cl_khr_srgb_image_writes"},
    {"cl_khr_subgroup_ballot"},
    {"cl_khr_subgroup_clustered_reduce"},
    {"cl_khr_subgroup_extended_types"},
    {"cl_khr_subgroup_non_uniform_arithmetic"},
    {"cl_khr_subgroup_non_uniform_vote"},
    {"cl_khr_subgroup_rotate"},
    {"cl_khr_subgroup_shuffle"},
    {"cl_khr_subgroup_shuffle_relative"},
    {"cl_khr_suggested_local_work_size"},
    {"cl_ext_cxx_for_opencl"},
    {"cl_ext_float_atomics"},
    {"cl_intel_required_subgroup_size"},
    {"cl_intel_subgroups"},
});

constexpr std::array commonFeatures{
    "__opencl_c_3d_image_writes",
    "__opencl_c_atomic_order_acq_rel",
    "__opencl_c_atomic_order_seq_cst",
    "__opencl_c_atomic_scope_all_devices",
    "__opencl_c_atomic_scope_device",
    "__opencl_c_ext_fp16_global_atomic_add",
    "__opencl_c_ext_fp16_global_atomic_load_store",
    "__opencl_c_ext_fp16_global_atomic_min_max",
    "__opencl_c_ext_fp16_local_atomic_add",
    "__opencl_c_ext_fp16_local_atomic_load_store",
    "__opencl_c_ext_fp16_local_atomic_min_max",
    "__opencl_c_ext_fp32_global_atomic_add",
    "__opencl_c_ext_fp32_global_atomic_min_max",
    "__opencl_c_ext_fp32_local_atomic_add",
    "__opencl_c_ext_fp32_local_atomic_min_max",
    "__opencl_c_ext_fp64_global_atomic_add",
    "__opencl_c_ext_fp64_global_atomic_min_max",
    "__opencl_c_ext_fp64_local_atomic_add",
    "__opencl_c_ext_fp64_local_atomic_min_max",
    "__opencl_c_fp64",
    "__opencl_c_generic_address_space",
    "__opencl_c_images",
    "__opencl_c_int64",
    "__opencl_c_integer_dot_product_input_4x8bit",
    "__opencl_c_integer_dot_product_input_4x8bit_packed",
    "__opencl_c_program_scope_global_variables",
    "__opencl_c_read_write_images",
    "__opencl_c_subgroups",
    "__opencl_c_work_group_collective_functions",
};

cl_name_version named(std::string_view name, cl_version version) {
  cl_name_version entry{version, {}};
  name.copy(entry.name, sizeof entry.name - 1);
  return entry;
}

void appendWord(std::string& text, const std::string& word) { text += (text.empty() ? "" : " ") + word; }

void describeIdentity(DeviceProperties& device) {
  device.setText(CL_DRIVER_VERSION, POCLSTATIC_VERSION);
  const bool compiles = compiler().isAvailable();
  device.setText(CL_DEVICE_PROFILE, profileName());
  device.set<cl_bool>(CL_DEVICE_COMPILER_AVAILABLE, compiles);
  device.set<cl_bool>(CL_DEVICE_LINKER_AVAILABLE, compiles);
  device.set<cl_version>(CL_DEVICE_NUMERIC_VERSION, CL_MAKE_VERSION(3, 1, 0));
  device.setText(CL_DEVICE_LATEST_CONFORMANCE_VERSION_PASSED, "v0000-01-01-00");
  for (const cl_device_info yes :
       {CL_DEVICE_AVAILABLE, CL_DEVICE_ENDIAN_LITTLE, CL_DEVICE_PREFERRED_INTEROP_USER_SYNC}) {
    device.set<cl_bool>(yes, CL_TRUE);
  }

  device.set<Uuid>(CL_DRIVER_UUID, uuidOf("poclstatic " POCLSTATIC_VERSION));
  device.set<cl_bool>(CL_DEVICE_LUID_VALID, CL_FALSE);
  device.set<std::array<cl_uchar, CL_LUID_SIZE>>(CL_DEVICE_LUID, {});
  device.set<cl_uint>(CL_DEVICE_NODE_MASK, 0);
}

void describeLanguages(DeviceProperties& device, const Offers& offers) {
  const auto lacks = [&](std::string_view feature) {
    return std::ranges::find(offers.features, feature) == offers.features.end();
  };
  std::string names;
  std::vector<cl_name_version> versions;
  for (const Offer& extension : offers.extensions) {
    appendWord(names, extension.name);
    versions.push_back(named(extension.name, extension.version));
  }
  device.setText(CL_DEVICE_EXTENSIONS, names);
  device.setList(CL_DEVICE_EXTENSIONS_WITH_VERSION, versions);

  versions.clear();
  for (const char* feature : offers.features) versions.push_back(named(feature, CL_MAKE_VERSION(3, 0, 0)));
  device.setList(CL_DEVICE_OPENCL_C_FEATURES, versions);

  versions.clear();
  for (const auto& [major, minor] : {std::pair{1U, 0U}, {1U, 1U}, {1U, 2U}, {2U, 0U}, {3U, 0U}, {3U, 1U}}) {
    // In 2.0 nothing is optional.
    if (major == 2 && (lacks("__opencl_c_pipes") || lacks("__opencl_c_device_enqueue"))) continue;
    versions.push_back(named("OpenCL C", CL_MAKE_VERSION(major, minor, 0)));
  }
  device.setList(CL_DEVICE_OPENCL_C_ALL_VERSIONS, versions);
  device.setText(CL_DEVICE_OPENCL_C_VERSION, "OpenCL C 3.1 ");
  device.set<cl_version>(CL_DEVICE_OPENCL_C_NUMERIC_VERSION_KHR, CL_MAKE_VERSION(3, 1, 0));
  device.set<cl_version>(CL_DEVICE_CXX_FOR_OPENCL_NUMERIC_VERSION_EXT, CL_MAKE_VERSION(1, 0, 0));

  names.clear();
  versions.clear();
  for (uint32_t minor = 0; minor <= spirv::newestMinorVersion; ++minor) {
    appendWord(names, "SPIR-V_1." + std::to_string(minor));
    versions.push_back(named("SPIR-V", CL_MAKE_VERSION(1, minor, 0)));
  }
  device.setText(CL_DEVICE_IL_VERSION, names);
  device.setList(CL_DEVICE_ILS_WITH_VERSION, versions);
  device.set<decltype(spirv::instructionSets)>(CL_DEVICE_SPIRV_EXTENDED_INSTRUCTION_SETS,
                                               spirv::instructionSets);
  device.set<decltype(spirv::extensions)>(CL_DEVICE_SPIRV_EXTENSIONS, spirv::extensions);
  std::vector<uint32_t> capabilities(spirv::capabilities.begin(), spirv::capabilities.end());
  if (lacks("__opencl_c_pipes")) std::erase(capabilities, spv::CapabilityPipes);
  if (lacks("__opencl_c_device_enqueue")) std::erase(capabilities, spv::CapabilityDeviceEnqueue);
  device.setList(CL_DEVICE_SPIRV_CAPABILITIES, capabilities);

  device.setText(CL_DEVICE_BUILT_IN_KERNELS, "");
  device.setList<cl_name_version>(CL_DEVICE_BUILT_IN_KERNELS_WITH_VERSION, {});
}

void describeArithmetic(DeviceProperties& device, cl_uint vectorBytes) {
  struct Width {
    cl_device_info native;
    cl_device_info preferred;
    cl_uint elementSize;
  };
  for (const Width& width :
       {Width{CL_DEVICE_NATIVE_VECTOR_WIDTH_CHAR, CL_DEVICE_PREFERRED_VECTOR_WIDTH_CHAR, 1},
        {CL_DEVICE_NATIVE_VECTOR_WIDTH_SHORT, CL_DEVICE_PREFERRED_VECTOR_WIDTH_SHORT, 2},
        {CL_DEVICE_NATIVE_VECTOR_WIDTH_INT, CL_DEVICE_PREFERRED_VECTOR_WIDTH_INT, 4},
        {CL_DEVICE_NATIVE_VECTOR_WIDTH_LONG, CL_DEVICE_PREFERRED_VECTOR_WIDTH_LONG, 8},
        {CL_DEVICE_NATIVE_VECTOR_WIDTH_HALF, CL_DEVICE_PREFERRED_VECTOR_WIDTH_HALF, 2},
        {CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT, CL_DEVICE_PREFERRED_VECTOR_WIDTH_FLOAT, 4},
        {CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE, CL_DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE, 8}}) {
    device.set<cl_uint>(width.native, std::clamp(vectorBytes / width.elementSize, 1U, 16U));
    device.set<cl_uint>(width.preferred, 1);  // Work-items fill the vectors.
  }

  constexpr cl_device_fp_config ieee = CL_FP_DENORM | CL_FP_INF_NAN | CL_FP_ROUND_TO_NEAREST | CL_FP_FMA;
  device.set<cl_device_fp_config>(CL_DEVICE_HALF_FP_CONFIG, ieee);
  device.set<cl_device_fp_config>(CL_DEVICE_SINGLE_FP_CONFIG, ieee | CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT);
  device.set<cl_device_fp_config>(CL_DEVICE_DOUBLE_FP_CONFIG,
                                  ieee | CL_FP_ROUND_TO_ZERO | CL_FP_ROUND_TO_INF);

  device.set<cl_device_integer_dot_product_capabilities>(
      CL_DEVICE_INTEGER_DOT_PRODUCT_CAPABILITIES,
      CL_DEVICE_INTEGER_DOT_PRODUCT_INPUT_4x8BIT | CL_DEVICE_INTEGER_DOT_PRODUCT_INPUT_4x8BIT_PACKED);
  for (const cl_device_info name : {CL_DEVICE_INTEGER_DOT_PRODUCT_ACCELERATION_PROPERTIES_8BIT,
                                    CL_DEVICE_INTEGER_DOT_PRODUCT_ACCELERATION_PROPERTIES_4x8BIT_PACKED}) {
    device.set<cl_device_integer_dot_product_acceleration_properties>(name, {});
  }
}

void describeAtomics(DeviceProperties& device) {
  constexpr cl_device_atomic_capabilities all =
      CL_DEVICE_ATOMIC_ORDER_RELAXED | CL_DEVICE_ATOMIC_ORDER_ACQ_REL | CL_DEVICE_ATOMIC_ORDER_SEQ_CST |
      CL_DEVICE_ATOMIC_SCOPE_WORK_GROUP | CL_DEVICE_ATOMIC_SCOPE_DEVICE | CL_DEVICE_ATOMIC_SCOPE_ALL_DEVICES;
  device.set<cl_device_atomic_capabilities>(CL_DEVICE_ATOMIC_MEMORY_CAPABILITIES, all);
  device.set<cl_device_atomic_capabilities>(CL_DEVICE_ATOMIC_FENCE_CAPABILITIES,
                                            all | CL_DEVICE_ATOMIC_SCOPE_WORK_ITEM);
  for (const cl_device_info name :
       {CL_DEVICE_HALF_FP_ATOMIC_CAPABILITIES_EXT, CL_DEVICE_SINGLE_FP_ATOMIC_CAPABILITIES_EXT,
        CL_DEVICE_DOUBLE_FP_ATOMIC_CAPABILITIES_EXT}) {
    device.set<cl_device_fp_atomic_capabilities_ext>(
        name, CL_DEVICE_GLOBAL_FP_ATOMIC_LOAD_STORE_EXT | CL_DEVICE_GLOBAL_FP_ATOMIC_ADD_EXT |
                  CL_DEVICE_GLOBAL_FP_ATOMIC_MIN_MAX_EXT | CL_DEVICE_LOCAL_FP_ATOMIC_LOAD_STORE_EXT |
                  CL_DEVICE_LOCAL_FP_ATOMIC_ADD_EXT | CL_DEVICE_LOCAL_FP_ATOMIC_MIN_MAX_EXT);
  }
  device.set<cl_uint>(CL_DEVICE_PREFERRED_PLATFORM_ATOMIC_ALIGNMENT, cacheLine);
  device.set<cl_uint>(CL_DEVICE_PREFERRED_GLOBAL_ATOMIC_ALIGNMENT, cacheLine);
  device.set<cl_uint>(CL_DEVICE_PREFERRED_LOCAL_ATOMIC_ALIGNMENT, 0);
}

void describeMemory(DeviceProperties& device) {
  device.set<cl_uint>(CL_DEVICE_ADDRESS_BITS, 64);
  device.set<cl_uint>(CL_DEVICE_MEM_BASE_ADDR_ALIGN, HostMemory::minAlignment * 8);
  device.set<cl_uint>(CL_DEVICE_MIN_DATA_TYPE_ALIGN_SIZE, HostMemory::minAlignment);
  device.set<cl_device_mem_cache_type>(CL_DEVICE_GLOBAL_MEM_CACHE_TYPE, CL_READ_WRITE_CACHE);
  device.set<cl_ulong>(CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE, std::min(size_t{4} << 20, hostMemorySize() / 2));
  device.set<cl_uint>(CL_DEVICE_MAX_CONSTANT_ARGS, 128);
  device.set<size_t>(CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE, maxGlobalVariableSize);
  device.set<size_t>(CL_DEVICE_GLOBAL_VARIABLE_PREFERRED_TOTAL_SIZE, maxGlobalVariableSize);
  device.set<cl_bool>(CL_DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT, CL_TRUE);
}

void describeImages(DeviceProperties& device) {
  device.set<cl_bool>(CL_DEVICE_IMAGE_SUPPORT, CL_TRUE);
  for (const cl_device_info name : {CL_DEVICE_MAX_READ_IMAGE_ARGS, CL_DEVICE_MAX_WRITE_IMAGE_ARGS,
                                    CL_DEVICE_MAX_READ_WRITE_IMAGE_ARGS, CL_DEVICE_MAX_SAMPLERS}) {
    device.set<cl_uint>(name, 128);
  }
  device.set<size_t>(CL_DEVICE_IMAGE2D_MAX_WIDTH, 16384);
  device.set<size_t>(CL_DEVICE_IMAGE2D_MAX_HEIGHT, 16384);
  for (const cl_device_info name : {CL_DEVICE_IMAGE3D_MAX_WIDTH, CL_DEVICE_IMAGE3D_MAX_HEIGHT,
                                    CL_DEVICE_IMAGE3D_MAX_DEPTH, CL_DEVICE_IMAGE_MAX_ARRAY_SIZE}) {
    device.set<size_t>(name, 2048);
  }
  device.set<size_t>(CL_DEVICE_IMAGE_MAX_BUFFER_SIZE, std::min(size_t{1} << 27, hostMemorySize() / 32));
  device.set<cl_uint>(CL_DEVICE_IMAGE_PITCH_ALIGNMENT, 1);
  device.set<cl_uint>(CL_DEVICE_IMAGE_BASE_ADDRESS_ALIGNMENT, 1);
}

void describeExecution(DeviceProperties& device) {
  device.set<cl_uint>(CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS, 3);
  device.set<cl_bool>(CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT, CL_TRUE);
  device.set<cl_bool>(CL_DEVICE_WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT, CL_TRUE);
  device.set<decltype(subGroupSizes)>(CL_DEVICE_SUB_GROUP_SIZES_INTEL, subGroupSizes);
  device.set<cl_bool>(CL_DEVICE_SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS, CL_FALSE);
  device.set<size_t>(CL_DEVICE_MAX_PARAMETER_SIZE, 4096);
  device.set<size_t>(CL_DEVICE_PRINTF_BUFFER_SIZE, printfBufferSize);
  device.set<size_t>(CL_DEVICE_PROFILING_TIMER_RESOLUTION, 1);
}

void describeQueues(DeviceProperties& device) {
  for (const cl_device_info name :
       {CL_DEVICE_QUEUE_ON_HOST_PROPERTIES, CL_DEVICE_COMMAND_BUFFER_SUPPORTED_QUEUE_PROPERTIES_KHR}) {
    device.set<cl_command_queue_properties>(
        name, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE);
  }

  device.set<cl_device_command_buffer_capabilities_khr>(
      CL_DEVICE_COMMAND_BUFFER_CAPABILITIES_KHR,
      CL_COMMAND_BUFFER_CAPABILITY_KERNEL_PRINTF_KHR | CL_COMMAND_BUFFER_CAPABILITY_SIMULTANEOUS_USE_KHR);
  device.set<cl_command_queue_properties>(CL_DEVICE_COMMAND_BUFFER_REQUIRED_QUEUE_PROPERTIES_KHR, 0);
  device.set<cl_mutable_dispatch_fields_khr>(
      CL_DEVICE_MUTABLE_DISPATCH_CAPABILITIES_KHR,
      CL_MUTABLE_DISPATCH_GLOBAL_OFFSET_KHR | CL_MUTABLE_DISPATCH_GLOBAL_SIZE_KHR |
          CL_MUTABLE_DISPATCH_LOCAL_SIZE_KHR | CL_MUTABLE_DISPATCH_ARGUMENTS_KHR |
          CL_MUTABLE_DISPATCH_EXEC_INFO_KHR);
}

}  // namespace

Offers::Offers(std::span<const Offer> moreExtensions, std::span<const char* const> moreFeatures)
    : extensions(commonExtensions.begin(), commonExtensions.end()),
      features(commonFeatures.begin(), commonFeatures.end()) {
  extensions.insert(extensions.end(), moreExtensions.begin(), moreExtensions.end());
  if (!compiler().isAvailable()) extensions.push_back({"cles_khr_int64"});
  features.insert(features.end(), moreFeatures.begin(), moreFeatures.end());
}

LanguageSupport Offers::language() const {
  LanguageSupport support{{}, {features.begin(), features.end()}};
  for (const Offer& extension : extensions) support.extensions.emplace_back(extension.name);
  return support;
}

Uuid uuidOf(const std::string& text) {
  Uuid bytes{};
  for (size_t at = 0; at < text.size(); ++at) bytes[at % bytes.size()] += static_cast<cl_uchar>(text[at]);
  return bytes;
}

DeviceProperties commonProperties(const Offers& offers, cl_uint vectorBytes) {
  DeviceProperties device;
  describeIdentity(device);
  describeLanguages(device, offers);
  describeArithmetic(device, vectorBytes);
  describeAtomics(device);
  describeMemory(device);
  describeImages(device);
  describeExecution(device);
  describeQueues(device);
  return device;
}

}  // namespace poclstatic

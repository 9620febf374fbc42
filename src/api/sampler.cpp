#include "runtime/sampler.hpp"

#include "api/info.hpp"

using namespace poclstatic;

namespace {

void setOption(SamplerOptions& options, cl_sampler_properties name, cl_sampler_properties value) {
  switch (name) {
    case CL_SAMPLER_NORMALIZED_COORDS:
      require(value == CL_TRUE || value == CL_FALSE, CL_INVALID_VALUE,
              "normalized_coords is neither CL_TRUE nor CL_FALSE");
      options.normalised = value == CL_TRUE;
      break;
    case CL_SAMPLER_ADDRESSING_MODE:
      require(value >= CL_ADDRESS_NONE && value <= CL_ADDRESS_MIRRORED_REPEAT, CL_INVALID_VALUE,
              "the addressing mode is unknown");
      options.addressing = static_cast<cl_addressing_mode>(value);
      break;
    case CL_SAMPLER_FILTER_MODE:
      require(value == CL_FILTER_NEAREST || value == CL_FILTER_LINEAR, CL_INVALID_VALUE,
              "the filter mode is unknown");
      options.filter = static_cast<cl_filter_mode>(value);
      break;
    default: fail(CL_INVALID_VALUE, "a sampler property is unknown");
  }
}

void describe(const Sampler& sampler, cl_sampler_info name, const InfoReply& reply) {
  const SamplerOptions& options = sampler.options();
  switch (name) {
    case CL_SAMPLER_REFERENCE_COUNT: return reply.as<cl_uint>(sampler.referenceCount());
    case CL_SAMPLER_CONTEXT: return reply.handle(&sampler.context());
    case CL_SAMPLER_NORMALIZED_COORDS: return reply.as<cl_bool>(options.normalised ? CL_TRUE : CL_FALSE);
    case CL_SAMPLER_ADDRESSING_MODE: return reply.as<cl_addressing_mode>(options.addressing);
    case CL_SAMPLER_FILTER_MODE: return reply.as<cl_filter_mode>(options.filter);
    case CL_SAMPLER_PROPERTIES: return reply.list<cl_sampler_properties>(options.properties);
    default: failUnknownQuery();
  }
}

}  // namespace

cl_sampler clCreateSamplerWithProperties(cl_context contextHandle, const cl_sampler_properties* properties,
                                         cl_int* error) {
  return guarded(contextHandle, error, [&] {
    auto& context = unwrap<Context>(contextHandle);
    SamplerOptions options;
    options.properties = readProperties(properties, CL_INVALID_VALUE,
                                        [&](auto name, auto value) { setOption(options, name, value); });
    return publish(make<Sampler>(context, std::move(options)));
  });
}

cl_sampler clCreateSampler(cl_context contextHandle, cl_bool normalised, cl_addressing_mode addressing,
                           cl_filter_mode filter, cl_int* error) {
  return guarded(contextHandle, error, [&] {
    auto& context = unwrap<Context>(contextHandle);
    SamplerOptions options;
    setOption(options, CL_SAMPLER_NORMALIZED_COORDS, normalised);
    setOption(options, CL_SAMPLER_ADDRESSING_MODE, addressing);
    setOption(options, CL_SAMPLER_FILTER_MODE, filter);
    return publish(make<Sampler>(context, std::move(options)));
  });
}

cl_int clRetainSampler(cl_sampler sampler) { return retain<Sampler>(sampler); }

cl_int clReleaseSampler(cl_sampler sampler) { return release<Sampler>(sampler); }

cl_int clGetSamplerInfo(cl_sampler sampler, cl_sampler_info name, size_t capacity, void* value,
                        size_t* size) {
  return guarded(sampler, [&] { describe(unwrap<Sampler>(sampler), name, {capacity, value, size}); });
}

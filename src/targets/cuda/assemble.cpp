#include "targets/cuda/assemble.hpp"

#include "compiler/cache.hpp"
#include "compiler/isolation.hpp"
#include "compiler/serialise.hpp"
#include "targets/cuda/codegen/generate.hpp"
#include "targets/cuda/stored_code.hpp"

namespace poclstatic::cuda {

void fields(auto& archive, Any<Facts::Value> auto& value) { archive(value.argument, value.bits); }

void fields(auto& archive, Any<Facts> auto& facts) {
  archive(facts.dimensions, facts.localSize, facts.smallIds, facts.aligned, facts.room, facts.unaliased,
          facts.quick, facts.values, facts.smallBuffers);
}

void fields(auto& archive, Any<Variant> auto& variant) {
  archive(variant.code, variant.usesGroups, variant.usesScratch, variant.isQuick, variant.itemsPerThread,
          variant.warpWidth, variant.tally);
}

namespace {

std::string cubinOf(const Stream& stream, std::string& ptx) {
  const Driver& driver = stream.driver();
  const Stream::Scope scope(stream);
  std::array<char, 2048> log{};
  std::array options{CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
  std::array<void*, 2> values{log.data(), std::bit_cast<void*>(log.size() - 1)};
  CUlinkState link = nullptr;
  driver.check(driver.cuLinkCreate(options.size(), options.data(), values.data(), &link),
               "starting the assembler");
  const std::unique_ptr<CUlinkState_st, decltype(driver.cuLinkDestroy)> owner(link, driver.cuLinkDestroy);
  void* cubin = nullptr;
  size_t size = 0;
  CUresult result =
      driver.cuLinkAddData(link, CU_JIT_INPUT_PTX, ptx.data(), ptx.size() + 1, "kernel", 0, nullptr, nullptr);
  if (result == CUDA_SUCCESS) result = driver.cuLinkComplete(link, &cubin, &size);
  driver.check(result, (std::string("assembling the kernel\n") + log.data()).c_str());
  return {static_cast<const char*>(cubin), size};
}

}  // namespace

std::string packVariant(const Variant& variant) { return serialise(variant); }

Variant unpackVariant(const std::string& bytes) {
  Variant variant;
  Reader{bytes}(variant);
  return variant;
}

Variant assemble(const Target& target, const Module& module, const KernelInfo& kernel, const Facts& facts) {
  const std::string key =
      serialise("cuda", module.digest, kernel.name, target.capability, target.stream.driver().version, facts);
  if (const auto cached = module.hints.contains("dump") ? std::nullopt : cache::load(key))
    return unpackVariant(*cached);
  Variant variant;
  // The driver's assembler needs a large stack too.
  runIsolated([&] {
    variant = generatePtx(module, kernel, facts, target.capability);
    variant.code = cubinOf(target.stream, variant.code);
  });
  cache::store(key, packVariant(variant));
  return variant;
}

}  // namespace poclstatic::cuda

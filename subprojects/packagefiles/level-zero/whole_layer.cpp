// The validation layer, with its checks of parameters and of handles' lifetimes.
#include <mutex>

#include "source/layers/validation/ze_validation_layer.cpp"
#include "source/utils/logging.cpp"

// This version keeps its tables of handles without a lock, so each statement that uses them gets one. The
// calls into the driver are other statements, and stay concurrent.
namespace validation_layer {
static std::recursive_mutex tables;
struct Locked {
  std::lock_guard<std::recursive_mutex> lock{tables};
  context_t& guarded = context;
};
}  // namespace validation_layer
#define context Locked().guarded

#include "ze_handle_lifetime.cpp"
#include "ze_parameter_validation.cpp"
#include "zes_handle_lifetime.cpp"
#include "zes_parameter_validation.cpp"
#include "zet_handle_lifetime.cpp"
#include "zet_parameter_validation.cpp"

// Each of these has a static function of that name.
#include "ze_valddi.cpp"
#define logAndPropagateResult logAndPropagateSysmanResult
#include "zes_valddi.cpp"
#undef logAndPropagateResult
#define logAndPropagateResult logAndPropagateToolsResult
#include "zet_valddi.cpp"

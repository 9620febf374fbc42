#pragma once

namespace bench {

/// What plain native code reaches on all the cores that this process may use, per second.
struct Ceilings {
  double flops = 0;
  /// Bytes read plus bytes written.
  double copy = 0;
  double fill = 0;
};

Ceilings measureCeilings();

}  // namespace bench

#pragma once

namespace bench {

/// What plain native code reaches on all the cores that this process may use, per second.
struct Ceilings {
  double flops = 0;
  /// Bytes read plus bytes written.
  double copy = 0;
  double fill = 0;
};

/// The least that a row must compute, move and fill.
struct Demand {
  double flops = 0;
  double traffic = 0;
  double filled = 0;
};

Ceilings measureCeilings();

}  // namespace bench

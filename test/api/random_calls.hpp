#pragma once

#include <cstdint>
#include <span>

namespace test {

/// Makes the calls that the bytes spell out, with live, stale and mistyped handles and any sizes, then
/// releases everything. Throws if a call accepts a bad handle, or if the context outlives its objects.
void makeRandomCalls(std::span<const uint8_t> script);

}  // namespace test

// Device code has no C library. This is all that SLEEF uses of this header.
#pragma once

#define memcpy __builtin_memcpy

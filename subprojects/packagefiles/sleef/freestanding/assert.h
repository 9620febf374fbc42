// Device code has no C library. SLEEF includes this header but uses nothing of it.

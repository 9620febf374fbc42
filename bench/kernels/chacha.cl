#define QUARTER(a, b, c, d)                                                                              \
  a += b, d = rotate(d ^ a, 16u), c += d, b = rotate(b ^ c, 12u), a += b, d = rotate(d ^ a, 8u), c += d, \
          b = rotate(b ^ c, 7u)

// The ChaCha20 permutation of one block for each work-item, folded to a word as a key search would.
__kernel void chacha(__constant uint* seed, __global uint* digests) {
  uint x[16];
  for (int i = 0; i < 16; i++) x[i] = seed[i];
  x[12] = get_global_id(0);
  for (int round = 0; round < 10; round++) {
    QUARTER(x[0], x[4], x[8], x[12]);
    QUARTER(x[1], x[5], x[9], x[13]);
    QUARTER(x[2], x[6], x[10], x[14]);
    QUARTER(x[3], x[7], x[11], x[15]);
    QUARTER(x[0], x[5], x[10], x[15]);
    QUARTER(x[1], x[6], x[11], x[12]);
    QUARTER(x[2], x[7], x[8], x[13]);
    QUARTER(x[3], x[4], x[9], x[14]);
  }
  uint digest = 0;
  for (int i = 0; i < 16; i++) digest ^= x[i];
  digests[get_global_id(0)] = digest;
}

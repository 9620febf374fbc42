__kernel void crc32(__global const uchar* packets, __constant uint* table, __global uint* checksums,
                    int length, int count) {
  int id = get_global_id(0);
  if (id >= count) return;
  __global const uchar* packet = packets + id * length;
  uint crc = 0xffffffffu;
  for (int i = 0; i < length; i++) crc = table[(crc ^ packet[i]) & 0xff] ^ (crc >> 8);
  checksums[id] = ~crc;
}

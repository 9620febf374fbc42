// Every work-item runs its own short stack-free program, as in genetic programming.
__kernel void interpreter(__global const uchar* programs, __global int* results, int length, int n) {
  int id = get_global_id(0);
  if (id >= n) return;
  uint a = id;
  uint b = 1;
  for (int pc = 0; pc < length; pc++) {
    uchar instruction = programs[pc * n + id];
    uint operand = instruction >> 3;
    switch (instruction & 7) {
      case 0: a += operand; break;
      case 1: a *= b | 1; break;
      case 2: b ^= a; break;
      case 3: a = rotate(a, operand); break;
      case 4: b += a >> operand; break;
      case 5:
        if (a & 1) pc++;
        break;
      default: a -= b;
    }
  }
  results[id] = a ^ b;
}

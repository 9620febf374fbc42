#define LONGEST 32

__kernel void edit_distance(__global const uchar* words, __constant uchar* query, __global int* result,
                            int length, int count) {
  int id = get_global_id(0);
  if (id >= count) return;
  int row[LONGEST + 1];
  for (int j = 0; j <= length; j++) row[j] = j;
  for (int i = 1; i <= length; i++) {
    uchar letter = words[id * length + i - 1];
    int diagonal = row[0];
    row[0] = i;
    for (int j = 1; j <= length; j++) {
      int replaced = diagonal + (letter == query[j - 1] ? 0 : 1);
      diagonal = row[j];
      row[j] = min(replaced, min(row[j], row[j - 1]) + 1);
    }
  }
  result[id] = row[length];
}

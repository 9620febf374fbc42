kernel void smooth(global const float* in, global float* out, int n) {
  local float tile[16];
  int i = get_global_id(0);
  int l = get_local_id(0);
  tile[l] = in[i + 1];
  float left = l > 0 ? tile[l - 1] : 0;
  out[i] = (left + tile[l]) / 2;
}

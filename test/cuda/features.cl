// Between them, these kernels use each thing that the CUDA target lowers in a way of its own.
typedef struct {
  char tag;
  global int* pointer;
  double4 wide;
} Record;

global int counter = 5;
global int* global where = &counter;
constant short table[] = {3, 1, 4, 1, 5, 9, 2, 6};

__attribute__((noinline)) Record advanced(Record record, int* any) {
  record.tag += to_local(any) ? 1 : to_private(any) ? 2 : *any;
  return record;
}

kernel void spaces(global Record* out, Record in, local int* shared, constant int* fixed, char3 small, long16 large) {
  local int own[4];
  int mine = table[get_global_id(0) % 8] + *where + small.y + large.s7;
  own[get_local_id(0) % 4] = shared[0] = *fixed;
  barrier(CLK_LOCAL_MEM_FENCE);
  int* choices[] = {&mine, own, shared, in.pointer, NULL};
  *out = advanced(in, choices[mine % 5]);
  printf("%d %s %v2hlf\n", mine, "text", (float2)1);
}

#pragma OPENCL EXTENSION cl_khr_fp16 : enable
kernel void atomics(global atomic_int* i, global atomic_ulong* l, global atomic_float* f, global atomic_double* d,
                    global atomic_half* h, local int* legacy) {
  int expected = atomic_load_explicit(i, memory_order_acquire, memory_scope_work_group);
  atomic_compare_exchange_strong(i, &expected, atomic_xchg(legacy, atomic_inc(legacy)));
  atomic_store(l, atomic_fetch_max(l, 7));
  atomic_fetch_min(f, atomic_fetch_add(f, 1.0f));
  atomic_exchange(d, atomic_fetch_sub(d, 1.0));
  atomic_store(h, atomic_exchange(h, atomic_fetch_max(h, atomic_fetch_add(h, atomic_load(h)))));
  atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_seq_cst, memory_scope_device);
  mem_fence(CLK_GLOBAL_MEM_FENCE);
}

kernel void collectives(global double* out, local float4* tile, global const float4* in) {
  event_t copied = async_work_group_copy(tile, in, 16, 0);
  wait_group_events(1, &copied);
  double x = sub_group_reduce_add(tile[0].x) + work_group_scan_exclusive_max((long)get_local_linear_id());
  if (get_sub_group_local_id() % 3 == 0) {
    x += sub_group_non_uniform_scan_inclusive_mul(x) + sub_group_clustered_reduce_min((uchar)x, 4);
    x += sub_group_ballot(x > 0).x + sub_group_shuffle_xor(x, 3);
  }
  sub_group_barrier(CLK_LOCAL_MEM_FENCE);
  out[get_global_linear_id()] = x + get_num_groups(1) + get_enqueued_local_size(2) + get_work_dim();
}

kernel void images(read_only image2d_t in, sampler_t sampler, write_only image3d_t out) {
  const float4 colour = read_imagef(in, sampler, (float2)(get_global_id(0), get_global_id(1)));
  write_imagef(out, (int4)(get_image_width(in) - 1, 0, 0, 0), colour);
}

kernel void arithmetic(global float4* f, global double* d, global half8* h, global ulong* l) {
  float4 whole;
  f[0] = exp(f[1]) / native_powr(f[2], rsqrt(f[3])) + fmax(sincos(f[4], &whole), 1.0f) + whole;
  d[0] = sin(d[1]) + pow(d[2], d[3]) + lgamma(d[4]) + fmod(d[5], d[6]) + convert_float_rtz(l[3]);
  h[0] = tan(h[1]) * h[2] / sqrt(h[3]) + convert_half8_rtp((double8)d[7]);
  l[0] = mul_hi(l[1], l[2]) + mad_sat(l[3], l[4], l[5]) + rotate(l[6], l[7]) + clz(l[8]) / l[9];
}

typedef struct {
  float kx, ky, kz, magnitude;
} Sample;

// A non-uniform Fourier sum, as in magnetic resonance imaging.
__kernel void fourier_sum(__global const float* x, __global const float* y, __global const float* z,
                          __constant Sample* samples, int count, __global float* real,
                          __global float* imaginary) {
  int i = get_global_id(0);
  float re = 0.0f;
  float im = 0.0f;
  for (int k = 0; k < count; k++) {
    float angle = 2.0f * M_PI_F * (samples[k].kx * x[i] + samples[k].ky * y[i] + samples[k].kz * z[i]);
    re += samples[k].magnitude * cos(angle);
    im += samples[k].magnitude * sin(angle);
  }
  real[i] = re;
  imaginary[i] = im;
}

/* A 5 x 5 median filter in OpenCL, checked against plain C.
 *
 *   median-filter [INPUT.pgm [OUTPUT.pgm]]
 *
 * Without a file it filters a generated image with salt-and-pepper noise. */
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "../check.h"
#include "pgm.h"

enum { RADIUS = 2, SIDE = 2 * RADIUS + 1, TILE = 16, RUNS = 5 };

static const char* const source =
    "#define SIDE (2 * RADIUS + 1)\n"
    "#define SPAN (TILE + 2 * RADIUS)\n"
    "kernel void median(global const ushort* in, global ushort* out, int width, int height) {\n"
    "  local ushort tile[SPAN][SPAN];\n"
    "  int x = get_global_id(0), lx = get_local_id(0);\n"
    "  int y = get_global_id(1), ly = get_local_id(1);\n"
    "  for (int j = ly; j < SPAN; j += TILE)\n"
    "    for (int i = lx; i < SPAN; i += TILE)\n"
    "      tile[j][i] = in[clamp(y - ly + j - RADIUS, 0, height - 1) * width +\n"
    "                      clamp(x - lx + i - RADIUS, 0, width - 1)];\n"
    "  barrier(CLK_LOCAL_MEM_FENCE);\n"
    "  // The median is the largest value that at most half of the window is below.\n"
    "  int median = 0;\n"
    "  for (int bit = TOP_BIT; bit > 0; bit >>= 1) {\n"
    "    int below = 0;\n"
    "    for (int j = 0; j < SIDE; j++)\n"
    "      for (int i = 0; i < SIDE; i++) below += tile[ly + j][lx + i] < (median | bit);\n"
    "    if (below <= SIDE * SIDE / 2) median |= bit;\n"
    "  }\n"
    "  if (x < width && y < height) out[y * width + x] = median;\n"
    "}\n";

static void quitOn(const char* problem, const char* subject) {
  if (!problem) return;
  fprintf(stderr, "median-filter: %s: %s\n", subject, problem);
  exit(EXIT_FAILURE);
}

static double milliseconds(void) {
  struct timespec now;
  timespec_get(&now, TIME_UTC);
  return (double)now.tv_sec * 1e3 + (double)now.tv_nsec * 1e-6;
}

static size_t bytesOf(const Image* image) { return sizeof(uint16_t) * image->width * image->height; }

static Image allocateLike(Image image) {
  image.pixels = malloc(bytesOf(&image));
  quitOn(image.pixels ? NULL : "out of memory", "image");
  return image;
}

static Image noisyImage(void) {
  const Image image = allocateLike((Image){1920, 1080, 255, NULL});
  uint32_t random = 1;
  for (int i = 0; i < image.width * image.height; i++) {
    random = random * 1664525U + 1013904223U;
    const int x = i % image.width;
    const int y = i / image.width;
    const uint32_t chance = random >> 28;
    image.pixels[i] = chance < 2 ? chance * 255 : (uint32_t)(x / 16 + (x / 120 + y / 120) % 2 * 120);
  }
  return image;
}

static int clampIndex(int index, int size) {
  if (index < 0) return 0;
  return index < size ? index : size - 1;
}

static uint16_t medianAt(const Image* image, int x, int y) {
  uint16_t sorted[SIDE * SIDE];
  for (int count = 0; count < SIDE * SIDE; count++) {
    const int row = clampIndex(y + count / SIDE - RADIUS, image->height);
    const uint16_t value =
        image->pixels[row * image->width + clampIndex(x + count % SIDE - RADIUS, image->width)];
    int slot = count;
    for (; slot > 0 && sorted[slot - 1] > value; slot--) sorted[slot] = sorted[slot - 1];
    sorted[slot] = value;
  }
  return sorted[SIDE * SIDE / 2];
}

static void filterInC(const Image* in, Image* out) {
  const double start = milliseconds();
  for (int y = 0; y < in->height; y++) {
    for (int x = 0; x < in->width; x++) out->pixels[y * in->width + x] = medianAt(in, x, y);
  }
  printf("plain C:  %.1f ms, sorting each window on one core\n", milliseconds() - start);
}

static cl_kernel buildKernel(cl_context context, int white) {
  cl_int code = CL_SUCCESS;
  const char* text = source;
  cl_program program = clCreateProgramWithSource(context, 1, &text, NULL, &code);
  check(code, "clCreateProgramWithSource");
  char options[64];
  snprintf(options, sizeof options, "-DRADIUS=%d -DTILE=%d -DTOP_BIT=%d", RADIUS, TILE,
           white > 255 ? 32768 : 128);
  check(clBuildProgram(program, 0, NULL, options, NULL, NULL), "clBuildProgram");
  cl_kernel kernel = clCreateKernel(program, "median", &code);
  check(code, "clCreateKernel");
  clReleaseProgram(program);
  return kernel;
}

static void filterInOpenCL(const Image* in, Image* out) {
  const double start = milliseconds();
  cl_platform_id platform = NULL;
  cl_device_id device = NULL;
  check(clGetPlatformIDs(1, &platform, NULL), "clGetPlatformIDs");
  check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_DEFAULT, 1, &device, NULL), "clGetDeviceIDs");
  char name[256];
  check(clGetPlatformInfo(platform, CL_PLATFORM_NAME, sizeof name, name, NULL), "clGetPlatformInfo");
  printf("platform: %s\n", name);

  cl_int code = CL_SUCCESS;
  cl_context context = clCreateContext(NULL, 1, &device, explain, NULL, &code);
  check(code, "clCreateContext");
  cl_command_queue queue = clCreateCommandQueueWithProperties(context, device, NULL, &code);
  check(code, "clCreateCommandQueueWithProperties");
  cl_mem input =
      clCreateBuffer(context, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, bytesOf(in), in->pixels, &code);
  check(code, "clCreateBuffer");
  cl_mem output = clCreateBuffer(context, CL_MEM_WRITE_ONLY, bytesOf(in), NULL, &code);
  check(code, "clCreateBuffer");

  cl_kernel kernel = buildKernel(context, in->white);
  check(clSetKernelArg(kernel, 0, sizeof(cl_mem), &input), "clSetKernelArg");
  check(clSetKernelArg(kernel, 1, sizeof(cl_mem), &output), "clSetKernelArg");
  check(clSetKernelArg(kernel, 2, sizeof(int), &in->width), "clSetKernelArg");
  check(clSetKernelArg(kernel, 3, sizeof(int), &in->height), "clSetKernelArg");

  const size_t local[2] = {TILE, TILE};
  const size_t global[2] = {((size_t)in->width + TILE - 1) / TILE * TILE,
                            ((size_t)in->height + TILE - 1) / TILE * TILE};
  double first = 0;
  double best = 0;
  for (int run = 0; run < RUNS; run++) {
    const double launched = milliseconds();
    check(clEnqueueNDRangeKernel(queue, kernel, 2, NULL, global, local, 0, NULL, NULL),
          "clEnqueueNDRangeKernel");
    check(clFinish(queue), "clFinish");
    const double finished = milliseconds();
    if (run == 0) first = finished - start;
    if (run == 0 || finished - launched < best) best = finished - launched;
  }
  check(clEnqueueReadBuffer(queue, output, CL_TRUE, 0, bytesOf(out), out->pixels, 0, NULL, NULL),
        "clEnqueueReadBuffer");
  printf("OpenCL:   %.1f ms, the best of %d runs; %.1f ms from start to first result\n", best, RUNS, first);

  clReleaseKernel(kernel);
  clReleaseMemObject(output);
  clReleaseMemObject(input);
  clReleaseCommandQueue(queue);
  clReleaseContext(context);
}

int main(int argc, char** argv) {
  if (argc > 3 || (argc > 1 && argv[1][0] == '-')) quitOn("median-filter [INPUT.pgm [OUTPUT.pgm]]", "usage");
  Image in;
  if (argc > 1) {
    quitOn(readPgm(argv[1], &in), argv[1]);
  } else {
    in = noisyImage();
  }
  printf("image:    %d x %d\n", in.width, in.height);

  Image out = allocateLike(in);
  Image expected = allocateLike(in);
  filterInOpenCL(&in, &out);
  filterInC(&in, &expected);
  quitOn(memcmp(out.pixels, expected.pixels, bytesOf(&in)) == 0 ? NULL : "the results differ", "check");
  puts("The results are equal.");
  if (argc > 2) quitOn(writePgm(argv[2], &out), argv[2]);

  free(expected.pixels);
  free(out.pixels);
  free(in.pixels);
  return EXIT_SUCCESS;
}

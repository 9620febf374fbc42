/* Heat spreading through a plate, whose rows are shared among MPI ranks.
 *
 *   mpirun -n RANKS stencil [OUTPUT]
 *
 * Each rank holds its rows and a halo, a copy of the nearest row of each neighbour. OUTPUT gets the last
 * temperatures, as floats. */
#include <mpi.h>

#include "../check.h"

enum { WIDTH = 512, HEIGHT = 510, STEPS = 200, ROW_BYTES = WIDTH * sizeof(float) };

static const char* const source =
    "kernel void diffuse(global const float* old, global float* next) {\n"
    "  int width = get_global_size(0), x = get_global_id(0), at = (get_global_id(1) + 1) * width + x;\n"
    "  float left = x > 0 ? old[at - 1] : 0, right = x < width - 1 ? old[at + 1] : 0;\n"
    "  next[at] = 0.2f * (old[at] + left + right + old[at - width] + old[at + width]);\n"
    "}\n";

typedef struct {
  int above, below; /* ranks, or MPI_PROC_NULL */
  int rows;
  cl_command_queue queue;
  cl_kernel kernel;
  cl_mem plates[2]; /* each with its halo; the first is the current one */
} Strip;

static int firstRow(int rank, int ranks) { return HEIGHT * rank / ranks; }

static Strip makeStrip(int rank, int ranks) {
  const int first = firstRow(rank, ranks);
  Strip strip = {.above = rank > 0 ? rank - 1 : MPI_PROC_NULL,
                 .below = rank + 1 < ranks ? rank + 1 : MPI_PROC_NULL,
                 .rows = firstRow(rank + 1, ranks) - first};

  /* The device has as many compute units as mpirun has bound this rank to. */
  cl_device_id device = NULL;
  cl_uint units = 0;
  check(clGetDeviceIDs(NULL, CL_DEVICE_TYPE_CPU, 1, &device, NULL), "clGetDeviceIDs");
  check(clGetDeviceInfo(device, CL_DEVICE_MAX_COMPUTE_UNITS, sizeof units, &units, NULL), "clGetDeviceInfo");
  printf("rank %d: rows %d, compute units %u\n", rank, strip.rows, units);

  cl_int code = CL_SUCCESS;
  cl_context context = clCreateContext(NULL, 1, &device, explain, NULL, &code);
  check(code, "clCreateContext");
  strip.queue = clCreateCommandQueueWithProperties(context, device, NULL, &code);
  check(code, "clCreateCommandQueueWithProperties");
  const char* text = source;
  cl_program program = clCreateProgramWithSource(context, 1, &text, NULL, &code);
  check(code, "clCreateProgramWithSource");
  check(clBuildProgram(program, 0, NULL, NULL, NULL, NULL), "clBuildProgram");
  strip.kernel = clCreateKernel(program, "diffuse", &code);
  check(code, "clCreateKernel");

  static float start[HEIGHT + 2][WIDTH];
  for (int y = 0; y < strip.rows; y++) {
    for (int x = 0; x < WIDTH; x++) start[y + 1][x] = (x / 50 + (first + y) / 50) % 2 ? 100.0F : 0.0F;
  }
  for (int i = 0; i < 2; i++) {
    strip.plates[i] =
        clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, (strip.rows + 2) * ROW_BYTES, start, &code);
    check(code, "clCreateBuffer");
  }
  return strip;
}

/* On the CPU a mapping is the buffer itself, so MPI works on it in place. */
static float* map(const Strip* strip) {
  cl_int code = CL_SUCCESS;
  float* plate = clEnqueueMapBuffer(strip->queue, strip->plates[0], CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0,
                                    (strip->rows + 2) * ROW_BYTES, 0, NULL, NULL, &code);
  check(code, "clEnqueueMapBuffer");
  return plate;
}

static void unmap(const Strip* strip, float* plate) {
  check(clEnqueueUnmapMemObject(strip->queue, strip->plates[0], plate, 0, NULL, NULL),
        "clEnqueueUnmapMemObject");
}

static void exchangeHalo(const Strip* strip) {
  float* plate = map(strip);
  float* last = plate + strip->rows * WIDTH;
  MPI_Sendrecv(plate + WIDTH, WIDTH, MPI_FLOAT, strip->above, 0, last + WIDTH, WIDTH, MPI_FLOAT, strip->below,
               0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  MPI_Sendrecv(last, WIDTH, MPI_FLOAT, strip->below, 0, plate, WIDTH, MPI_FLOAT, strip->above, 0,
               MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  unmap(strip, plate);
}

static void diffuse(Strip* strip) {
  for (int i = 0; i < 2; i++)
    check(clSetKernelArg(strip->kernel, i, sizeof(cl_mem), &strip->plates[i]), "clSetKernelArg");
  const size_t size[2] = {WIDTH, strip->rows};
  check(clEnqueueNDRangeKernel(strip->queue, strip->kernel, 2, NULL, size, NULL, 0, NULL, NULL),
        "clEnqueueNDRangeKernel");
  cl_mem old = strip->plates[0];
  strip->plates[0] = strip->plates[1];
  strip->plates[1] = old;
}

static void report(const Strip* strip, int rank, int ranks, const char* path) {
  static float whole[HEIGHT * WIDTH];
  int counts[HEIGHT];
  int starts[HEIGHT];
  for (int i = 0; i < ranks; i++) {
    starts[i] = firstRow(i, ranks) * WIDTH;
    counts[i] = firstRow(i + 1, ranks) * WIDTH - starts[i];
  }
  float* plate = map(strip);
  MPI_Gatherv(plate + WIDTH, counts[rank], MPI_FLOAT, whole, counts, starts, MPI_FLOAT, 0, MPI_COMM_WORLD);
  unmap(strip, plate);
  if (rank != 0) return;

  double sum = 0;
  for (int i = 0; i < HEIGHT * WIDTH; i++) sum += whole[i];
  printf("mean temperature %.2f\n", sum / (HEIGHT * WIDTH));
  if (!path) return;
  FILE* file = fopen(path, "wb");
  if (!file || fwrite(whole, sizeof whole, 1, file) != 1 || fclose(file) != 0) {
    perror(path);
    exit(EXIT_FAILURE);
  }
}

int main(int argc, char** argv) {
  /* The runtime has threads of its own, which never call MPI. */
  int provided = 0;
  int rank = 0;
  int ranks = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  if (argc > 2 || ranks > HEIGHT) {
    fprintf(stderr, "usage: mpirun -n RANKS stencil [OUTPUT], with at most %d ranks\n", HEIGHT);
    return EXIT_FAILURE;
  }

  Strip strip = makeStrip(rank, ranks);
  for (int step = 0; step < STEPS; step++) {
    exchangeHalo(&strip);
    diffuse(&strip);
  }
  report(&strip, rank, ranks, argv[1]);
  MPI_Finalize();
  return EXIT_SUCCESS;
}

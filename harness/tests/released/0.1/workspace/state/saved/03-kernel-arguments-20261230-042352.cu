// Lesson 3: kernel arguments
//
// A sensor logs a kiln as it heats up. Turn its raw readings into degrees, and find the first
// reading at which the kiln was hot enough. An object must travel into one kernel, and a number
// out of the other. How they travel is for you to choose.
//
// decltype(BLANK) stands where a type belongs: replace all of it, decltype too.

#include <cstdio>
#include <cstdlib>

// Stops the program when a runtime call fails, and says where and why.
#define CHECK(call) check((call), __LINE__)

static void check(cudaError_t status, int line) {
  if (status == cudaSuccess) return;
  std::fprintf(stderr, "line %d: %s\n", line, cudaGetErrorString(status));
  std::exit(EXIT_FAILURE);
}

constexpr int kBlockSize = 256;

// The sensor cannot be trusted outside this range of degrees.
constexpr float kColdest = 0.0f;
constexpr float kHottest = 1300.0f;

// A functor: an object that is called like a function, to turn a raw reading into degrees.
struct Calibration {
  float gain;
  float offset;

  __device__ float operator()(int raw) const { return gain * raw + offset; }
};

// TODO: Give `value` a type that lets this function change its caller's float.
__device__ void limit(decltype(BLANK) value) {
  // TODO: If the caller's float is below kColdest or above kHottest, move it to that bound.
  BLANK;
}

// TODO: Give `calibration` a type through which every thread can use the host's Calibration.
__global__ void convert(const int* raw, float* degrees, int count, decltype(BLANK) calibration) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= count) return;

  // TODO: Calibrate raw[i], pass the result through limit, and store it in degrees[i].
  BLANK;
}

// TODO: Give `first` a type through which a thread can report an int to the host.
__global__ void find_first(const float* degrees, int count, float target, decltype(BLANK) first) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= count) return;

  // The kiln never cools, so at most one thread is hot with no hot reading before it.
  if (degrees[i] >= target && (i == 0 || degrees[i - 1] < target)) {
    // TODO: Report i.
    BLANK;
  }
}

// Fills `degrees` from `raw`, both in host memory. Returns the index of the first reading of at
// least `target` degrees, or -1 if there is none.
int read_kiln(const int* raw, float* degrees, int count, float gain, float offset, float target) {
  int* d_raw = nullptr;
  float* d_degrees = nullptr;
  CHECK(cudaMalloc(&d_raw, count * sizeof(int)));
  CHECK(cudaMalloc(&d_degrees, count * sizeof(float)));
  CHECK(cudaMemcpy(d_raw, raw, count * sizeof(int), cudaMemcpyHostToDevice));
  const int blocks = (count + kBlockSize - 1) / kBlockSize;

  Calibration calibration{gain, offset};
  // TODO: Run convert with this calibration, on `blocks` blocks of kBlockSize threads.
  BLANK;
  CHECK(cudaGetLastError());

  int first = -1;
  // TODO: Run find_first, so that `first` ends as the index reported, or as -1 if none is.
  BLANK;

  CHECK(cudaMemcpy(degrees, d_degrees, count * sizeof(float), cudaMemcpyDeviceToHost));
  CHECK(cudaFree(d_raw));
  CHECK(cudaFree(d_degrees));
  return first;
}
// A false start.

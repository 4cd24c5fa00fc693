// Mistake: an index is computed from a product of two ints that passes 2^31, so it wraps to a
// negative number, although both arrays are small and the true index is in range.
#include <cstdio>
#include <vector>

__global__ void stretch(const short *tape, int tapeLength, short *out, int outLength) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= outLength) return;
#ifdef FIXED
  const long long at = static_cast<long long>(i) * tapeLength / outLength;
#else
  const int at = i * tapeLength / outLength; // <-- here
#endif
  out[i] = tape[at]; // <-- here
}

int main() {
  const int tapeLength = 48000, outLength = 50000;
  std::vector<short> tape(tapeLength), got(outLength);
  for (int i = 0; i < tapeLength; ++i) tape[i] = static_cast<short>(1 + i % 999);
  short *dTape, *dOut;
  cudaMalloc(&dTape, tapeLength * sizeof(short));
  cudaMalloc(&dOut, outLength * sizeof(short));
  cudaMemcpy(dTape, tape.data(), tapeLength * sizeof(short), cudaMemcpyHostToDevice);
  stretch<<<(outLength + 255) / 256, 256>>>(dTape, tapeLength, dOut, outLength);
  cudaMemcpy(got.data(), dOut, outLength * sizeof(short), cudaMemcpyDeviceToHost);
  bool ok = true;
  for (long long i = 0; i < outLength; ++i) ok = ok && got[i] == tape[i * tapeLength / outLength];
  cudaFree(dTape);
  cudaFree(dOut);
  std::printf("result: %s\n", ok ? "ok" : "wrong");
}
// finding: out-of-bounds

// Mistake: the struct is in managed memory, but its text comes from new[].
#include <cstdio>
#include <cstring>

struct Message { int length; char* text; };

__global__ void shout(Message* m) {
  if (threadIdx.x < m->length) m->text[threadIdx.x] -= 32;  // <-- here
}

int main() {
  Message* m;
  cudaMallocManaged(&m, sizeof *m);
  m->length = 5;
#ifdef FIXED
  cudaMallocManaged(&m->text, 6);
#else
  m->text = new char[6];  // <-- here
#endif
  char* text = strcpy(m->text, "hello");
  shout<<<1, 32>>>(m);
  cudaDeviceSynchronize();
  puts(strcmp(text, "HELLO") == 0 ? "result: ok" : "result: wrong");
#ifdef FIXED
  cudaFree(text);
#else
  delete[] text;
#endif
  cudaFree(m);
}
// finding: host-pointer-on-device

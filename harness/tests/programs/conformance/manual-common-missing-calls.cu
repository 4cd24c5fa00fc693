// Manual: all of these exist, and return cudaSuccess (the PCI id, an L2 window hint, a graph dump).
#include <cstdio>
#define N(x) cudaGetErrorName(x)

int main() {
  char id[32];
  printf("%s\n", N(cudaDeviceGetPCIBusId(id, 32, 0)));
  cudaStream_t s;
  cudaStreamCreate(&s);
  cudaStreamAttrValue v{};
  printf("%s\n", N(cudaStreamSetAttribute(s, cudaStreamAttributeAccessPolicyWindow, &v)));
  printf("%s\n", N(cudaCtxResetPersistingL2Cache()));
  cudaGraph_t g;
  cudaGraphCreate(&g, 0);
  printf("%s\n", N(cudaGraphDebugDotPrint(g, "/dev/null", 0)));
}

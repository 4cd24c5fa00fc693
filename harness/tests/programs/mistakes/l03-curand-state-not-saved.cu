// Mistake: a kernel draws from a local copy of its cuRAND state and never stores the copy back,
// so every launch draws the same numbers.
#include <cstdio>
#include <curand_kernel.h>
#include <vector>

constexpr int kPlayers = 64;

__global__ void seat(curandState *states) { curand_init(2024, threadIdx.x, 0, &states[threadIdx.x]); }

__global__ void deal(curandState *states, float *card) {
  curandState mine = states[threadIdx.x]; // <-- here
  card[threadIdx.x] = curand_uniform(&mine); // <-- here
#ifdef FIXED
  states[threadIdx.x] = mine;
#endif
}

int main() {
  curandState *dStates;
  float *dCard;
  cudaMalloc(&dStates, kPlayers * sizeof(curandState));
  cudaMalloc(&dCard, kPlayers * sizeof(float));
  seat<<<1, kPlayers>>>(dStates);
  std::vector<float> hand[2];
  for (auto &h : hand) {
    h.resize(kPlayers);
    deal<<<1, kPlayers>>>(dStates, dCard);
    cudaMemcpy(h.data(), dCard, kPlayers * sizeof(float), cudaMemcpyDeviceToHost);
  }
  cudaFree(dStates);
  cudaFree(dCard);
  std::printf("result: %s\n", hand[0] != hand[1] ? "ok" : "wrong");
}
// warning: random-state

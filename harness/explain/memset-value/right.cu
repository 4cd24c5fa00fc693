// A kernel sets whole elements.
__global__ void fill(int* distances, int value) { distances[threadIdx.x] = value; }

int main() {
  int* distances;
  cudaMalloc(&distances, 64 * sizeof(int));
  fill<<<1, 64>>>(distances, 1000);
  cudaFree(distances);
}

// Every element becomes 0xe8e8e8e8, and not 1000.
int main() {
  int* distances;
  cudaMalloc(&distances, 64 * sizeof(int));
  cudaMemset(distances, 1000, 64 * sizeof(int));
  cudaFree(distances);
}

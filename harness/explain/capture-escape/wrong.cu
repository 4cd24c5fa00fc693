// The second launch names no stream, so the graph only adds.
__global__ void add_one(int* value) { *value += 1; }
__global__ void double_it(int* value) { *value *= 2; }

int main() {
  int* value;
  cudaMallocManaged(&value, sizeof(int));
  *value = 0;
  cudaStream_t stream;
  cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);

  cudaGraph_t graph;
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  add_one<<<1, 1, 0, stream>>>(value);
  double_it<<<1, 1>>>(value);
  cudaStreamEndCapture(stream, &graph);

  cudaGraphDestroy(graph);
  cudaStreamDestroy(stream);
  cudaFree(value);
}

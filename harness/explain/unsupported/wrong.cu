// Correct on a GPU, but the simulator has no arrays with several levels of detail.
int main() {
  const cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
  cudaMipmappedArray_t image;
  cudaMallocMipmappedArray(&image, &format, make_cudaExtent(64, 64, 0), 1);
  cudaFreeMipmappedArray(image);
}

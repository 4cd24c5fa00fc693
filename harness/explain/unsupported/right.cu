// One level of detail needs only a plain array.
int main() {
  const cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
  cudaArray_t image;
  cudaMallocArray(&image, &format, 64, 64);
  cudaFreeArray(image);
}

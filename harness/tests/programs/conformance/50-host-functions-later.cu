// A host function runs on another thread, after its call has returned, and may wake the program.
#include <atomic>
#include <condition_variable>
#include <mutex>

#include "../support.h"

__global__ void set(int* cell, int value) { *cell = value; }

std::mutex lock;
std::condition_variable woken;
int pending = 0;
std::atomic<bool> done{false};

void CUDART_CB finish_one(void*) {
  std::lock_guard<std::mutex> held(lock);
  --pending;
  woken.notify_all();
}

void CUDART_CB signal_done(void*) { done = true; }

int main() {
  cudaStream_t stream;
  CK(cudaStreamCreate(&stream));
  int* cell;
  CK(cudaMallocManaged(&cell, sizeof(int)));

  {
    std::lock_guard<std::mutex> held(lock);
    ++pending;
    CK(cudaLaunchHostFunc(stream, finish_one, nullptr));
    printf("enqueued, pending %d\n", pending);
  }
  CK(cudaStreamSynchronize(stream));
  printf("synchronised, pending %d\n", pending);

  set<<<1, 1, 0, stream>>>(cell, 7);
  CK(cudaLaunchHostFunc(stream, signal_done, nullptr));
  while (!done) {}
  printf("polled, cell %d\n", *cell);

  std::unique_lock<std::mutex> held(lock);
  ++pending;
  set<<<1, 1, 0, stream>>>(cell, 8);
  CK(cudaLaunchHostFunc(stream, finish_one, nullptr));
  woken.wait(held, [] { return pending == 0; });
  printf("woken, cell %d\n", *cell);
  held.unlock();

  CK(cudaFree(cell));
  CK(cudaStreamDestroy(stream));
}

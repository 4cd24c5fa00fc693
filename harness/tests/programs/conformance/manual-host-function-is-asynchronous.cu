// Manual (cudaLaunchHostFunc): it "enqueues" the function, and returns; so this prints "enqueued"
// and "done".
#include <cstdio>
#include <mutex>
std::mutex m;
int pending = 0;

void CUDART_CB finished(void*) {
  std::lock_guard<std::mutex> l(m);
  --pending;
}

int main() {
  setvbuf(stdout, nullptr, _IONBF, 0);
  cudaStream_t s;
  cudaStreamCreate(&s);
  {
    std::lock_guard<std::mutex> l(m);
    ++pending;
    cudaLaunchHostFunc(s, finished, nullptr);
    puts("enqueued");
  }
  cudaStreamSynchronize(s);
  printf("done, pending=%d\n", pending);
}

// One host thread waits for its kernel and tells another, in each of the usual ways. The other then
// uses the same memory, in a stream of its own and on the host.
#include <semaphore.h>
#include <unistd.h>

#include <atomic>
#include <condition_variable>
#include <functional>
#include <future>
#include <memory>
#include <mutex>
#include <shared_mutex>
#include <thread>

#include "checks.h"

__global__ void increment(int* count) { ++*count; }

int* count;

void work() {
  cudaStream_t stream;
  cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  increment<<<1, 1, 0, stream>>>(count);
  cudaStreamSynchronize(stream);
  cudaStreamDestroy(stream);
}

void hand_over(const std::function<void()>& tell, const std::function<void()>& hear) {
  const int before = *count;
  std::thread other([&] {
    work();
    tell();
  });
  hear();
  EXPECT(*count == before + 1);
  work();
  other.join();
  EXPECT(*count == before + 2);
}

template <class Mutex>
void by_polling_under() {
  Mutex mutex;
  bool is_done = false;
  hand_over([&] { std::lock_guard<Mutex> lock(mutex); is_done = true; },
            [&] { for (;; std::this_thread::yield()) { std::lock_guard<Mutex> lock(mutex); if (is_done) return; } });
}

void by_condition(bool has_deadline) {
  std::mutex mutex;
  std::condition_variable changed;
  bool is_done = false;
  hand_over([&] { std::lock_guard<std::mutex> lock(mutex); is_done = true; changed.notify_one(); },
            [&] {
              std::unique_lock<std::mutex> lock(mutex);
              if (has_deadline) changed.wait_for(lock, std::chrono::hours(1), [&] { return is_done; });
              else changed.wait(lock, [&] { return is_done; });
            });
}

int main() {
  cudaMallocManaged(&count, sizeof *count);
  *count = 0;
  by_polling_under<std::mutex>();
  by_polling_under<std::shared_mutex>();
  by_condition(false);
  by_condition(true);

  std::atomic<bool> flag{false};
  EXPECT(flag.is_lock_free());
  hand_over([&] { flag = true; }, [&] { while (!flag) {} });
  std::atomic<long> arrivals{0};
  hand_over([&] { ++arrivals; }, [&] { for (long one = 1; !arrivals.compare_exchange_weak(one, 0);) one = 1; });
  std::promise<void> promise;
  std::future<void> future = promise.get_future();
  hand_over([&] { promise.set_value(); }, [&] { future.wait(); });
  sem_t semaphore;
  sem_init(&semaphore, 0, 0);
  hand_over([&] { sem_post(&semaphore); }, [&] { sem_wait(&semaphore); });
  pthread_barrier_t barrier;
  pthread_barrier_init(&barrier, nullptr, 2);
  hand_over([&] { pthread_barrier_wait(&barrier); }, [&] { pthread_barrier_wait(&barrier); });
  int ends[2];
  char byte = 0;
  EXPECT(pipe(ends) == 0);
  hand_over([&] { EXPECT(write(ends[1], "x", 1) == 1); }, [&] { EXPECT(read(ends[0], &byte, 1) == 1); });

  std::async(std::launch::async, work).get();
  pthread_t thread;
  pthread_create(&thread, nullptr, [](void*) -> void* { work(); return nullptr; }, nullptr);
  pthread_join(thread, nullptr);
  work();
  EXPECT(*count == 23);
  cudaFree(count);
  return finish();
}

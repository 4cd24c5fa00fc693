// Kernels that never end are told from kernels that are only long, and a limit is called a limit.
#include <nlohmann/json.hpp>

#include "tests/catch.h"
#include "tests/support.h"

namespace warpschool::testing {
namespace {

// One program holds every kernel, and its argument chooses among them. `zero` is 0, unknown to
// nvcc.
constexpr const char* kKernels = R"cuda(
#include <csignal>
#include <cstdio>
#include <string>
#include <unistd.h>
#define KERNEL(name) __global__ void name(int* memory, int zero)
KERNEL(doubles_zero) { int n = 0; for (int s = zero; s < 64; s *= 2) memory[threadIdx.x] = ++n; }
KERNEL(stride_of_zero) {
  for (int i = threadIdx.x; i < 64 && zero < 1; i += blockIdx.x * blockDim.x) atomicAdd(memory + i, 1);
}
KERNEL(one_thread_stuck) { for (int i = 0; i < 64; i += threadIdx.x) if (memory[0] >= 0) atomicAdd(memory + 1, 1); }
KERNEL(unsigned_countdown) { for (unsigned i = 9; i >= 0; --i) { memory[threadIdx.x] = i; __syncthreads(); } }
__device__ int halve_to_zero(int n) { int steps = 0; for (; n > 0; n = (n + 1) / 2) ++steps; return steps; }
KERNEL(stuck_in_callee) { memory[threadIdx.x] = halve_to_zero(100 + zero); }
KERNEL(plain_flag) { int turns = 0; while (memory[0] == 0) ++turns; memory[1 + threadIdx.x] = turns; }
KERNEL(step_from_call) { for (int i = threadIdx.x; i < 64; i += min(zero, 4)) memory[i] = 7; }
KERNEL(counted_spin) { int turns = 0; while (atomicAdd(memory, 0) == 0) ++turns; memory[1] = turns; }

KERNEL(long_sum) { unsigned x = 1; for (int i = 0; i < 400000; ++i) x = x * 5 + 1; memory[threadIdx.x] = x; }
KERNEL(counts_in_memory) { while (memory[threadIdx.x] < 200000) ++memory[threadIdx.x]; }
KERNEL(counts_in_array) { int n[2] = {}; while (n[zero] < 200000) ++n[zero]; }
KERNEL(gives_up) { for (int tries = 0; atomicAdd(memory, 0) == 0 && tries < 50000; ++tries) {} }
__device__ void leave_at(int i) { if (i == 200000) asm("exit;"); }
KERNEL(exits_in_callee) { for (int i = 0;; ++i) leave_at(i); }
KERNEL(waits_for_clock) { for (long long start = clock64(); clock64() - start < 200000000;) {} }
KERNEL(counter_used_late) { int n = 0; for (bool done = false; !done;) { done = n / 300000 != 0; ++n; } }
KERNEL(very_long) { for (unsigned long long i = 0; i < (1ULL << 60); ++i) memory[threadIdx.x] = i; }
KERNEL(very_short) {}

int main(int, char** arguments) {
  const std::string chosen = arguments[1];
  int* memory;
  cudaMalloc(&memory, 1024);
  cudaMemset(memory, 0, 1024);
#define OFFER(name) if (chosen == #name) name<<<1, 32>>>(memory, 0);
  OFFER(doubles_zero) OFFER(stride_of_zero) OFFER(one_thread_stuck) OFFER(unsigned_countdown)
  OFFER(stuck_in_callee) OFFER(plain_flag) OFFER(step_from_call) OFFER(counted_spin)
  OFFER(very_long)
  if (chosen == "long") {
#define RUN(name) name<<<1, 32>>>(memory, 0); cudaMemset(memory, 0, 1024);
    RUN(long_sum) RUN(counts_in_memory) RUN(counts_in_array) RUN(gives_up) RUN(exits_in_callee)
    RUN(waits_for_clock) RUN(counter_used_late)
  }
  if (chosen == "many_blocks") for (;;) very_short<<<1 << 22, 32>>>(memory, 0);
  if (chosen == "many_launches") for (;;) very_short<<<1, 1>>>(memory, 0);
  if (chosen == "deaf") for (signal(SIGXCPU, SIG_IGN);;) sleep(1);
  cudaDeviceSynchronize();
  cudaFree(memory);
}
)cuda";

// The exit status and the ids of the errors, as in "1 deadlock".
std::string outcome_of(const std::string& choice, const Strings& options = {}) {
  const Scratch scratch;
  write_file(scratch.path() / "kernels.cu", kKernels);
  Strings arguments = {"run",      scratch.path() / "kernels.cu", "--device", "sim",
                       "--report", scratch.path() / "report"};
  append(arguments, options);
  append(arguments, {"--", choice});
  std::string outcome = std::to_string(warpschool(arguments).status);
  const auto report = nlohmann::json::parse(read_file(scratch.path() / "report"));
  for (const nlohmann::json& finding : report["findings"]) {
    if (finding["severity"] == "error") outcome += " " + finding["id"].get<std::string>();
  }
  return outcome;
}

TEST_CASE("a kernel that makes no progress is called endless, well before any limit") {
  const Strings limit = {"--max-instructions", "5000000"};
  for (const char* kernel :
       {"doubles_zero", "stride_of_zero", "one_thread_stuck", "unsigned_countdown",
        "stuck_in_callee", "plain_flag", "step_from_call"}) {
    INFO(kernel);
    CHECK(outcome_of(kernel, limit) == "1 endless-kernel");
  }
  CHECK(outcome_of("counted_spin", limit) == "1 deadlock");
}

TEST_CASE("kernels that are only long finish") { CHECK(outcome_of("long") == "0"); }

TEST_CASE("a limit on instructions is called a limit") {
  CHECK(outcome_of("very_long", {"--max-instructions", "2000000"}) == "2 limit");
}

TEST_CASE("a limit on time is called a timeout, wherever the program is") {
  for (const char* choice : {"very_long", "many_blocks", "many_launches", "deaf"}) {
    INFO(choice);
    CHECK(outcome_of(choice, {"--max-seconds", "1"}) == "2 timeout");
  }
}

}  // namespace
}  // namespace warpschool::testing

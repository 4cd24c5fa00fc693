// Constants that the debugger must read rightly, and names that it must not guess at.
#include <cstdint>

#define MACRO 4

constexpr int kTile = 32;
constexpr int kRows = 4, kArea = kTile * kRows;
static const unsigned kMask = ~0u >> 28;
constexpr std::uint8_t kWrapped = kArea * 2u - 1;
constexpr auto kHalfRange = 0xffff'ffff'ffff'ffff / 2;
constexpr float kEighth{1.0f / 8};
// constexpr int kTile = 16;

namespace {
constexpr long kUnnamed = -kRows;
}

enum Step { kFirst, kSecond, kTenth = kRows + 5, kEleventh };
enum class Colour : short { kRed = -1, kGreen };
enum { kWide = 0x80000000 };

constexpr int twice(int x) { return 2 * x; }
constexpr int kCalled = twice(kTile);
constexpr int kFromCalled = kCalled + 1;
constexpr int kFromMacro = MACRO;

#ifdef LARGE
constexpr int kEither = 1;
#else
constexpr int kEither = 2;
#endif
#if 0
constexpr int kAbsent = 1;
#endif

constexpr int kLocal = 1;
constexpr int kParameter = 1;
constexpr int kMember = 1;
constexpr int kListed = 1;
constexpr int kRedefined = 1;
#define kRedefined 2

namespace other {
constexpr int kOthers = 1;
}

struct Base {
  static constexpr int kMember = 2;
  enum { kUnused, kListed };
};

struct Derived : Base {
  __device__ int sum() const {
    return kMember + kListed;  // in a derived class
  }
};

template <int kParameter>
__global__ void fill(int* out) {
  out[threadIdx.x] = kParameter + Derived().sum();  // at the start
  for (int turn = 0; turn < 1; ++turn) {
    const int kLocal = threadIdx.x + 100;
    out[threadIdx.x] += kLocal;  // under a local
  }
}

constexpr int kLater = 1;

int main() {
  int* out;
  cudaMalloc(&out, kTile * sizeof(int));
  fill<2><<<1, kTile>>>(out);
  cudaFree(out);
}

// What a stream or a graph's node can be given to do, as plain data.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <variant>
#include <vector>

#include "schema/card.h"

namespace warpschool {

using Address = std::uint64_t;
// Names a stream, an event, a graph, a node or an instantiated graph. The device chooses it.
using Handle = std::uint64_t;
using Bytes = std::vector<std::uint8_t>;

// The legacy default stream. A thread's own default stream is created like any other.
inline constexpr Handle kDefaultStream = 0;

namespace work {

struct Nothing {};

struct Kernel {
  Address function = 0;  // as in command::BindKernel
  Dim blocks;
  Dim threads;
  std::uint64_t dynamic_shared = 0;
  bool is_cooperative = false;
  Bytes arguments;
  std::optional<Dim> cluster;  // if the launch gives its shape
};

// Every copy and memset is a box: slices of rows of bytes.
struct Extent {
  std::uint64_t width = 0;
  std::uint64_t height = 1;
  std::uint64_t depth = 1;

  [[nodiscard]] bool is_empty() const { return width == 0 || height == 0 || depth == 0; }
};

// Where a box lies.
struct Side {
  Address address = 0;
  std::uint64_t pitch = 0;
  std::uint64_t slice_pitch = 0;

  [[nodiscard]] Address row(std::uint64_t y, std::uint64_t z) const {
    return address + y * pitch + z * slice_pitch;
  }
};

struct Copy {
  // NOLINTNEXTLINE(performance-enum-size): it holds whatever a program passes as a cudaMemcpyKind
  enum Kind : std::uint32_t { kHostToHost, kHostToDevice, kDeviceToHost, kDeviceToDevice, kAny };

  Side to;
  Side from;
  Extent extent;
  Kind kind = kAny;
};

struct Fill {
  Side to;
  Extent extent;
  std::uint32_t value = 0;
  std::uint32_t element_size = 1;
};

struct HostFunction {
  Address function = 0;
  Address data = 0;
  // Set for a stream's callback, which is given this handle, and is called even after an error.
  std::optional<Address> callback_stream;
};

struct ChildGraph {
  Handle graph = 0;
};

// In a capture, these two become edges unless they are external.
struct WaitForEvent {
  Handle event = 0;
  bool is_external = false;
};

struct RecordEvent {
  Handle event = 0;
  bool is_external = false;
};

struct Allocate {
  std::uint64_t size = 0;
  Address destination = 0;  // as in command::Allocate
};

struct Free {
  Address address = 0;
};

// C = alpha A B + beta C, for each of a batch. Every supported function of cuBLAS is a case of it.
struct Product {
  enum Number : std::uint8_t { kHalf, kBfloat, kFloat, kDouble, kInt8, kInt32 };

  // 0 for a type that does not exist.
  static constexpr unsigned size_of(Number type) {
    constexpr std::array kSizes = {2U, 2U, 4U, 8U, 1U, 4U};
    return type < kSizes.size() ? kSizes[type] : 0;
  }

  struct Matrix {
    char letter = 'A';  // that the function's manual gives it
    Address address = 0;
    Number type = kFloat;
    // From one element to the next, in elements.
    std::int64_t row_step = 0;
    std::int64_t column_step = 0;
    std::int64_t batch_step = 0;
    bool is_table = false;  // `address` is that of a pointer for each of the batch
  };
  struct Scalar {
    double value = 0;
    // In the value's place, one of `scalar_type`: its bytes, or where they lie in device memory.
    std::optional<std::uint64_t> bits;
    std::optional<Address> address;
  };

  std::uint32_t rows = 1;
  std::uint32_t columns = 1;
  std::uint32_t depth = 1;  // the length of each sum
  std::uint32_t batches = 1;
  Matrix a;
  std::optional<Matrix> b;  // none: all ones
  Matrix c;
  Scalar alpha{1};
  Scalar beta;
  Number scalar_type = kFloat;
  bool takes_root = false;  // of each result, for a norm
};

using Any = std::variant<Nothing, Kernel, Copy, Fill, HostFunction, ChildGraph, WaitForEvent,
                         RecordEvent, Allocate, Free, Product>;

}  // namespace work
}  // namespace warpschool

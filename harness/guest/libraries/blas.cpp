// cuBLAS's handles, errors and copies, by its manual's "Helper Function Reference".
#include "guest/libraries/blas.h"

#include <cstring>
#include <set>

using namespace warpschool;
using namespace warpschool::guest;

namespace {

struct BlasError {
  BlasStatus status;
  cudaError_t cause;
  const char* name;
  const char* text;
};

// The last is for every other cause.
constexpr auto kBlasErrors = std::to_array<BlasError>({
    {0, cudaSuccess, "CUBLAS_STATUS_SUCCESS", "success"},
    {1, cudaErrorInitializationError, "CUBLAS_STATUS_NOT_INITIALIZED",
     "the library was not initialized"},
    {3, cudaErrorMemoryAllocation, "CUBLAS_STATUS_ALLOC_FAILED", "the resource allocation failed"},
    {7, cudaErrorInvalidValue, "CUBLAS_STATUS_INVALID_VALUE",
     "an unsupported value or parameter was passed to the function"},
    {15, cudaErrorNotSupported, "CUBLAS_STATUS_NOT_SUPPORTED",
     "the requested functionality is not supported"},
    {13, cudaErrorUnknown, "CUBLAS_STATUS_EXECUTION_FAILED",
     "the function failed to launch on the GPU"},
});

const BlasError& blas_error_for(cudaError_t cause) {
  return *std::ranges::find(kBlasErrors.begin(), kBlasErrors.end() - 1, cause, &BlasError::cause);
}

const BlasError& blas_error_numbered(BlasStatus status) {
  const auto* found = std::ranges::find(kBlasErrors, status, &BlasError::status);
  if (found == kBlasErrors.end())
    Caller().report_unsupported("the words for cuBLAS's status " + std::to_string(status));
  return *found;
}

[[noreturn]] void refuse_blas_call(Caller& caller, command::Refuse refusal) {
  refusal.returned = blas_error_for(static_cast<cudaError_t>(refusal.status)).name;
  caller.refuse(std::move(refusal));
}

// Needs the client's lock.
std::set<BlasHandle*>& live_blas_handles() {
  static auto& handles = *new std::set<BlasHandle*>;
  return handles;
}

BlasStatus call_for_blas(std::string_view function, const std::function<void(Caller&)>& body) {
  return blas_error_for(on_behalf_of(function, [&] { return api(function, body); })).status;
}

BlasStatus create_blas_handle(std::string_view function, BlasHandle** handle) {
  return call_for_blas(function, [&](Caller& caller) {
    caller.require(handle != nullptr, CallFault::kNullResult);
    live_blas_handles().insert(*handle = new BlasHandle);
  });
}

BlasStatus destroy_blas_handle(std::string_view function, BlasHandle* handle) {
  return blas_api(function, handle, [&](const BlasCall& call) {
    call.caller.send(command::Wait{});
    live_blas_handles().erase(handle);
    delete handle;
  });
}

// A vector is a matrix of one row.
struct ColumnCopy {
  int rows;
  int columns;
  int element_bytes;
  const void* from;
  int from_step;
  void* to;
  int to_step;
};

BlasStatus copy_columns(std::string_view function, const ColumnCopy& given, work::Copy::Kind kind,
                        std::optional<cudaStream_t> stream = {}) {
  return call_for_blas(function, [&](Caller& caller) {
    if (std::min(given.rows, given.columns) < 0 ||
        std::min({given.element_bytes, given.from_step, given.to_step}) <= 0)
      refuse_blas_call(caller, {.fault = CallFault::kNoSize});
    const auto bytes = [&](std::uint64_t count) { return count * given.element_bytes; };
    work::Copy copy{{address_of(given.to), bytes(given.to_step)},
                    {address_of(given.from), bytes(given.from_step)},
                    {bytes(given.rows), static_cast<std::uint64_t>(given.columns)},
                    kind};
    if (given.to_step == given.rows && given.from_step == given.rows) {
      copy.extent = {copy.extent.width * copy.extent.height};
      copy.to.pitch = copy.from.pitch = copy.extent.width;
    }
    caller.enqueue(stream.value_or(nullptr), copy, stream.has_value());
  });
}

}  // namespace

void BlasCall::require(bool is_valid, const char* argument) const {
  if (!is_valid) refuse_blas_call(caller, {.fault = CallFault::kBadArgument, .name = argument});
}

void BlasCall::require_leading_dimension(int given, int rows, const char* argument) const {
  require(given >= 1, argument);
  if (given >= rows) return;
  refuse_blas_call(caller, {Status::kInvalidValue, CallFault::kLeadingDimensionTooSmall, argument,
                            static_cast<std::uint64_t>(given), static_cast<std::uint64_t>(rows)});
}

work::Product::Scalar BlasCall::scalar(const void* pointer, work::Product::Number type,
                                       const char* argument) const {
  require(pointer != nullptr, argument);
  if (handle.has_scalars_on_device != 0) return {.address = address_of(pointer)};
  std::uint64_t bits = 0;
  std::memcpy(&bits, pointer, work::Product::size_of(type));
  return {.bits = bits};
}

BlasStatus warpschool::guest::blas_api(std::string_view function, BlasHandle* handle,
                                       const std::function<void(const BlasCall&)>& body) {
  return call_for_blas(function, [&](Caller& caller) {
    if (!live_blas_handles().contains(handle))
      refuse_blas_call(caller, {Status::kInitializationError, CallFault::kUnknownHandle});
    body({caller, *handle});
  });
}

extern "C" {

const char* cublasGetStatusName(BlasStatus status) { return blas_error_numbered(status).name; }
const char* cublasGetStatusString(BlasStatus status) { return blas_error_numbered(status).text; }

BlasStatus cublasCreate_v2(BlasHandle** handle) { return create_blas_handle(__func__, handle); }
BlasStatus cublasDestroy_v2(BlasHandle* handle) { return destroy_blas_handle(__func__, handle); }

// Shared set-up code opens cuBLASLt for programs that never multiply with it.
BlasStatus cublasLtCreate(BlasHandle** handle) { return create_blas_handle(__func__, handle); }
BlasStatus cublasLtDestroy(BlasHandle* handle) { return destroy_blas_handle(__func__, handle); }

BlasStatus cublasSetStream_v2(BlasHandle* handle, cudaStream_t stream) {
  return blas_api(__func__, handle, [&](const BlasCall& call) { call.handle.stream = stream; });
}

BlasStatus cublasGetStream_v2(BlasHandle* handle, cudaStream_t* stream) {
  return blas_api(__func__, handle,
                  [&](const BlasCall& call) { call.caller.store(stream, call.handle.stream); });
}

BlasStatus cublasSetPointerMode_v2(BlasHandle* handle, int mode) {
  return blas_api(__func__, handle, [&](const BlasCall& call) {
    call.require(mode == 0 || mode == 1, "mode");
    call.handle.has_scalars_on_device = mode;
  });
}

BlasStatus cublasGetPointerMode_v2(BlasHandle* handle, int* mode) {
  return blas_api(__func__, handle, [&](const BlasCall& call) {
    call.caller.store(mode, call.handle.has_scalars_on_device);
  });
}

BlasStatus cublasSetMathMode(BlasHandle* handle, int mode) {
  return blas_api(__func__, handle, [&](const BlasCall& call) { call.handle.math_mode = mode; });
}

BlasStatus cublasGetMathMode(BlasHandle* handle, int* mode) {
  return blas_api(__func__, handle,
                  [&](const BlasCall& call) { call.caller.store(mode, call.handle.math_mode); });
}

BlasStatus cublasSetWorkspace_v2(BlasHandle* handle, void* /*workspace*/, std::size_t /*size*/) {
  return blas_api(__func__, handle, [](const BlasCall& /*call*/) {});
}

BlasStatus cublasSetVector(int count, int element_bytes, const void* from, int from_step, void* to,
                           int to_step) {
  return copy_columns(__func__, {1, count, element_bytes, from, from_step, to, to_step},
                      work::Copy::kHostToDevice);
}

BlasStatus cublasSetMatrix(int rows, int columns, int element_bytes, const void* from,
                           int from_step, void* to, int to_step) {
  return copy_columns(__func__, {rows, columns, element_bytes, from, from_step, to, to_step},
                      work::Copy::kHostToDevice);
}

BlasStatus cublasSetVectorAsync(int count, int element_bytes, const void* from, int from_step,
                                void* to, int to_step, cudaStream_t stream) {
  return copy_columns(__func__, {1, count, element_bytes, from, from_step, to, to_step},
                      work::Copy::kHostToDevice, stream);
}

BlasStatus cublasSetMatrixAsync(int rows, int columns, int element_bytes, const void* from,
                                int from_step, void* to, int to_step, cudaStream_t stream) {
  return copy_columns(__func__, {rows, columns, element_bytes, from, from_step, to, to_step},
                      work::Copy::kHostToDevice, stream);
}

BlasStatus cublasGetVector(int count, int element_bytes, const void* from, int from_step, void* to,
                           int to_step) {
  return copy_columns(__func__, {1, count, element_bytes, from, from_step, to, to_step},
                      work::Copy::kDeviceToHost);
}

BlasStatus cublasGetMatrix(int rows, int columns, int element_bytes, const void* from,
                           int from_step, void* to, int to_step) {
  return copy_columns(__func__, {rows, columns, element_bytes, from, from_step, to, to_step},
                      work::Copy::kDeviceToHost);
}

BlasStatus cublasGetVectorAsync(int count, int element_bytes, const void* from, int from_step,
                                void* to, int to_step, cudaStream_t stream) {
  return copy_columns(__func__, {1, count, element_bytes, from, from_step, to, to_step},
                      work::Copy::kDeviceToHost, stream);
}

BlasStatus cublasGetMatrixAsync(int rows, int columns, int element_bytes, const void* from,
                                int from_step, void* to, int to_step, cudaStream_t stream) {
  return copy_columns(__func__, {rows, columns, element_bytes, from, from_step, to, to_step},
                      work::Copy::kDeviceToHost, stream);
}

}  // extern "C"

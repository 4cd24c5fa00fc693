// cuBLAS's arithmetic. Each function is checked as its manual says, and becomes a work::Product.
#include <library_types.h>

#include "guest/libraries/blas.h"

using namespace warpschool;
using namespace warpschool::guest;

namespace {

using work::Product;
using Number = Product::Number;

// A matrix as a call gives it: column by column, and perhaps to be transposed.
struct GivenMatrix {
  const void* pointer;
  Number type;
  int leading;
  int operation = 0;
  long long stride = 0;
};

struct GivenVector {
  const void* pointer;
  int step;
};

struct GemmShape {
  int m;
  int n;
  int k;
  int batches = 1;
  bool has_tables = false;
};

Number number_of_type(cudaDataType type) {
  static const auto& kNumbers = *new std::map<cudaDataType, Number>{
      {CUDA_R_16F, Product::kHalf},  {CUDA_R_16BF, Product::kBfloat},
      {CUDA_R_32F, Product::kFloat}, {CUDA_R_64F, Product::kDouble},
      {CUDA_R_8I, Product::kInt8},   {CUDA_R_32I, Product::kInt32}};
  if (!kNumbers.contains(type))
    Caller().report_unsupported("cuBLAS on data type " + std::to_string(type));
  return kNumbers.at(type);
}

// The type of alpha and beta. Each cublasComputeType_t here is followed by its pedantic twin.
Number number_of_computation(int compute_type) {
  enum : std::uint8_t { kCompute16F = 64, kCompute64F = 70, kCompute32I = 72 };
  const int plain = compute_type / 2 * 2;
  if (plain == kCompute16F) return Product::kHalf;
  if (plain == kCompute64F) return Product::kDouble;
  return plain == kCompute32I ? Product::kInt32 : Product::kFloat;
}

// `rows` and `columns` are those after any transposition.
Product::Matrix matrix_operand(const BlasCall& call, char letter, const GivenMatrix& given,
                               int rows, int columns) {
  constexpr int kConjugateTranspose = 2;
  const char lower = static_cast<char>(letter - 'A' + 'a');
  call.require(given.operation >= 0 && given.operation <= kConjugateTranspose,
               (std::string("trans") + lower).c_str());
  const bool is_transposed = given.operation != 0;
  call.require_leading_dimension(given.leading, is_transposed ? columns : rows,
                                 (std::string("ld") + lower).c_str());
  return {letter,
          address_of(given.pointer),
          given.type,
          is_transposed ? given.leading : 1,
          is_transposed ? 1 : given.leading,
          given.stride};
}

// As a column or as a row. With a negative step it starts from its far end.
Product::Matrix vector_operand(char letter, const GivenVector& given, Number type, int count) {
  const std::int64_t first = given.step < 0 ? std::int64_t{given.step} * (1 - count) : 0;
  return {letter, address_of(given.pointer) + first * Product::size_of(type), type, given.step,
          given.step};
}

BlasStatus gemm(std::string_view function, BlasHandle* handle, const GemmShape& shape,
                Number scalars, const void* alpha, const GivenMatrix& a, const GivenMatrix& b,
                const void* beta, const GivenMatrix& c) {
  return blas_api(function, handle, [&](const BlasCall& call) {
    const auto size = [&](int value, const char* argument) {
      call.require(value >= 0, argument);
      return static_cast<std::uint32_t>(value);
    };
    Product product{size(shape.m, "m"),
                    size(shape.n, "n"),
                    size(shape.k, "k"),
                    size(shape.batches, "batchCount"),
                    matrix_operand(call, 'A', a, shape.m, shape.k),
                    matrix_operand(call, 'B', b, shape.k, shape.n),
                    matrix_operand(call, 'C', c, shape.m, shape.n),
                    call.scalar(alpha, scalars, "alpha"),
                    call.scalar(beta, scalars, "beta"),
                    scalars};
    product.a.is_table = product.b->is_table = product.c.is_table = shape.has_tables;
    call.caller.enqueue(call.handle.stream, product);
  });
}

BlasStatus gemv(std::string_view function, BlasHandle* handle, int m, int n, const void* alpha,
                const GivenMatrix& a, const GivenVector& x, const void* beta,
                const GivenVector& y) {
  return blas_api(function, handle, [&](const BlasCall& call) {
    call.require(m >= 0, "m");
    call.require(n >= 0, "n");
    call.require(x.step != 0, "incx");
    call.require(y.step != 0, "incy");
    const auto [rows, depth] = a.operation == 0 ? std::pair(m, n) : std::pair(n, m);
    const Product product{
        static_cast<std::uint32_t>(rows),          1,
        static_cast<std::uint32_t>(depth),         1,
        matrix_operand(call, 'A', a, rows, depth), vector_operand('x', x, a.type, depth),
        vector_operand('y', y, a.type, rows),      call.scalar(alpha, a.type, "alpha"),
        call.scalar(beta, a.type, "beta"),         a.type};
    if (depth > 0) call.caller.enqueue(call.handle.stream, product);
  });
}

// y = alpha x + beta y
void update_vector(const BlasCall& call, Number type, int n, const Product::Scalar& alpha,
                   const Product::Matrix& x, const Product::Scalar& beta,
                   const Product::Matrix& y) {
  if (n > 0)
    call.caller.enqueue(call.handle.stream, Product{static_cast<std::uint32_t>(n), 1, 1, 1, x,
                                                    std::nullopt, y, alpha, beta, type});
}

BlasStatus axpy(std::string_view function, BlasHandle* handle, Number type, int n,
                const void* alpha, const GivenVector& x, const GivenVector& y) {
  return blas_api(function, handle, [&](const BlasCall& call) {
    update_vector(call, type, n, call.scalar(alpha, type, "alpha"), vector_operand('x', x, type, n),
                  {1}, vector_operand('y', y, type, n));
  });
}

BlasStatus scal(std::string_view function, BlasHandle* handle, Number type, int n,
                const void* alpha, const GivenVector& given) {
  return blas_api(function, handle, [&](const BlasCall& call) {
    const Product::Matrix x = vector_operand('x', given, type, n);
    if (given.step > 0) update_vector(call, type, n, {0}, x, call.scalar(alpha, type, "alpha"), x);
  });
}

BlasStatus copy_vector(std::string_view function, BlasHandle* handle, Number type, int n,
                       const GivenVector& x, const GivenVector& y) {
  return blas_api(function, handle, [&](const BlasCall& call) {
    update_vector(call, type, n, {1}, vector_operand('x', x, type, n), {0},
                  vector_operand('y', y, type, n));
  });
}

// Without `y` it is the norm of `x`. A result for the host is waited for.
BlasStatus dot(std::string_view function, BlasHandle* handle, Number type, int n,
               const GivenVector& x, const std::optional<GivenVector>& y, void* result) {
  return blas_api(function, handle, [&](const BlasCall& call) {
    call.require(result != nullptr, "result");
    Caller& caller = call.caller;
    cudaStream_t stream = call.handle.stream;
    const bool is_for_host = call.handle.has_scalars_on_device == 0;
    const std::uint64_t size = Product::size_of(type);
    const Address sum =
        is_for_host ? caller.enqueue(stream, work::Allocate{size}) : address_of(result);
    caller.enqueue(
        stream, Product{.depth = static_cast<std::uint32_t>(y || x.step > 0 ? std::max(n, 0) : 0),
                        .a = vector_operand('x', x, type, n),
                        .b = vector_operand(y ? 'y' : 'x', y.value_or(x), type, n),
                        .c = {'r', sum, type},
                        .takes_root = !y});
    if (!is_for_host) return;
    caller.enqueue(stream, work::Copy{{address_of(result), size}, {sum, size}, {size}});
    caller.enqueue(stream, work::Free{sum});
    caller.send(command::Wait{command::Wait::kStream, caller.stream(stream)});
  });
}

}  // namespace

// The functions of one type of number differ only in a letter of their names.

#define DEFINE_GEMM(letter, suffix, type)                                                          \
  BlasStatus cublas##letter##gemm##suffix(                                                         \
      BlasHandle* handle, int op_a, int op_b, int m, int n, int k, const void* alpha,              \
      const void* a, int lda, const void* b, int ldb, const void* beta, void* c, int ldc) {        \
    return gemm(__func__, handle, {m, n, k}, type, alpha, {a, type, lda, op_a},                    \
                {b, type, ldb, op_b}, beta, {c, type, ldc});                                       \
  }                                                                                                \
  BlasStatus cublas##letter##gemmBatched(BlasHandle* handle, int op_a, int op_b, int m, int n,     \
                                         int k, const void* alpha, const void* a, int lda,         \
                                         const void* b, int ldb, const void* beta, void* c,        \
                                         int ldc, int batches) {                                   \
    return gemm(__func__, handle, {m, n, k, batches, true}, type, alpha, {a, type, lda, op_a},     \
                {b, type, ldb, op_b}, beta, {c, type, ldc});                                       \
  }                                                                                                \
  BlasStatus cublas##letter##gemmStridedBatched(                                                   \
      BlasHandle* handle, int op_a, int op_b, int m, int n, int k, const void* alpha,              \
      const void* a, int lda, long long stride_a, const void* b, int ldb, long long stride_b,      \
      const void* beta, void* c, int ldc, long long stride_c, int batches) {                       \
    return gemm(__func__, handle, {m, n, k, batches}, type, alpha, {a, type, lda, op_a, stride_a}, \
                {b, type, ldb, op_b, stride_b}, beta, {c, type, ldc, 0, stride_c});                \
  }

#define DEFINE_VECTOR_FUNCTIONS(letter, type)                                                     \
  BlasStatus cublas##letter##gemv_v2(BlasHandle* handle, int op, int m, int n, const void* alpha, \
                                     const void* a, int lda, const void* x, int incx,             \
                                     const void* beta, void* y, int incy) {                       \
    return gemv(__func__, handle, m, n, alpha, {a, type, lda, op}, {x, incx}, beta, {y, incy});   \
  }                                                                                               \
  BlasStatus cublas##letter##axpy_v2(BlasHandle* handle, int n, const void* alpha, const void* x, \
                                     int incx, void* y, int incy) {                               \
    return axpy(__func__, handle, type, n, alpha, {x, incx}, {y, incy});                          \
  }                                                                                               \
  BlasStatus cublas##letter##scal_v2(BlasHandle* handle, int n, const void* alpha, void* x,       \
                                     int incx) {                                                  \
    return scal(__func__, handle, type, n, alpha, {x, incx});                                     \
  }                                                                                               \
  BlasStatus cublas##letter##copy_v2(BlasHandle* handle, int n, const void* x, int incx, void* y, \
                                     int incy) {                                                  \
    return copy_vector(__func__, handle, type, n, {x, incx}, {y, incy});                          \
  }                                                                                               \
  BlasStatus cublas##letter##dot_v2(BlasHandle* handle, int n, const void* x, int incx,           \
                                    const void* y, int incy, void* result) {                      \
    return dot(__func__, handle, type, n, {x, incx}, GivenVector{y, incy}, result);               \
  }                                                                                               \
  BlasStatus cublas##letter##nrm2_v2(BlasHandle* handle, int n, const void* x, int incx,          \
                                     void* result) {                                              \
    return dot(__func__, handle, type, n, {x, incx}, std::nullopt, result);                       \
  }

extern "C" {

DEFINE_GEMM(H, , Product::kHalf)
DEFINE_GEMM(S, _v2, Product::kFloat)
DEFINE_GEMM(D, _v2, Product::kDouble)
DEFINE_VECTOR_FUNCTIONS(S, Product::kFloat)
DEFINE_VECTOR_FUNCTIONS(D, Product::kDouble)

BlasStatus cublasSgemmEx(BlasHandle* handle, int op_a, int op_b, int m, int n, int k,
                         const void* alpha, const void* a, cudaDataType type_a, int lda,
                         const void* b, cudaDataType type_b, int ldb, const void* beta, void* c,
                         cudaDataType type_c, int ldc) {
  return gemm(__func__, handle, {m, n, k}, Product::kFloat, alpha,
              {a, number_of_type(type_a), lda, op_a}, {b, number_of_type(type_b), ldb, op_b}, beta,
              {c, number_of_type(type_c), ldc});
}

BlasStatus cublasGemmEx(BlasHandle* handle, int op_a, int op_b, int m, int n, int k,
                        const void* alpha, const void* a, cudaDataType type_a, int lda,
                        const void* b, cudaDataType type_b, int ldb, const void* beta, void* c,
                        cudaDataType type_c, int ldc, int compute_type, int /*algorithm*/) {
  return gemm(__func__, handle, {m, n, k}, number_of_computation(compute_type), alpha,
              {a, number_of_type(type_a), lda, op_a}, {b, number_of_type(type_b), ldb, op_b}, beta,
              {c, number_of_type(type_c), ldc});
}

BlasStatus cublasGemmBatchedEx(BlasHandle* handle, int op_a, int op_b, int m, int n, int k,
                               const void* alpha, const void* a, cudaDataType type_a, int lda,
                               const void* b, cudaDataType type_b, int ldb, const void* beta,
                               void* c, cudaDataType type_c, int ldc, int batches, int compute_type,
                               int /*algorithm*/) {
  return gemm(__func__, handle, {m, n, k, batches, true}, number_of_computation(compute_type),
              alpha, {a, number_of_type(type_a), lda, op_a}, {b, number_of_type(type_b), ldb, op_b},
              beta, {c, number_of_type(type_c), ldc});
}

BlasStatus cublasGemmStridedBatchedEx(BlasHandle* handle, int op_a, int op_b, int m, int n, int k,
                                      const void* alpha, const void* a, cudaDataType type_a,
                                      int lda, long long stride_a, const void* b,
                                      cudaDataType type_b, int ldb, long long stride_b,
                                      const void* beta, void* c, cudaDataType type_c, int ldc,
                                      long long stride_c, int batches, int compute_type,
                                      int /*algorithm*/) {
  return gemm(__func__, handle, {m, n, k, batches}, number_of_computation(compute_type), alpha,
              {a, number_of_type(type_a), lda, op_a, stride_a},
              {b, number_of_type(type_b), ldb, op_b, stride_b}, beta,
              {c, number_of_type(type_c), ldc, 0, stride_c});
}

}  // extern "C"

// Performs a work::Product, which stands for a call of cuBLAS.
//
// It runs natively, as a learner compares with it at sizes that would take minutes to simulate. Its
// operands are checked when its turn comes, since that is when a GPU would meet a bad one. The
// observers hear of its bytes as they do of a copy's.
#include <cmath>
#include <cstring>

#include "gpu/device/state.h"
#include "gpu/ptx/unsupported.h"
#include "gpu/vm/matrices.h"

namespace warpschool::sim {
namespace {

using evidence::BadMatrix;
using work::Product;

// Thrown once a bad operand has been reported.
struct ProductAbandoned {};

// One matrix of the batch, which has been found to lie in an allocation.
struct PlacedMatrix {
  const Product::Matrix& given;
  std::uint64_t rows;
  std::uint64_t columns;
  Allocation* allocation = nullptr;
  std::uint64_t start = 0;  // the offset of its first element
  unsigned element_bytes = Product::size_of(given.type);

  [[nodiscard]] std::uint64_t offset(std::uint64_t row, std::uint64_t column) const {
    return start + (row * given.row_step + column * given.column_step) * element_bytes;
  }

  // Calls visit(offset, size) for each run of its bytes.
  template <class Visit>
  void for_each_run(Visit visit) const {
    const std::uint64_t down = given.row_step == 1 ? rows : 1;
    const std::uint64_t across = down == 1 && given.column_step == 1 ? columns : 1;
    for (std::uint64_t column = 0; column < columns; column += across) {
      for (std::uint64_t row = 0; row < rows; row += down)
        visit(offset(row, column), down * across * element_bytes);
    }
  }
};

// Its values column after column, and which rows and columns hold an undefined one.
struct LoadedMatrix {
  std::vector<double> values;
  std::vector<OriginId> row_origins;
  std::vector<OriginId> column_origins;
};

class ProductRun {
 public:
  ProductRun(DeviceState& device, const Product& product, const Call& call)
      : device_(device), machine_(device.machine), product_(product), call_(call) {}

  void run() {
    const double alpha = value_of(product_.alpha);
    const double beta = value_of(product_.beta);
    // As in the reference BLAS, what is multiplied by zero is not read.
    const std::uint64_t depth = alpha == 0 ? 0 : product_.depth;
    for (std::uint64_t batch = 0; batch < product_.batches; ++batch) {
      const PlacedMatrix c = place(product_.c, batch, product_.rows, product_.columns);
      const LoadedMatrix a = load(place(product_.a, batch, product_.rows, depth));
      const LoadedMatrix b =
          product_.b ? load(place(*product_.b, batch, depth, product_.columns)) : ones(depth);
      if (beta != 0) announce(c, false);
      announce(c, true);
      for (std::uint64_t column = 0; column < c.columns; ++column) {
        if (machine_.platform.is_time_up()) return;
        std::vector<double> sums(c.rows);
        add_product(sums, a.values, std::span(b.values).subspan(column * depth, depth));
        for (std::uint64_t row = 0; row < c.rows; ++row)
          store(c, c.offset(row, column), alpha * sums[row], beta,
                std::max(a.row_origins[row], b.column_origins[column]));
      }
    }
  }

 private:
  [[nodiscard]] FindingBuilder describe(FindingId id, const PlacedMatrix& matrix,
                                        BadMatrix found) const {
    FindingBuilder builder = device_.findings.start(id);
    builder.at(call_, "call");
    found.function = call_.function;
    found.operand = matrix.given.letter;
    found.rows = matrix.rows;
    found.columns = matrix.columns;
    if (matrix.allocation != nullptr) found.memory = builder.about(*matrix.allocation);
    builder.finding.evidence = found;
    return builder;
  }

  void report(const FindingBuilder& builder) const {
    device_.findings.add(builder, builder.finding.evidence);
  }

  [[noreturn]] void abandon(FindingId id, const PlacedMatrix& matrix,
                            const BadMatrix& found) const {
    report(describe(id, matrix, found));
    if (found.fault == BadMatrix::kNotOnDevice) device_.fault = Status::kIllegalAddress;
    throw ProductAbandoned();
  }

  PlacedMatrix place(const Product::Matrix& given, std::uint64_t batch, std::uint64_t rows,
                     std::uint64_t columns) {
    __extension__ using Wide = __int128;
    PlacedMatrix matrix{given, rows, columns};
    if (matrix.element_bytes == 0) throw Unsupported("a matrix of an unknown type");
    if (rows == 0 || columns == 0) return matrix;
    const Address first = given.is_table ? pointer_in_table(given, batch) : given.address;
    matrix.allocation = machine_.memory.nearest(first);
    if (matrix.allocation == nullptr) {
      const bool is_hosts = machine_.host.describe(first).is_mapped;
      abandon(is_hosts ? FindingId::kHostPointerOnDevice : FindingId::kInvalidPointer, matrix, {});
    }
    if (matrix.allocation->freed) abandon(FindingId::kUseAfterFree, matrix, {BadMatrix::kFreed});
    const Wide start = Wide{static_cast<std::int64_t>(first - matrix.allocation->base)} +
                       Wide{given.batch_step} * batch * matrix.element_bytes;
    const Wide down = Wide{given.row_step} * (rows - 1) * matrix.element_bytes;
    const Wide across = Wide{given.column_step} * (columns - 1) * matrix.element_bytes;
    const Wide low = start + std::min<Wide>(down, 0) + std::min<Wide>(across, 0);
    const Wide high =
        start + std::max<Wide>(down, 0) + std::max<Wide>(across, 0) + matrix.element_bytes;
    if (low < 0 || high > matrix.allocation->size) {
      abandon(FindingId::kOutOfBounds, matrix,
              {.fault = BadMatrix::kOutOfBounds,
               .offset = static_cast<std::int64_t>(low),
               .span = static_cast<std::uint64_t>(high - low)});
    }
    if (start % matrix.element_bytes != 0 || first % matrix.element_bytes != 0)
      throw Unsupported("a matrix that is not aligned to its elements");
    const std::uint64_t copies = &given == &product_.c && !given.is_table ? product_.batches : 1;
    if (Wide{rows} * columns * copies * matrix.element_bytes > matrix.allocation->size)
      throw Unsupported("a matrix or a vector whose elements overlap");
    matrix.start = static_cast<std::uint64_t>(start);
    return matrix;
  }

  Address pointer_in_table(const Product::Matrix& given, std::uint64_t batch) {
    const Product::Matrix table{given.letter, given.address, Product::kDouble, 0, 0, 1};
    const PlacedMatrix entry = place(table, batch, 1, 1);
    announce(entry, false);
    return word_at<Address>({entry.allocation->bytes + entry.start, sizeof(Address)});
  }

  double value_of(const Product::Scalar& scalar) {
    if (Product::size_of(product_.scalar_type) == 0)
      throw Unsupported("a scalar of an unknown type");
    if (scalar.bits)
      return read_number(reinterpret_cast<const std::uint8_t*>(&*scalar.bits),
                         product_.scalar_type);
    if (!scalar.address) return scalar.value;
    const Product::Matrix given{'s', *scalar.address, product_.scalar_type};
    return load(place(given, 0, 1, 1)).values.front();
  }

  void announce(const PlacedMatrix& matrix, bool writes) {
    matrix.for_each_run([&](std::uint64_t offset, std::uint64_t size) {
      Allocation& allocation = *matrix.allocation;
      machine_.prepare(allocation, offset, size, writes);
      if (allocation.host_visible()) allocation.notice_host_writes(offset, size);
      machine_.notify(&Observer::on_transfer, Transfer{&allocation, offset, size, writes});
    });
  }

  // 0 if the element is defined. As in a kernel, it matters only if a result of it is read.
  OriginId origin_at(const PlacedMatrix& matrix, std::uint64_t offset) {
    const Taint taint = matrix.allocation->definedness.read(offset, matrix.element_bytes);
    if (taint.bytes == 0 || !machine_.config.checks) return 0;
    if (machine_.origins[taint.origin].is_held()) return taint.origin;
    OriginId& known = unwritten_[matrix.allocation];
    if (known != 0) return known;
    const Origin origin{
        .kind = Origin::kLibrary, .allocation = matrix.allocation, .offset = offset};
    FindingBuilder builder =
        describe(FindingId::kUninitialisedRead, matrix,
                 {.fault = BadMatrix::kUnwritten, .offset = static_cast<std::int64_t>(offset)});
    builder.held_for = origin;
    report(builder);
    return known = machine_.origins.intern(origin);
  }

  [[nodiscard]] LoadedMatrix ones(std::uint64_t rows) const {
    if (rows > 1 || product_.columns > 1) throw Unsupported("a product with a matrix of ones");
    return {std::vector<double>(rows, 1), {}, std::vector<OriginId>(1)};
  }

  LoadedMatrix load(const PlacedMatrix& matrix) {
    LoadedMatrix loaded{
        {}, std::vector<OriginId>(matrix.rows), std::vector<OriginId>(matrix.columns)};
    if (matrix.allocation == nullptr) return loaded;
    announce(matrix, false);
    loaded.values.reserve(matrix.rows * matrix.columns);
    for (std::uint64_t column = 0; column < matrix.columns; ++column) {
      for (std::uint64_t row = 0; row < matrix.rows; ++row) {
        const std::uint64_t offset = matrix.offset(row, column);
        loaded.values.push_back(read_number(matrix.allocation->bytes + offset, matrix.given.type));
        if (const OriginId origin = origin_at(matrix, offset))
          loaded.row_origins[row] = loaded.column_origins[column] = origin;
      }
    }
    return loaded;
  }

  void store(const PlacedMatrix& c, std::uint64_t offset, double sum, double beta,
             OriginId origin) {
    std::uint8_t* element = c.allocation->bytes + offset;
    if (beta != 0) {
      sum += beta * read_number(element, c.given.type);
      origin = std::max(origin, origin_at(c, offset));
    }
    write_number(element, c.given.type, product_.takes_root ? std::sqrt(sum) : sum);
    const auto undefined = static_cast<std::uint16_t>(origin == 0 ? 0 : low_bits(c.element_bytes));
    c.allocation->definedness.write(offset, c.element_bytes, {undefined, origin});
    // So that the host's read of it is seen.
    if (origin != 0 && c.allocation->host_visible())
      std::memset(element, kPoisonByte, c.element_bytes);
  }

  DeviceState& device_;
  Machine& machine_;
  const Product& product_;
  const Call& call_;
  std::map<const Allocation*, OriginId> unwritten_;
};

}  // namespace

void perform_product(DeviceState& device, const Product& product, const Call& call) try {
  // A test's data could not be followed through it.
  if (device.machine.data_flow != nullptr) throw Unsupported("cuBLAS in a lesson's answer");
  if (product.rows != 0 && product.columns != 0) ProductRun(device, product, call).run();
} catch (const ProductAbandoned&) {  // NOLINT(bugprone-empty-catch): it has been reported
}

}  // namespace warpschool::sim

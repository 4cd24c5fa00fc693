// Device printf. The compiler packs the arguments, each aligned to its size, and the host's own
// printf formats them one at a time.
#include <bit>
#include <cstdio>

#include "gpu/vm/ops/builtins.h"

namespace warpschool::sim {
namespace {

// A GPU's buffer holds output until the host synchronises. Past this much, it is passed on early.
constexpr std::size_t kBufferSize = 1U << 20U;

template <class T>
std::string formatted(const std::string& specification, T value) {
  const int length = std::snprintf(nullptr, 0, specification.c_str(), value);
  if (length < 0 || static_cast<std::size_t>(length) > kBufferSize) return specification;
  std::string text(length, '\0');
  std::snprintf(text.data(), text.size() + 1, specification.c_str(), value);
  return text;
}

class Arguments {
 public:
  Arguments(BuiltinCall& call, std::uint64_t address) : call_(call), address_(address) {}

  std::uint64_t next(unsigned size) {
    ++used_;
    address_ = (address_ + size - 1) / size * size + size;
    return address_ <= size ? 0 : call_.read(address_ - size, size);
  }
  [[nodiscard]] std::uint64_t used() const { return used_; }

  // `specification` runs from the % to the conversion letter.
  std::string convert(std::string_view specification) {
    const char letter = specification.back();
    const bool wide = specification.find_first_of("lzjt") != std::string_view::npos;
    std::string host;
    for (const char c : specification.substr(0, specification.size() - 1)) {
      if (c == '*') {
        host += std::to_string(static_cast<int>(next(4)));
      } else if (std::string_view("lzjtL").find(c) == std::string_view::npos) {
        host += c;
      }
    }
    const auto is_one_of = [&](std::string_view letters) {
      return letters.find(letter) != std::string_view::npos;
    };
    if (letter == '%') return "%";
    if (letter == 's') return formatted(host + letter, call_.read_string(next(8)).c_str());
    if (letter == 'p') return formatted(host + letter, reinterpret_cast<void*>(next(8)));
    if (is_one_of("eEfFgGaA")) return formatted(host + letter, std::bit_cast<double>(next(8)));
    if (!is_one_of("cdiouxX")) return std::string(specification);
    if (wide && letter != 'c')
      return formatted(host + "ll" + letter, static_cast<long long>(next(8)));
    return formatted(host + letter, static_cast<int>(next(4)));
  }

 private:
  BuiltinCall& call_;
  std::uint64_t address_;
  std::uint64_t used_ = 0;
};

}  // namespace

std::uint64_t device_printf(BuiltinCall& call) {
  const std::string format = call.read_string(call.argument(0));
  Arguments arguments(call, call.argument(1));
  ++call.step().machine().side_effects;
  std::string& printed = call.step().machine().printed;
  for (std::size_t at = 0; at < format.size(); ++at) {
    const std::size_t letter = format[at] == '%'
                                   ? format.find_first_not_of("#0123456789 +-.*hlzjtL", at + 1)
                                   : std::string::npos;
    if (letter == std::string::npos) {
      printed += format[at];
      continue;
    }
    printed += arguments.convert(std::string_view(format).substr(at, letter + 1 - at));
    at = letter;
  }
  if (call.step().machine().rehearsal_start) printed.clear();
  if (printed.size() > kBufferSize) call.step().machine().flush_printed();
  return arguments.used();
}

}  // namespace warpschool::sim

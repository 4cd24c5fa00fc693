// Makes a value of any type of schema/ from any bytes, for seeded tests and for the fuzzer.
//
// Most numbers and texts come from short lists, so that one field often agrees with another, as a
// handle must with the answer that gave it.
#pragma once

#include <algorithm>
#include <random>

#include "schema/codec.h"

namespace warpschool::testing {

inline std::string random_bytes(std::mt19937& random, std::size_t size) {
  std::string bytes(size, '\0');
  for (char& byte : bytes) byte = static_cast<char>(random());
  return bytes;
}

class Arbitrary {
 public:
  explicit Arbitrary(std::string_view bytes) : bytes_(bytes) {}

  [[nodiscard]] bool is_used_up() const { return bytes_.empty(); }

  template <class T>
  T make() {
    T value{};
    fill(value);
    return value;
  }

  std::size_t below(std::size_t bound) {
    const unsigned high = next_byte();
    return (high << 8U | next_byte()) % bound;
  }

  // The newest are the likeliest.
  std::vector<std::uint64_t> numbers = {1ULL << 63U, ~0ULL, 1ULL << 32U, 1U << 31U,
                                        4096,        1024,  256};
  std::vector<std::string> texts = {"", "\x1b[2J\xff</script>"};

 private:
  // After the last byte come zeros.
  unsigned next_byte() {
    if (bytes_.empty()) return 0;
    return static_cast<unsigned char>(std::exchange(bytes_, bytes_.substr(1)).front());
  }

  std::uint64_t next_number() {
    const unsigned choice = next_byte();
    if (choice < 96) return choice % 4;
    if (choice < 128) return choice - 96;
    if (choice < 240)
      return numbers[numbers.size() - 1 -
                     (choice - 128) % std::min<std::size_t>(numbers.size(), 28)];
    if (choice < 252) return next_number() + next_byte();
    std::uint64_t bits = 0;
    for (unsigned i = 0; i < sizeof bits; ++i) bits = bits << 8U | next_byte();
    return bits;
  }

  void fill(bool& value) { value = next_byte() % 2 != 0; }
  void fill(std::string& text) { text = texts[next_byte() % texts.size()]; }

  template <PlainNumber T>
  void fill(T& number) {
    if constexpr (std::is_enum_v<T>) {
      number = static_cast<T>(make<std::underlying_type_t<T>>());
    } else if constexpr (sizeof(T) == 1) {
      const unsigned choice = next_byte();
      number = static_cast<T>(choice < 128 ? choice % 4 : choice - 128);
    } else {
      number = static_cast<T>(next_number());
    }
  }

  template <class T>
  void fill(std::optional<T>& value) {
    if (make<bool>()) value = make<T>();
  }

  template <class T>
  void fill(std::vector<T>& items) {
    for (unsigned left = next_byte() % 4; left > 0; --left) items.push_back(make<T>());
  }

  template <class T, std::size_t kCount>
  void fill(std::array<T, kCount>& items) {
    for (T& item : items) fill(item);
  }

  template <class Key, class Value>
  void fill(std::map<Key, Value>& entries) {
    for (unsigned left = next_byte() % 8; left > 0; --left) fill(entries[make<Key>()]);
  }

  template <class... T>
  void fill(std::variant<T...>& value) {
    constexpr std::size_t kCount = kSendable<std::variant<T...>>;
    fill_alternative(value, next_byte() % kCount, std::make_index_sequence<kCount>());
  }

  template <class... T>
  void fill(OneOf<T...>& value) {
    constexpr std::size_t kCount = kSendable<OneOf<T...>>;
    value.template emplace<kCount>(next_byte() % kCount, [this](auto& kind) { this->fill(kind); });
  }

  template <class Struct>
  requires std::is_aggregate_v<Struct>
  void fill(Struct& object) {
    for_each_field(object, [this](auto& field) { this->fill(field); });
  }

  template <class Variant, std::size_t... kIndex>
  void fill_alternative(Variant& value, std::size_t index, std::index_sequence<kIndex...> /*all*/) {
    ((index == kIndex ? fill(value.template emplace<kIndex>()) : void()), ...);
  }

  std::string_view bytes_;
};

}  // namespace warpschool::testing

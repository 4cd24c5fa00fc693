// The one codec for all that crosses a process boundary. Any plain struct needs no code of its own.
//
// Both ends are one build on one machine, so a number travels as its own bytes. A struct goes field
// by field; a text, a list, an optional or a variant goes after its length or its index. The sender
// may be running a stranger's code, so the decoder trusts no length and no index. An enumeration
// may come back with any value.
#pragma once

#include <array>
#include <cstdint>
#include <cstring>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "schema/fields.h"
#include "schema/one_of.h"

namespace warpschool {

// How many of a variant's alternatives, from the first on, may be sent.
template <class Variant>
inline constexpr std::size_t kSendable = std::variant_size_v<Variant>;
template <class... T>
inline constexpr std::size_t kSendable<OneOf<T...>> = sizeof...(T);

template <class T>
concept PlainNumber = (std::is_arithmetic_v<T> || std::is_enum_v<T>)&&!std::is_same_v<T, bool>;

class Encoder {
 public:
  explicit Encoder(std::string& bytes) : bytes_(bytes) {}

  void write(bool value) { bytes_ += static_cast<char>(value); }
  void write(PlainNumber auto number) { write_raw(&number, sizeof number); }
  void write(const std::string& text) {
    write(std::uint64_t{text.size()});
    bytes_ += text;
  }

  template <class T>
  void write(const std::optional<T>& value) {
    write(value.has_value());
    if (value) write(*value);
  }

  template <class T>
  void write(const std::vector<T>& items) {
    write(std::uint64_t{items.size()});
    if constexpr (PlainNumber<T>) {
      write_raw(items.data(), items.size() * sizeof(T));
    } else {
      for (const T& item : items) write(item);
    }
  }

  template <PlainNumber T, std::size_t kCount>
  void write(const std::array<T, kCount>& items) {
    write_raw(items.data(), sizeof items);
  }

  template <class Key, class Value>
  void write(const std::map<Key, Value>& entries) {
    write(std::uint64_t{entries.size()});
    for (const auto& [key, value] : entries) {
      write(key);
      write(value);
    }
  }

  template <class... T>
  void write(const std::variant<T...>& value) {
    write(static_cast<std::uint8_t>(value.index()));
    write_alternative(value, std::make_index_sequence<kSendable<std::variant<T...>>>());
  }

  template <class... T>
  void write(const OneOf<T...>& value) {
    write(static_cast<std::uint8_t>(value.index()));
    value.template visit<kSendable<OneOf<T...>>>([this](const auto& kind) { this->write(kind); });
  }

  template <class Struct>
  requires std::is_aggregate_v<Struct>
  void write(const Struct& object) {
    for_each_field(object, [this](const auto& field) { this->write(field); });
  }

 private:
  void write_raw(const void* start, std::size_t size) {
    if (size != 0) bytes_.append(static_cast<const char*>(start), size);
  }

  template <class Variant, std::size_t... kIndex>
  void write_alternative(const Variant& value, std::index_sequence<kIndex...> /*all*/) {
    ((value.index() == kIndex ? write(*std::get_if<kIndex>(&value)) : void()), ...);
  }

  std::string& bytes_;
};

class Decoder {
 public:
  // A text is cut after `longest_text` bytes.
  Decoder(std::string_view bytes, std::size_t longest_text)
      : bytes_(bytes), longest_text_(longest_text) {}

  [[nodiscard]] bool has_read_all() const { return !is_damaged_ && bytes_.empty(); }

  void read(bool& value) { value = next<std::uint8_t>() != 0; }
  void read(PlainNumber auto& number) { read_raw(&number, sizeof number); }
  void read(std::string& text) { text = take(next<std::uint64_t>()).substr(0, longest_text_); }

  template <class T>
  void read(std::optional<T>& value) {
    if (next<bool>()) read(value.emplace(T{}));
  }

  template <class T>
  void read(std::vector<T>& items) {
    if constexpr (PlainNumber<T>) {
      items.resize(next_count(bytes_.size() / sizeof(T)));
      read_raw(items.data(), items.size() * sizeof(T));
    } else {
      for (std::size_t left = next_count(kMostStructs); left > 0 && !is_damaged_; --left)
        read(items.emplace_back());
    }
  }

  template <PlainNumber T, std::size_t kCount>
  void read(std::array<T, kCount>& items) {
    read_raw(items.data(), sizeof items);
  }

  template <class Key, class Value>
  void read(std::map<Key, Value>& entries) {
    for (std::size_t left = next_count(kMostStructs); left > 0 && !is_damaged_; --left)
      read(entries[next<Key>()]);
  }

  template <class... T>
  void read(std::variant<T...>& value) {
    constexpr std::size_t kCount = kSendable<std::variant<T...>>;
    const std::size_t index = next<std::uint8_t>();
    is_damaged_ |= index >= kCount;
    read_alternative(value, index, std::make_index_sequence<kCount>());
  }

  template <class... T>
  void read(OneOf<T...>& value) {
    constexpr std::size_t kCount = kSendable<OneOf<T...>>;
    const std::size_t index = next<std::uint8_t>();
    is_damaged_ |= index >= kCount;
    value.template emplace<kCount>(index, [this](auto& kind) { this->read(kind); });
  }

  template <class Struct>
  requires std::is_aggregate_v<Struct>
  void read(Struct& object) {
    for_each_field(object, [this](auto& field) { this->read(field); });
  }

 private:
  // A struct takes more room in memory than on the wire, so the bytes alone are no bound.
  static constexpr std::size_t kMostStructs = std::size_t{1} << 21U;

  std::string_view take(std::size_t size) {
    is_damaged_ |= size > bytes_.size();
    if (is_damaged_) return {};
    return std::exchange(bytes_, bytes_.substr(size)).substr(0, size);
  }

  void read_raw(void* start, std::size_t size) {
    const std::string_view taken = take(size);
    if (!taken.empty()) std::memcpy(start, taken.data(), size);
  }

  template <class T>
  T next() {
    T value{};
    read(value);
    return value;
  }

  std::size_t next_count(std::size_t most) {
    const auto count = next<std::uint64_t>();
    is_damaged_ |= count > most;
    return is_damaged_ ? 0 : count;
  }

  template <class Variant, std::size_t... kIndex>
  void read_alternative(Variant& value, std::size_t index, std::index_sequence<kIndex...> /*all*/) {
    ((index == kIndex ? read(value.template emplace<kIndex>()) : void()), ...);
  }

  std::string_view bytes_;
  std::size_t longest_text_;
  bool is_damaged_ = false;
};

template <class T>
std::string encode(const T& value) {
  std::string bytes;
  Encoder(bytes).write(value);
  return bytes;
}

// Empty unless `bytes` are exactly one value.
template <class T>
std::optional<T> decode(std::string_view bytes, std::size_t longest_text = std::string::npos) {
  std::optional<T> value(std::in_place);
  Decoder decoder(bytes, longest_text);
  decoder.read(*value);
  if (!decoder.has_read_all()) value.reset();
  return value;
}

}  // namespace warpschool

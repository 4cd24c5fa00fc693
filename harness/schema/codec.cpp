// A value becomes a flat list of fields: a number in decimal, a text as it is, a struct field by
// field, and a list, an optional or a variant after its length or its index.
#include "schema/codec.h"

#include <algorithm>
#include <charconv>
#include <span>
#include <utility>

#include "schema/fields.h"

namespace warpschool {
namespace {

template <std::size_t kIndex = 0>
constexpr std::size_t count_sendable() {
  if constexpr (std::is_same_v<std::variant_alternative_t<kIndex, evidence::Any>,
                               evidence::FirstFromOutside>) {
    return kIndex;
  } else {
    return count_sendable<kIndex + 1>();
  }
}
using Sendable = std::make_index_sequence<count_sendable()>;

template <class T>
concept Number = std::is_integral_v<T> || std::is_enum_v<T>;

struct FieldWriter {
  void write(const std::string& text) { fields.push_back(text); }
  void write(Number auto number) { write(std::to_string(static_cast<std::int64_t>(number))); }

  template <class T>
  void write(const std::optional<T>& value) {
    write(value.has_value());
    if (value) write(*value);
  }

  template <class T>
  void write(const std::vector<T>& items) {
    write(items.size());
    for (const T& item : items) write(item);
  }

  void write(const Evidence& evidence) {
    write(evidence.index());
    [&]<std::size_t... kIndex>(std::index_sequence<kIndex...>) {
      ((evidence.index() == kIndex ? write(std::get<kIndex>(evidence)) : void()), ...);
    }
    (Sendable());
  }

  template <class Struct>
  requires std::is_aggregate_v<Struct>
  void write(const Struct& object) {
    for_each_field(object, [this](const auto& field) { this->write(field); });
  }

  std::vector<std::string>& fields;
};

// The sender runs a learner's code, so no length and no field is trusted.
struct FieldReader {
  static constexpr std::size_t kLongestText = 4096;
  static constexpr std::size_t kLongestList = 64;

  std::string_view next() {
    damaged |= fields.empty();
    if (fields.empty()) return {};
    return std::exchange(fields, fields.subspan(1)).front();
  }

  std::int64_t number() {
    const std::string_view text = next();
    std::int64_t value = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    damaged |= error != std::errc() || end != text.data() + text.size();
    return value;
  }

  void read(std::string& text) { text = next().substr(0, kLongestText); }

  template <Number T>
  void read(T& value) {
    value = static_cast<T>(number());
  }

  template <class T>
  void read(std::optional<T>& value) {
    if (number() != 0) read(value.emplace(T{}));
  }

  template <class T>
  void read(std::vector<T>& items) {
    for (std::int64_t left = number(); left > 0 && !damaged; --left) {
      read(items.emplace_back());
      if (items.size() > kLongestList) items.pop_back();
    }
  }

  template <class T>
  void read_as(Evidence& evidence) {
    T value;
    read(value);
    evidence = std::move(value);
  }

  void read(Evidence& evidence) {
    const auto index = static_cast<std::size_t>(number());
    damaged |= index >= Sendable::size();
    [&]<std::size_t... kIndex>(std::index_sequence<kIndex...>) {
      ((index == kIndex ? read_as<std::variant_alternative_t<kIndex, evidence::Any>>(evidence)
                        : void()),
       ...);
    }
    (Sendable());
  }

  template <class Struct>
  requires std::is_aggregate_v<Struct>
  void read(Struct& object) {
    for_each_field(object, [this](auto& field) { this->read(field); });
  }

  std::span<const std::string> fields;
  bool damaged = false;
};

}  // namespace

Record to_record(const Finding& finding) {
  Record record{std::string(kFindingRecord)};
  FieldWriter{record.fields}.write(finding);
  return record;
}

std::optional<Finding> to_finding(const Record& record) {
  if (record.kind != kFindingRecord) return std::nullopt;
  FieldReader reader{record.fields};
  Finding finding;
  reader.read(finding);
  if (reader.damaged || !reader.fields.empty() || finding.severity > Severity::kNote ||
      finding.id > finding_policies().back().id) {
    return std::nullopt;
  }
  for (Site& site : finding.sites) {
    site.line = std::max(site.line, 0);
    site.column = std::max(site.column, 0);
  }
  return finding;
}

Record to_record(const Measures& measures) {
  Record record{std::string(kMeasuresRecord)};
  FieldWriter writer{record.fields};
  for (const auto& [measure, value] : measures) {
    writer.write(name_of(measure));
    writer.write(value);
  }
  return record;
}

std::optional<Measures> to_measures(const Record& record) {
  // Rules add measures up.
  constexpr std::int64_t kLargestMeasure = std::int64_t{1} << 53U;
  if (record.kind != kMeasuresRecord) return std::nullopt;
  FieldReader reader{record.fields};
  Measures measures;
  while (!reader.fields.empty()) {
    const std::optional<Measure> measure = measure_called(reader.next());
    const std::int64_t value = std::clamp(reader.number(), -kLargestMeasure, kLargestMeasure);
    if (!measure || reader.damaged) return std::nullopt;
    measures[*measure] = value;
  }
  return measures;
}

}  // namespace warpschool

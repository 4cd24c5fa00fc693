// Visits the fields of any plain struct in order, so that none needs a list of its own fields.
//
// The fields are counted by finding the longest list that can initialise the struct, and then named
// by a structured binding. Boost.PFR's manual describes the method, under "How it works".
#pragma once

#include <cstddef>
#include <optional>
#include <type_traits>
#include <variant>
#include <vector>

#include "schema/one_of.h"

namespace warpschool {

struct AnyField {
  template <class T>
  operator T() const;  // NOLINT(google-explicit-constructor): it must stand for any initialiser
};

template <class Struct, class... Fields>
constexpr std::size_t count_fields() {
  if constexpr (requires { Struct{Fields{}..., AnyField{}}; }) {
    return count_fields<Struct, Fields..., AnyField>();
  } else {
    return sizeof...(Fields);
  }
}

template <class Struct, class Visit>
void for_each_field(Struct& object, Visit visit) {
  constexpr std::size_t kCount = count_fields<std::remove_const_t<Struct>>();
  static_assert(kCount <= 18, "add a case below");
  [[maybe_unused]] const auto each = [&](auto&... fields) { (visit(fields), ...); };
  if constexpr (kCount == 1) {
    auto& [a] = object;
    each(a);
  } else if constexpr (kCount == 2) {
    auto& [a, b] = object;
    each(a, b);
  } else if constexpr (kCount == 3) {
    auto& [a, b, c] = object;
    each(a, b, c);
  } else if constexpr (kCount == 4) {
    auto& [a, b, c, d] = object;
    each(a, b, c, d);
  } else if constexpr (kCount == 5) {
    auto& [a, b, c, d, e] = object;
    each(a, b, c, d, e);
  } else if constexpr (kCount == 6) {
    auto& [a, b, c, d, e, f] = object;
    each(a, b, c, d, e, f);
  } else if constexpr (kCount == 7) {
    auto& [a, b, c, d, e, f, g] = object;
    each(a, b, c, d, e, f, g);
  } else if constexpr (kCount == 8) {
    auto& [a, b, c, d, e, f, g, h] = object;
    each(a, b, c, d, e, f, g, h);
  } else if constexpr (kCount == 9) {
    auto& [a, b, c, d, e, f, g, h, i] = object;
    each(a, b, c, d, e, f, g, h, i);
  } else if constexpr (kCount == 10) {
    auto& [a, b, c, d, e, f, g, h, i, j] = object;
    each(a, b, c, d, e, f, g, h, i, j);
  } else if constexpr (kCount == 11) {
    auto& [a, b, c, d, e, f, g, h, i, j, k] = object;
    each(a, b, c, d, e, f, g, h, i, j, k);
  } else if constexpr (kCount == 12) {
    auto& [a, b, c, d, e, f, g, h, i, j, k, l] = object;
    each(a, b, c, d, e, f, g, h, i, j, k, l);
  } else if constexpr (kCount == 13) {
    auto& [a, b, c, d, e, f, g, h, i, j, k, l, m] = object;
    each(a, b, c, d, e, f, g, h, i, j, k, l, m);
  } else if constexpr (kCount == 14) {
    auto& [a, b, c, d, e, f, g, h, i, j, k, l, m, n] = object;
    each(a, b, c, d, e, f, g, h, i, j, k, l, m, n);
  } else if constexpr (kCount == 15) {
    auto& [a, b, c, d, e, f, g, h, i, j, k, l, m, n, o] = object;
    each(a, b, c, d, e, f, g, h, i, j, k, l, m, n, o);
  } else if constexpr (kCount == 16) {
    auto& [a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p] = object;
    each(a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p);
  } else if constexpr (kCount == 17) {
    auto& [a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q] = object;
    each(a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q);
  } else if constexpr (kCount == 18) {
    auto& [a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r] = object;
    each(a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r);
  }
}

template <class T, template <class...> class Template>
inline constexpr bool kIsA = false;
template <template <class...> class Template, class... Arguments>
inline constexpr bool kIsA<Template<Arguments...>, Template> = true;

// Calls `visit` on each `Wanted` within `value`, through structs, lists, optionals and variants.
template <class Wanted, class T, class Visit>
void for_each_within(T& value, const Visit& visit) {
  using Plain = std::remove_const_t<T>;
  [[maybe_unused]] const auto descend = [&](auto& part) { for_each_within<Wanted>(part, visit); };
  if constexpr (std::is_same_v<Plain, Wanted>) {
    visit(value);
  } else if constexpr (kIsA<Plain, std::vector>) {
    for (auto& item : value) descend(item);
  } else if constexpr (kIsA<Plain, std::optional>) {
    if (value) descend(*value);
  } else if constexpr (kIsA<Plain, std::variant>) {
    std::visit(descend, value);
  } else if constexpr (kIsA<T, OneOf>) {
    value.change(descend);
  } else if constexpr (kIsA<Plain, OneOf>) {
    value.visit(descend);
  } else if constexpr (std::is_aggregate_v<Plain>) {
    for_each_field(value, descend);
  }
}

}  // namespace warpschool

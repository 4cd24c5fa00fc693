// Reads TOML with errors that name the file and the line. A misspelt key would silently switch a
// setting off, so each table lists the keys that it may have.
#pragma once

#include <toml++/toml.h>

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "os/error.h"
#include "os/files.h"
#include "os/spelling.h"
#include "os/text.h"

namespace warpschool {

toml::table parse_toml(const fs::path& path);

[[noreturn]] void reject(const toml::source_region& where, std::string_view fault);

double to_points(const toml::node& node);

class TomlTable {
 public:
  TomlTable(const toml::node& node, const Strings& keys) : table_(node.as_table()) {
    if (table_ == nullptr) reject(node.source(), "expected a table");
    for (const auto& [key, value] : *table_) {
      if (is_one_of(key.str(), keys)) continue;
      reject(value.source(), fmt::format("unknown key `{}`; the nearest is `{}`", key.str(),
                                         nearest(key.str(), keys)));
    }
  }

  void require(bool holds, std::string_view fault) const {
    if (!holds) reject(table_->source(), fault);
  }

  bool has(std::string_view key) const { return table_->contains(key); }

  template <class T>
  std::optional<T> get(std::string_view key, std::string_view kind) const {
    const toml::node* node = table_->get(key);
    if (node == nullptr) return std::nullopt;
    std::optional<T> value = node->value<T>();
    if (!value) reject(node->source(), fmt::format("`{}` must be {}", key, kind));
    return value;
  }

  std::optional<double> number(std::string_view key) const { return get<double>(key, "a number"); }

  std::string optional_text(std::string_view key) const {
    return get<std::string>(key, "a string").value_or("");
  }

  std::string text(std::string_view key) const {
    require(has(key), fmt::format("`{}` is missing", key));
    return optional_text(key);
  }

  std::vector<const toml::node*> list(std::string_view key) const {
    std::vector<const toml::node*> items;
    const toml::node* node = table_->get(key);
    if (node == nullptr) return items;
    if (!node->is_array()) reject(node->source(), fmt::format("`{}` must be a list", key));
    for (const toml::node& item : *node->as_array()) items.push_back(&item);
    return items;
  }

  Strings texts(std::string_view key) const {
    Strings items;
    for (const toml::node* item : list(key)) items.push_back(text_of(*item, key));
    return items;
  }

  std::map<std::string, std::string> texts_by_name(std::string_view key) const {
    std::map<std::string, std::string> items;
    const toml::node* node = table_->get(key);
    if (node == nullptr) return items;
    if (!node->is_table()) reject(node->source(), fmt::format("`{}` must be a table", key));
    for (const auto& [name, item] : *node->as_table()) items.emplace(name, text_of(item, key));
    return items;
  }

  std::map<std::string, std::size_t> counts_by_name(std::string_view key, std::size_t most) const {
    std::map<std::string, std::size_t> items;
    const toml::node* node = table_->get(key);
    if (node == nullptr) return items;
    if (!node->is_table()) reject(node->source(), fmt::format("`{}` must be a table", key));
    for (const auto& [name, item] : *node->as_table()) {
      const std::size_t count = items[std::string(name.str())] = item.value_or(std::size_t{0});
      if (count >= 1 && count <= most) continue;
      reject(item.source(), fmt::format("`{}` must hold numbers from 1 to {}", key, most));
    }
    return items;
  }

 private:
  static std::string text_of(const toml::node& item, std::string_view key) {
    if (!item.is_string()) reject(item.source(), fmt::format("`{}` must hold strings", key));
    return std::string(trim(item.as_string()->get()));
  }

  const toml::table* table_;
};

}  // namespace warpschool

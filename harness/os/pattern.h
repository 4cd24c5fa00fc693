// ECMAScript regular expressions over bytes, safe to use on text that someone else chose.
#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "os/text.h"

namespace warpschool {

struct Match {
  std::size_t offset = 0;
  Strings groups;  // the whole match first; one that took no part is empty
};

class Pattern {
 public:
  // Throws an Error if the expression is malformed.
  explicit Pattern(const std::string& expression);

  // The first match in the whole text. A search that passes its limit of steps or of memory
  // (docs/limits.md) finds nothing.
  std::optional<Match> search(std::string_view text) const;

 private:
  struct Compiled;
  std::shared_ptr<const Compiled> compiled_;
};

}  // namespace warpschool

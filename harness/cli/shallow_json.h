// Reads JSON that another program has sent. Copying or printing a value takes stack for each level
// of nesting, so that is limited.
#pragma once

#include <nlohmann/json.hpp>
#include <string>

namespace warpschool {

// Throws `too_deep` beyond that depth. The result `is_discarded()` if the text is not JSON.
template <class Exception>
nlohmann::json parse_shallow_json(const std::string& text, int deepest, const Exception& too_deep) {
  const auto test_depth = [&](int depth, nlohmann::json::parse_event_t, nlohmann::json&) {
    if (depth > deepest) throw Exception(too_deep);
    return true;
  };
  return nlohmann::json::parse(text, test_depth, false);
}

}  // namespace warpschool

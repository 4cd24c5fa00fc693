// Makes any bytes plain text for HTML and XML, in an element or in an attribute.
#pragma once

#include <string>
#include <string_view>

#include "os/text.h"
#include "os/unicode.h"

namespace warpschool {

inline std::string markup_escaped(std::string_view text) {
  std::string markup = replace_all(printable(text), "&", "&amp;");
  markup = replace_all(replace_all(std::move(markup), "<", "&lt;"), ">", "&gt;");
  return replace_all(std::move(markup), "\"", "&quot;");
}

}  // namespace warpschool

// The parts of a verdict as the JSON that a page's scripts read.
#pragma once

#include <nlohmann/json.hpp>

#include "schema/trace.h"

namespace warpschool {

using PageData = nlohmann::json;

// Printable, and cut short with an ellipsis if need be.
std::string page_text(std::string_view text, std::size_t longest = 16'384);

PageData page_data(const diagram::ResultMap& map);
// An object whose `kind` names the record's type. page/trace.js reads it.
PageData page_data(const TraceRecord& record);
// Requests are many, so each is a row of values. These are the names of its columns.
PageData request_columns();

}  // namespace warpschool

// JSON in requests and responses.
#pragma once

#include <nlohmann/json.hpp>

#include "cli/shallow_json.h"
#include "web/http.h"

namespace warpschool::web {

using Json = nlohmann::json;

// Bytes that are not UTF-8 become U+FFFD.
inline std::string json_text(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

inline Response json_response(const Json& json, Status status = Status::kOk) {
  return {status, "application/json", json_text(json)};
}

// Another site's form cannot send this type, and its scripts must first ask, which we refuse.
inline Json json_body(const Request& request) {
  constexpr int kDeepest = 8;
  if (!request.headers.get("content-type").starts_with("application/json"))
    throw Refusal(Status::kBadRequest, "the body must be of the type application/json");
  Json body = parse_shallow_json(request.body, kDeepest,
                                 Refusal(Status::kBadRequest, "the body is nested too deeply"));
  if (body.is_discarded()) throw Refusal(Status::kBadRequest, "the body is not JSON");
  return body;
}

}  // namespace warpschool::web

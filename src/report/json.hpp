#pragma once

#include <nlohmann/json.hpp>
#include <optional>

#include "check/finding.hpp"

namespace sassert {

using Json = nlohmann::ordered_json;

// On one line. Bytes that are not UTF-8 become U+FFFD.
inline std::string dump(const Json& json) { return json.dump(-1, ' ', false, Json::error_handler_t::replace); }

template <class Value>
Json or_null(const std::optional<Value>& value) {
  return value ? Json(*value) : Json();
}

// The keys that say which function something is about.
inline Json identity_of(const FunctionInfo& function) {
  return {{"name", function.name.signature},
          {"symbol", function.name.symbol},
          {"arch", function.architecture.known() ? Json(to_string(function.architecture)) : Json()},
          {"file", function.origin}};
}

inline Json json_of(const Site& site) {
  return {{"offset", or_null(site.offset)},
          {"text", site.text},
          {"source", site.where.empty() ? Json() : Json(site.where)}};
}

}  // namespace sassert

// Classifies by folder alone, with links resolved, as toolkits are full of them.
#include "schema/source_kind.h"

#include <filesystem>
#include <string>

namespace warpschool {
namespace {

std::string resolved(std::string_view path) {
  std::error_code ignored;
  return std::filesystem::weakly_canonical(path, ignored).string();
}

}  // namespace

SourceKind classify_source(std::string_view path, std::string_view toolkit_include) {
  const std::string file = resolved(path);
  const auto has = [&](std::string_view part) { return file.find(part) != std::string::npos; };
  const bool in_toolkit =
      !toolkit_include.empty() && file.starts_with(resolved(toolkit_include) + "/");
  const bool in_system = file.starts_with("/usr/include/") || file.starts_with("/usr/lib/") ||
                         has("/include/c++/") || has("/sysroot/usr/include/");
  const bool generated = has(".cudafe1.") || has("nvcc_internal_extended_lambda");
  if (!in_toolkit && !in_system && !generated) return SourceKind::kUser;
  return has("/cub/") || has("/thrust/") ? SourceKind::kAlgorithms : SourceKind::kSystem;
}

}  // namespace warpschool

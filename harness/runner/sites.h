// Turns the sites that a child reported into lines of the user's files.
// Sites in nobody's file are dropped.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "runner/run.h"
#include "toolchain/user_files.h"

namespace warpschool {

inline constexpr std::size_t kMaxSites = 4;

// Those of the run's findings, of their diagrams and of its trace.
void resolve_sites(const Toolchain& toolchain, Run& run, const fs::path& program, UserFiles& files);

// Leaves each kernel one entry a line, in the source's order. Code in nobody's file has line 0.
void resolve_lines(std::vector<KernelCounters>& kernels, UserFiles& files);

// One in nobody's file gets line 0.
void resolve_lines(std::vector<OrderDigest>& digests, UserFiles& files);

// The variable that receives the allocation made on this line, if the line makes that plain.
std::optional<std::string> allocated_name(std::string_view line);

}  // namespace warpschool

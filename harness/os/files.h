// Whole-file reads and writes that fail with a clear Error, and questions about paths.
#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace warpschool {

namespace fs = std::filesystem;

std::string read_file(const fs::path& path, std::size_t max_bytes = std::string::npos);
void write_file(const fs::path& path, std::string_view bytes);
void write_pieces(const fs::path& path, const std::vector<std::string_view>& pieces);

// Absolute, with links followed as far as the path exists.
fs::path real_path(const fs::path& path);

bool is_inside(const fs::path& path, const fs::path& folder);

// Relative to the working folder if the file lies below it.
std::string display_path(const fs::path& path);

// Whether a path survives nvcc, which hands its arguments to a shell and splits them at commas.
bool is_plain_path(const fs::path& path);

// Whether the file or folder is an operating system's or a tool's, and never a person's work.
bool is_litter(std::string_view name);

// The folders of the PATH.
std::vector<fs::path> search_path();

// The absolute path of the program that a shell would start for this word; empty if there is none.
fs::path find_program(const fs::path& name);

}  // namespace warpschool

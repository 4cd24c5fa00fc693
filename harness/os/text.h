// Small operations on strings that the standard library lacks.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace warpschool {

using Strings = std::vector<std::string>;

void append(Strings& list, const Strings& more);
bool contains(std::string_view text, std::string_view part);
bool is_one_of(std::string_view word, const Strings& words);
std::string_view trim(std::string_view text);
std::string without_spaces(std::string text);
// Of ASCII letters only.
std::string lower_case(std::string_view text);
Strings split(std::string_view text, char separator);
std::string join(const Strings& parts, std::string_view separator);
std::string replace_all(std::string text, std::string_view from, std::string_view to);

// Lines count from 1. One that does not exist is empty.
std::string_view line_of(std::string_view text, int number);
int line_number_at(std::string_view text, std::size_t offset);

// Empty unless all of the text is a whole number that fits.
std::optional<int> to_int(std::string_view text);

// "1 case", "3 cases".
std::string counted(std::size_t count, std::string_view noun);

}  // namespace warpschool

// Takes out of a preprocessed source the declarations of headers that it never names. nvcc's front
// end spends most of its time on those, and they do not change the code that it makes.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace warpschool {

// Each piece of the source must start at a line marker, between two declarations.
//
// Lines keep their numbers. It goes by names, with no compiler's understanding, so a caller must
// try the whole source if the result does not compile.
std::string without_unused_declarations(const std::vector<std::string_view>& pieces);

}  // namespace warpschool

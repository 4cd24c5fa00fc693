// The parts of PTX's grammar that modules and function bodies share: operands and variables.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "gpu/ptx/lexer.h"
#include "gpu/ptx/syntax.h"

namespace warpschool::sim::ptx {

// `name` has no leading dot.
std::optional<Space> parse_space(std::string_view name);

Operand parse_operand(Lexer& lexer);

// From the state space to the end of the first variable.
Variable parse_variable(Lexer& lexer);

// A whole declaration, which may list several names, and its semicolon.
std::vector<Variable> parse_variables(Lexer& lexer);

}  // namespace warpschool::sim::ptx

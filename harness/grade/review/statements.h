// Cuts a source into statements, and leaves out those that can have no effect.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "grade/review/macros.h"

namespace warpschool {

// What ends in a semicolon, or the head of a function, a loop or an `if`. It has no braces, and
// none of the words, such as `const`, that can be added to a copy without thought.
struct Statement {
  Strings tokens;
  int line = 0;
  bool is_on_device = false;
  std::string function;  // that it is part of; empty for none
};

// Left out are the bodies of `if (0)`, variables that nothing reads, and functions that nothing
// calls. Those with one of the `given_names`, which are the starter's, may be called from outside.
std::vector<Statement> live_statements(const ExpandedSource& source,
                                       const std::set<std::string>& given_names);

// Whether this is a word of C++ or CUDA, which a copy has to keep.
bool is_reserved(const std::string& name);

}  // namespace warpschool

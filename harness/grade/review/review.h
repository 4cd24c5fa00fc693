// The answers that an instructor should look at. Nothing here changes a mark.
#pragma once

#include <string>
#include <vector>

#include "grade/gradebook.h"
#include "grade/roster.h"

namespace warpschool {

// In the order of the gradebook's rows and lessons.
std::vector<Gradebook::Concern> find_concerns(const Gradebook& book, const Roster& roster);

// Writes similarity/, from which MOSS or JPlag can take each lesson's answers and its starter.
void export_answers(const Gradebook& book);

}  // namespace warpschool

// What an answer's object file shows, whatever its source did to hide it.
#pragma once

#include <set>
#include <string>
#include <string_view>

namespace warpschool {

struct ObjectFile {
  std::set<std::string> needed;   // symbols that it takes from elsewhere
  std::set<std::string> defined;  // symbols
  std::string constants;          // its host code's data, strings among them
  // A hash of the instructions of each function on the device, without names or registers.
  std::set<std::string> kernels;
};

// `bytes` were built for the simulator. What is damaged is left out.
ObjectFile read_object_file(std::string_view bytes);

}  // namespace warpschool

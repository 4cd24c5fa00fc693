// The date and the time of day, as text.
#pragma once

#include <cstdint>
#include <string>

namespace warpschool {

enum class TimeZone : std::uint8_t { kLocal, kUtc };

// The format is strftime's.
std::string present_time(const char* format, TimeZone zone);

}  // namespace warpschool

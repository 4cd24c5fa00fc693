// Any thread may call it, so it uses the forms of localtime and gmtime that share no buffer.
#include "os/present_time.h"

#include <array>
#include <ctime>

namespace warpschool {

std::string present_time(const char* format, TimeZone zone) {
  const std::time_t now = std::time(nullptr);
  std::tm parts{};
  std::array<char, 64> text{};
  std::strftime(text.data(), text.size(), format,
                zone == TimeZone::kUtc ? gmtime_r(&now, &parts) : localtime_r(&now, &parts));
  return text.data();
}

}  // namespace warpschool

// Dates and times, as course systems write them and as people type them.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace warpschool {

struct Moment {
  std::int64_t minutes = 0;   // since 1970 on the writer's own clock; seconds are dropped
  std::optional<int> offset;  // of that clock from UTC, in minutes, if the text says
};

enum class DateAlone : std::uint8_t { kIsRefused, kMeansItsEnd };

// "2026-03-01 21:05", with or without seconds and an offset; "Sunday, 1 March 2026, 9:05 PM";
// "March 1, 2026 21:05"; "1.3.2026 21:05"; and "13/3/2026 21:05" where only one order makes a date.
// Throws an Error that quotes the text and says what is wrong with it.
Moment read_moment(std::string_view text, DateAlone date_alone);

// How much later `moment` is than `due`. A moment without an offset is on the clock of `due`.
// Throws an Error if only `moment` has one.
std::int64_t minutes_after(const Moment& moment, const Moment& due);

// "2 days 3 hours", "5 minutes".
std::string delay_text(std::int64_t minutes);

}  // namespace warpschool

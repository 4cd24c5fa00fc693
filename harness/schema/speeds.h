// The constants of the timing model: how fast each part of a card is, and how long it makes a warp
// wait. docs/profiling.md explains the model, and on_gpu/microbenchmarks.cu measures these on a
// card.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace warpschool {

enum class Speed : std::uint8_t {
  kClock,
  kDramPeak,
  kDramBytes,
  kDramVisits,
  kL2Bytes,
  kL2Requests,
  kL2Size,
  kL1Size,
  kL1Bytes,
  kL1Lines,
  kFp32Lanes,
  kFp64Lanes,
  kIntegerLanes,
  kSpecialLanes,
  kTensorFlops,
  kAtomicTime,
  kFloatAtomicTime,
  kAtomicSpan,
  kL1Latency,
  kL2Latency,
  kDramLatency,
  kBlockStarts,
  kBlockTurnover,
  kLaunchTime,
  kGraphLaunchTime,
  kPinnedBytes,
  kPageableBytes,
  kCount,
};
inline constexpr std::size_t kSpeedCount = static_cast<std::size_t>(Speed::kCount);

// The columns of the table below.
enum class KnownCard : std::uint8_t { kH100, kH200, kA100, kT4, kRtx4090, kCount };

struct SpeedRow {
  std::string_view name;  // in a card's file. A figure "per_cycle" is one multiprocessor's.
  std::array<double, static_cast<std::size_t>(KnownCard::kCount)> values;
};

// By Speed. docs/profiling.md, under "Cards", says where each figure comes from.
// clang-format off
inline constexpr std::array<SpeedRow, kSpeedCount> kSpeedTable = {{
    //                                 H100   H200   A100     T4   4090
    {"clock_ghz",                    { 1.98,  1.98,  1.41,  1.59,  2.52}},
    {"dram_peak_bytes_per_ns",       { 3350,  4800,  2039,   320,  1008}},
    {"dram_bytes_per_ns",            { 2983,  4300,  1790,   250,   920}},
    {"dram_visits_per_ns",           {   31,    45,    19,     3,   9.5}},
    {"l2_bytes_per_ns",              { 5500,  5500,  5000,  1270,  5200}},
    {"l2_requests_per_ns",           {  130,   130,   100,    45,    85}},
    {"l2_usable_mebibytes",          {   40,    48,    32,     4,    64}},
    {"l1_kibibytes",                 {  256,   256,   192,    96,   128}},
    {"l1_bytes_per_cycle",           {  128,   128,   128,    64,   128}},
    {"l1_lines_per_cycle",           {  3.4,   3.4,   3.4,     2,   3.4}},
    {"fp32_lanes_per_cycle",         {  128,   128,    64,    64,   128}},
    {"fp64_lanes_per_cycle",         {   64,    64,    32,     2,     2}},
    {"integer_lanes_per_cycle",      {   64,    64,    64,    64,    64}},
    {"special_lanes_per_cycle",      {   16,    16,    16,    16,    16}},
    {"tensor_flops_per_cycle",       { 2500,  2500,  2048,  1024,   512}},
    {"atomic_ns",                    { 0.62,  0.62,   0.8,   0.7,  0.45}},
    {"float_atomic_ns",              {  1.8,   1.8,   2.4,   2.1,  1.35}},
    {"atomic_span_bytes",            {  512,   512,   512,   512,   512}},
    {"l1_latency_cycles",            {   34,    34,    36,    32,    36}},
    {"l2_latency_cycles",            {  265,   265,   211,   188,   277}},
    {"dram_latency_cycles",          {  700,   700,   570,   434,   570}},
    {"blocks_started_per_ns",        { 1.62,  1.62,   1.1,   0.6,   1.6}},
    {"block_turnover_ns",            {  200,   200,   280,   250,   160}},
    {"launch_ns",                    { 2000,  2000,  2500,  2500,  2000}},
    {"graph_launch_ns",              {  800,   800,  1000,  1000,   800}},
    {"pinned_bytes_per_ns",          {   52,    52,    25,    12,    25}},
    {"pageable_bytes_per_ns",        {   12,    12,    10,     6,    10}},
}};
// clang-format on

struct Speeds {
  std::array<double, kSpeedCount> values{};

  [[nodiscard]] constexpr double operator[](Speed which) const {
    return values[static_cast<std::size_t>(which)];
  }
};

constexpr Speeds speeds_of(KnownCard card) {
  Speeds speeds;
  for (std::size_t i = 0; i < kSpeedCount; ++i)
    speeds.values[i] = kSpeedTable[i].values[static_cast<std::size_t>(card)];
  return speeds;
}

}  // namespace warpschool

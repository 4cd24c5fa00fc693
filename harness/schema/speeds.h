// The constants of the timing model: how fast each part of a card is, and how long it makes a warp
// wait. docs/profiling.md explains the model, and on_gpu/microbenchmarks/ measures these on a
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
  kL2SharedBytes,  // when several multiprocessors ask for the same lines at once
  kL2StoreBytes,
  kL2Requests,
  kL2Size,
  // One multiprocessor's link to L2
  kLinkBytes,
  kLinkStoreBytes,
  kLinkRequests,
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
  // An atomic in shared memory that is a loop of compare-and-swap: its first turn, and each later
  // one
  kSwapLoopPasses,
  kSwapRetryPasses,
  kL1Latency,
  kL2Latency,
  kDramLatency,
  kSharedLatency,
  kSpecialLatency,
  kDivisionLatency,
  kShuffleLatency,
  kTensorLatency,
  kBranchLatency,
  kBarrierLatency,
  kBarrierPerWarp,
  // How far costs hide behind each other: see on_gpu/microbenchmarks/overlap.cu
  kWaitingExponent,
  kUnitExponent,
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
    {"clock_ghz",                   { 1.98,  1.98,  1.41,  1.59,  2.52}},
    {"dram_peak_bytes_per_ns",      { 3352,  4814,  2039,   320,  1008}},
    {"dram_bytes_per_ns",           { 3059,  4272,  1790,   250,   920}},
    {"dram_visits_per_ns",          { 32.7,  44.6,    19,     3,   9.5}},
    {"l2_bytes_per_ns",             { 8062,  8816,  5000,  1270,  5200}},
    {"l2_shared_bytes_per_ns",      {18406, 19118,  5000,  1270,  5200}},
    {"l2_store_bytes_per_ns",       { 4173,  4871,  2700,   700,  2800}},
    {"l2_requests_per_ns",          {  137,   161,   100,    45,    85}},
    {"l2_usable_mebibytes",         { 37.5,  37.5,    32,     4,    64}},
    {"link_bytes_per_cycle",        {  116,   115,    64,    64,    64}},
    {"link_store_bytes_per_cycle",  { 32.1,  32.1,  32.1,  32.1,  32.1}},
    {"link_requests_per_cycle",     {    1, 0.996,     1,     1,     1}},
    {"l1_kibibytes",                {  240,   232,   192,    96,   128}},
    {"l1_bytes_per_cycle",          {  128,   128,   128,    64,   128}},
    {"l1_lines_per_cycle",          { 3.79,  3.79,  3.79,     2,  3.79}},
    {"fp32_lanes_per_cycle",        {  128,   128,    64,    64,   128}},
    {"fp64_lanes_per_cycle",        {   64,    64,    32,     2,     2}},
    {"integer_lanes_per_cycle",     {   64,    64,    64,    64,    64}},
    {"special_lanes_per_cycle",     {   16,    16,    16,    16,    16}},
    {"tensor_flops_per_cycle",      { 2501,  2479,  2048,  1024,   512}},
    {"atomic_ns",                   {0.733, 0.728,   0.8,   0.7,  0.45}},
    {"float_atomic_ns",             { 1.75,  1.76,   2.4,   2.1,  1.35}},
    {"atomic_span_bytes",           {  512,   512,   512,   512,   512}},
    {"swap_loop_passes",            { 2.95,  2.49,  2.95,  2.95,  2.95}},
    {"swap_retry_passes",           { 13.4,  13.5,  13.4,  13.4,  13.4}},
    {"l1_latency_cycles",           { 39.6,  39.6,    36,    32,    36}},
    {"l2_latency_cycles",           {  283,   288,   211,   188,   277}},
    {"dram_latency_cycles",         {  690,   692,   570,   434,   570}},
    {"shared_latency_cycles",       {   29,    29,    29,    29,    29}},
    {"special_latency_cycles",      {   17,    17,    17,    17,    17}},
    {"division_latency_cycles",     { 57.4,  57.3,  57.4,  57.4,  57.4}},
    {"shuffle_latency_cycles",      { 24.1,    24,  24.1,  24.1,  24.1}},
    {"tensor_latency_cycles",       { 26.9,  26.9,  26.9,  26.9,  26.9}},
    {"branch_latency_cycles",       { 20.8,  20.8,  20.8,  20.8,  20.8}},
    {"barrier_latency_cycles",      { 13.2,  13.2,  13.2,  13.2,  13.2}},
    {"barrier_cycles_per_warp",     {    2,     2,     2,     2,     2}},
    {"waiting_exponent",            {  2.1,   2.5,   2.1,   2.1,   2.1}},
    {"unit_exponent",               {  3.8,   3.8,   3.8,   3.8,   3.8}},
    {"blocks_started_per_ns",       { 1.66,  1.66,   1.1,   0.6,   1.6}},
    {"block_turnover_ns",           {  145,   145,   280,   250,   160}},
    {"launch_ns",                   { 1945,  1575,  2500,  2500,  2000}},
    {"graph_launch_ns",             {  970,   686,  1000,  1000,   800}},
    {"pinned_bytes_per_ns",         { 48.3,  55.4,    25,    12,    25}},
    {"pageable_bytes_per_ns",       { 5.26,  8.89,    10,     6,    10}},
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

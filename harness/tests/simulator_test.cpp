// Parts of the simulator on their own, on seeded inputs: rounding, the memory model and the parser.
#include <bit>
#include <cfenv>
#include <cmath>
#include <numeric>
#include <random>
#include <set>

#include "gpu/ptx/syntax.h"
#include "gpu/ptx/unsupported.h"
#include "gpu/timing/memory_model.h"
#include "gpu/vm/ops/floats.h"
#include "tests/catch.h"

namespace warpschool::sim {
namespace {

using Addresses = PerLane<std::uint64_t>;

std::mt19937_64 seeded() { return std::mt19937_64(7); }  // NOLINT: repeatable on purpose

Addresses strided(unsigned bytes, std::uint64_t base = 0) {
  Addresses addresses;
  for (unsigned lane = 0; lane < kWarpSize; ++lane)
    addresses[lane] = base + std::uint64_t{lane} * bytes;
  return addresses;
}

TEST_CASE("rounding to a float agrees with the processor in every mode") {
  auto random = seeded();
  const std::pair<Rounding, int> modes[] = {{Rounding::kNearestEven, FE_TONEAREST},
                                            {Rounding::kZero, FE_TOWARDZERO},
                                            {Rounding::kDown, FE_DOWNWARD},
                                            {Rounding::kUp, FE_UPWARD}};
  for (int i = 0; i < 5000; ++i) {
    // Exponents from below the subnormals to past the largest float.
    const volatile double value =
        std::ldexp(static_cast<double>(static_cast<std::int32_t>(random())),
                   static_cast<int>(random() % 300) - 190);
    for (const auto& [rounding, mode] : modes) {
      std::fesetround(mode);
      const volatile auto expected = static_cast<float>(value);
      std::fesetround(FE_TONEAREST);
      REQUIRE(from_real(value, kF32, rounding) == std::bit_cast<std::uint32_t>(float{expected}));
    }
  }
}

TEST_CASE("a stride of s words makes gcd(s, 32) - 1 bank conflicts") {
  for (unsigned stride = 1; stride <= 64; ++stride) {
    CHECK(count_passes(strided(4 * stride), kAllLanes, 4).conflicts == std::gcd(stride, 32U) - 1);
  }
  CHECK(count_passes(strided(0), kAllLanes, 4).conflicts == 0);
  CHECK(count_passes(strided(128), 0x3, 4).conflicts == 1);
  CHECK(count_passes(strided(16), kAllLanes, 16).conflicts == 0);
}

TEST_CASE("sectors are those of the active lanes, in any order") {
  auto random = seeded();
  for (int i = 0; i < 500; ++i) {
    const auto lanes = static_cast<Mask>(random());
    Addresses addresses;
    for (std::uint64_t& address : addresses) address = random() % 256 * 4;
    std::set<std::uint64_t> sectors;
    for (const unsigned lane : each(lanes)) sectors.insert(addresses[lane] / 32);
    REQUIRE(count_sectors(addresses, lanes) == sectors.size());
  }
}

TEST_CASE("damaged PTX is parsed or refused by name, and nothing else") {
  const std::string sound = R"(.version 8.0
.target sm_80
.address_size 64
.global .align 4 .b8 table[8] = {1, 0, 0, 0, 2, 0, 0, 0};
.visible .entry add(.param .u64 out) .maxntid 64, 1, 1 {
  .reg .b64 %rd<2>; .reg .pred %p<2>; .shared .align 4 .b8 tile[128];
  .loc 1 3 5
  ld.param.u64 %rd1, [out]; @!%p1 bra $L1; { st.global.v2.f32 [%rd1+-8], {0f3F800000, %f1}; }
$L1: ret; }
.file 1 "add.cu")";
  const auto statements = [](const std::string& text) {
    std::size_t count = 0;
    for (const auto& function : ptx::parse_module(text).functions) {
      count += ptx::parse_body(function.body).statements.size();
    }
    return count;
  };
  REQUIRE(statements(sound) == 4);
  auto random = seeded();
  int refused = 0;
  for (int i = 0; i < 3000; ++i) {
    std::string text = sound;
    text.replace(random() % text.size(), random() % 4, sound, random() % sound.size(),
                 random() % 4);
    try {
      statements(text);
    } catch (const Unsupported&) {
      ++refused;
    }
  }
  CHECK(refused > 0);
}

}  // namespace
}  // namespace warpschool::sim

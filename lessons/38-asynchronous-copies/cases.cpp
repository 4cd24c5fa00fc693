#include <warpschool/cases.h>

void decode_signal(const float* signal, float* bits, int bit_count, int max_blocks);

constexpr int kChips = 31;

// Each of 30 additions rounds a sum below 32 by at most 2^-20, so two orders of summation differ
// by less than 6e-5.
static void message_of(warpschool::Case& c, int bit_count, int max_blocks) {
  const float* d_signal = c.on_device("signal", c.random<float>(bit_count * kChips, -1, 1));
  float* d_bits = c.on_device("bits", c.output<float>("bits", bit_count, {.absolute = 6e-5}));
  c.timed({.bytes = (kChips + 1.0) * bit_count * sizeof(float), .flops = 0},
          [&] { decode_signal(d_signal, d_bits, bit_count, max_blocks); });
}

void define_cases(warpschool::Cases& cases) {
  cases.add("128 bits", message_of, 128, 1);  // One whole chunk.
  cases.add("1 bit", message_of, 1, 1);       // Three samples beyond the last 16 bytes.
  cases.add("131 bits", message_of, 131, 1);  // One sample beyond them.
  // Five or six chunks a block, and two samples beyond the last 16 bytes.
  const int bit_count = 4 * cases.size(520, 570) + 2;
  cases.add(cases.name("a message of %d bits", bit_count), message_of, bit_count, 3);
  // Each block has an SM to itself, so a few blocks take as long for a chunk as many do.
  cases.add_medium("16381 bits", message_of, 16381, 8);
  cases.add_large("2500001 bits", message_of, 2500001, 64);
}

#include <warpschool/cases.h>

void exclusive_scan(const int* in, int* out, int n, int block_size);

// The largest log is under 6,000,011 * 300 bytes, so every offset fits in an int.
static void log_of(warpschool::Case& c, int n, int block_size) {
  auto lengths = c.random<int>(n, 1, 300);
  auto offsets = c.output<int>("out", n);
  const int* d_lengths = c.on_device("in", lengths);
  exclusive_scan(d_lengths, c.on_device("out", offsets), n, block_size);
}

// Small blocks make many levels out of little data.
void define_cases(warpschool::Cases& cases) {
  cases.add("1 in blocks of 4", log_of, 1, 4);
  cases.add("16 in blocks of 4", log_of, 16, 4);
  cases.add("10 in blocks of 4", log_of, 10, 4);
  cases.add("17 in blocks of 4", log_of, 17, 4);      // Three levels.
  cases.add("1031 in blocks of 4", log_of, 1031, 4);  // Six.
  cases.add("4999 in blocks of 256", log_of, 4999, 256);
  const int wide = cases.size(520, 1023);
  const int few_pieces = cases.size(2100, 2500);
  cases.add(cases.name("%d in blocks of %d", few_pieces, wide), log_of, few_pieces, wide);
  // More totals than the largest block has threads.
  const int n = cases.size(33000, 34000);
  cases.add(cases.name("long: %d in blocks of 32", n), log_of, n, 32);
  cases.add_large("6000011 in blocks of 128", log_of, 6000011, 128);
}

#include <warpschool/cases.h>

void prepare_message(unsigned* d_words, std::size_t count, unsigned key, unsigned* d_sums,
                     int blocks, int block_size);

// Unsigned sums wrap, so they are exact in any order.
static void message_of(warpschool::Case& c, int count, int blocks, int block_size) {
  auto words = c.random<unsigned>(count, 0, ~0U);
  c.in_place("words", words, count);
  auto sums = c.output<unsigned>("sums", blocks * block_size);
  unsigned* d_words = c.on_device("words", words);
  unsigned* d_sums = c.on_device("sums", sums);
  prepare_message(d_words, count, c.number(0U, ~0U), d_sums, blocks, block_size);
}

void define_cases(warpschool::Cases& cases) {
  cases.add("15 words, 2 blocks of 3", message_of, 15, 2, 3);
  cases.add("1 word, 3 blocks of 32", message_of, 1, 3, 32);
  cases.add("37 words, 1 block of 1", message_of, 37, 1, 1);
  cases.add("512 words, 2 blocks of 128", message_of, 512, 2, 128);
  cases.add("5003 words, 7 blocks of 96", message_of, 5003, 7, 96);
  const int count = cases.size(17000, 19000);
  const int blocks = cases.size(17, 21);
  const int block_size = cases.size(257, 300);
  cases.add(cases.name("wide grid: %d words, %d blocks of %d", count, blocks, block_size),
            message_of, count, blocks, block_size);
  cases.add_large("8000009 words, 528 blocks of 256", message_of, 8000009, 528, 256);
}

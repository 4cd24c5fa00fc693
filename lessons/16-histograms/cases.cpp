#include <warpschool/cases.h>

#include <cstring>

void count_bytes(const char* d_text, int length, unsigned* d_counts);

// Counts are whole numbers, and so exact in any order.
static void count(warpschool::Case& c, warpschool::Array<char> text) {
  auto counts = c.output<unsigned>("counts", 256);
  const char* d_text = c.on_device("d_text", text);
  unsigned* d_counts = c.on_device("d_counts", counts);
  c.timed({.bytes = static_cast<double>(text.size()), .flops = 0},
          [&] { count_bytes(d_text, static_cast<int>(text.size()), d_counts); });
}

static void phrase(warpschool::Case& c, const char* words) {
  auto text = c.array<char>(std::strlen(words));
  std::memcpy(text.data(), words, text.size());
  count(c, text);
}

static void one_value(warpschool::Case& c, int length) {
  auto text = c.array<char>(length);
  std::memset(text.data(), c.number(1, 255), text.size());
  count(c, text);
}

// Half of the bytes are a few common letters, and the rest are anything. A long text repeats its
// first part, which is much quicker than drawing every byte.
static void mixed(warpschool::Case& c, int length) {
  constexpr int kPart = 1000003;
  auto text = c.array<char>(length);
  for (int i = 0; i < length && i < kPart; ++i) {
    const int drawn = c.number(0, 511);
    text.data()[i] = drawn < 256 ? static_cast<char>(drawn) : "   eetao"[drawn % 8];
  }
  for (int at = kPart; at < length; at += kPart) {
    std::memcpy(text.data() + at, text.data(), length - at < kPart ? length - at : kPart);
  }
  count(c, text);
}

void define_cases(warpschool::Cases& cases) {
  cases.add("1 byte", phrase, "a");
  cases.add("9 bytes with accents", phrase, "d\xc3\xa9j\xc3\xa0 vu");
  cases.add("513 equal bytes", one_value, 513);
  cases.add("100003 bytes", mixed, 100003);
  const int length = cases.size(132000, 150000);
  cases.add(cases.name("long text, %d bytes", length), mixed, length);
  cases.add_medium("16777219 bytes", mixed, 16777219);
  cases.add_large("268435459 bytes", mixed, 268435459);
}

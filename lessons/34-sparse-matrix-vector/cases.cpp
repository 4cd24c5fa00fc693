#include <warpschool/cases.h>

struct SparseMatrix {
  int rows;
  const int* starts;
  const int* columns;
  const float* values;
};

void multiply(SparseMatrix a, const float* x, float* y);

// Values and x are sixteenths, from 1/16 to 4 and to 2. A row has at most 2,500 entries, so its sum
// stays below 2^24 units of 1/256: it is exact in any order, fused or not, and needs no tolerance.
// No product is zero, so every entry that is dropped or borrowed shows.
static void multiply_with(warpschool::Case& c, warpschool::Array<int> lengths, int words) {
  const int rows = static_cast<int>(lengths.size());
  auto starts = c.array<int>(rows + 1);
  int entries = 0;
  for (int r = 0; r < rows; ++r) starts.data()[r + 1] = entries += lengths.data()[r];

  auto columns = c.array<int>(entries);
  auto values = c.array<float>(entries);
  int* column = columns;
  float* value = values;
  for (const int length : lengths) {
    // One word from each of `length` equal ranges, so the columns rise. A row draws one seeded
    // number and stirs it, since the large case has tens of millions of entries.
    const unsigned range = length == 0 ? 0 : words / length;
    auto bits = c.number<unsigned>(0, ~0U);
    for (int k = 0; k < length; ++k) {
      bits = bits * 1664525U + 1013904223U;
      *column++ = static_cast<int>(k * range + ((bits >> 16) * range >> 16));
      *value++ = static_cast<float>((bits >> 10 & 63) + 1) / 16;
    }
  }
  auto x = c.array<float>(words);
  for (float& interest : x) interest = static_cast<float>(c.number(1, 32)) / 16;
  auto y = c.output<float>("y", rows);

  const SparseMatrix a{rows, c.on_device("starts", starts), c.on_device("columns", columns),
                       c.on_device("values", values)};
  const float* d_x = c.on_device("x", x);
  float* d_y = c.on_device("y", y);
  c.timed({.bytes = 8.0 * entries + 8.0 * rows + 4.0 * words, .flops = 2.0 * entries},
          [&] { multiply(a, d_x, d_y); });
}

static void rows_of(warpschool::Case& c, std::initializer_list<int> given) {
  auto lengths = c.array<int>(given.size());
  int* next = lengths;
  for (const int length : given) *next++ = length;
  multiply_with(c, lengths, 211);
}

static void one_row(warpschool::Case& c, int length) {
  auto lengths = c.array<int>(1);
  lengths.data()[0] = length;
  multiply_with(c, lengths, 3 * length);
}

// Some articles have no text, many are notes, most are a page, and a few are very long.
static void library_of(warpschool::Case& c, int rows, int words) {
  auto lengths = c.array<int>(rows);
  for (int r = 0; r < rows; ++r) {
    const int kind = r % 8;
    lengths.data()[r] = r % 64 == 41 ? c.number(1000, 2000)
                        : kind == 5  ? 0
                        : kind < 2   ? c.number(1, 31)
                                     : c.number(32, 250);
  }
  multiply_with(c, lengths, words);
}

void define_cases(warpschool::Cases& cases) {
  using Lengths = std::initializer_list<int>;
  cases.add("4 rows of 32", rows_of, Lengths{32, 32, 32, 32});
  cases.add("1 entry", rows_of, Lengths{1});
  cases.add("5 rows round a warp's size", rows_of, Lengths{31, 33, 2, 64, 65});
  cases.add("7 rows, 4 empty", rows_of, Lengths{0, 40, 0, 0, 3, 100, 0});
  const int longest = cases.size(2100, 2500);
  cases.add(cases.name("1 row of %d", longest), one_row, longest);
  const int rows = cases.size(260, 290);
  const int words = cases.size(8300, 9000);
  cases.add(cases.name("a library of %d articles", rows), library_of, rows, words);
  cases.add_medium("20011 articles", library_of, 20011, 20011);
  cases.add_large("300007 articles", library_of, 300007, 20011);
}

#include <warpschool/half.h>

using warpschool::Half;
using Rows = warpschool::Array<Half>;

void attention(const Half* queries, const Half* keys, const Half* values, Half* out, int heads,
               int length);

constexpr int kDim = 128;

// Eighths from -`most` to `most`, except that the first number of each row is `lead` more.
static Rows eighths(warpschool::Case& c, int rows, int most, double lead) {
  Half table[33];
  for (int i = 0; i <= 16 * most; ++i) table[i] = warpschool::to_half(i / 8.0 - most);
  auto numbers = c.array<Half>({rows, kDim});
  for (Half& number : numbers) number = table[c.number(0, 16 * most)];
  for (int row = 0; row < rows; ++row) {
    Half& first = numbers.data()[row * kDim];
    first = warpschool::to_half(warpschool::from_half(first) + lead);
  }
  return numbers;
}

// Products of eighths are exact, so scores are too. An output is an average of values of at most 1.
// Rounding its weights to halves costs 2^-11, and rounding it 2^-12, in each of the two runs
// compared.
static void judge(warpschool::Case& c, int heads, int length, Rows query_rows, Rows key_rows,
                  Rows value_rows) {
  const Half* queries = c.on_device("queries", query_rows);
  const Half* keys = c.on_device("keys", key_rows);
  const Half* values = c.on_device("values", value_rows);
  Half* out = c.on_device("out", c.output<Half>("out", {heads * length, kDim}, {.absolute = 2e-3}));
  // Each pair of a query and a key that it sees takes two multiply-adds for each dimension.
  const double pairs = 0.5 * heads * length * (length + 1);
  c.timed({.bytes = 4.0 * heads * length * kDim * sizeof(Half), .flops = pairs * 4 * kDim},
          [&] { attention(queries, keys, values, out, heads, length); });
}

static void heads_of(warpschool::Case& c, int heads, int length) {
  const Rows queries = eighths(c, heads * length, 2, 0);
  const Rows keys = eighths(c, heads * length, 2, 0);
  judge(c, heads, length, queries, keys, eighths(c, heads * length, 1, 0));
}

// Only its time is predicted, so one set of numbers serves for all three inputs.
static void heads_to_time(warpschool::Case& c, int heads, int length) {
  const Rows numbers = eighths(c, heads * length, 1, 0);
  judge(c, heads, length, numbers, numbers, numbers);
}

// One key scores near +200, and the others near -200. A lane that does not hold that key must still
// learn of it, and the next tile must not forget it.
static void one_winner(warpschool::Case& c, int length, int winner) {
  const Rows queries = eighths(c, length, 2, 48);
  Rows keys = eighths(c, length, 2, -48);
  keys.data()[winner * kDim] = warpschool::to_half(48);
  judge(c, 1, length, queries, keys, eighths(c, length, 1, 0));
}

void define_cases(warpschool::Cases& cases) {
  cases.add("2 heads of 5 tokens", heads_of, 2, 5);
  cases.add("one clear winner", one_winner, 70, 61);
  const int length = cases.size(130, 142);  // Two blocks, and three tiles.
  cases.add(cases.name("a text of %d tokens", length), heads_of, 1, length);
  cases.add_medium("44 heads of 384 tokens", heads_to_time, 44, 384);
  cases.add_large("32 heads of 4096 tokens", heads_of, 32, 4096);
}

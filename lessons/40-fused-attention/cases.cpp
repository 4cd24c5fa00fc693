#include <warpschool/cases.h>

void attention(const float* queries, const float* keys, const float* values, float* out, int heads,
               int length);

constexpr int kDim = 16;

using Rows = warpschool::Array<float>;

// Eighths from -2 to 2, except that the first number of each row is `lead` more.
static Rows eighths(warpschool::Case& c, int rows, float lead) {
  auto numbers = c.array<float>({rows, kDim});
  for (float& number : numbers) number = static_cast<float>(c.number(-16, 16)) / 8;
  for (int row = 0; row < rows; ++row) numbers.data()[row * kDim] += lead;
  return numbers;
}

// Products of eighths are exact, so scores are too, in any order. An output is an average of values
// below 1. Its sum and total each take up to `length` additions and as many rescalings, at 2^-24
// each, in both runs compared: under length * 5e-7. The constant allows for the exponentials, even
// as exp2f of scores near 200 that were scaled, and so rounded, first.
static void judge(warpschool::Case& c, int heads, int length, Rows query_rows, Rows key_rows) {
  const float* queries = c.on_device("queries", query_rows);
  const float* keys = c.on_device("keys", key_rows);
  const float* values = c.on_device("values", c.random<float>({heads, length, kDim}, -1, 1));
  float* out = c.on_device(
      "out", c.output<float>("out", {heads * length, kDim}, {.absolute = 5e-4 + length * 5e-7}));
  // Each pair of a query and a key that it sees takes two multiply-adds for each dimension.
  const double pairs = 0.5 * heads * length * (length + 1);
  c.timed({.bytes = 4.0 * heads * length * kDim * sizeof(float), .flops = pairs * 4 * kDim},
          [&] { attention(queries, keys, values, out, heads, length); });
}

static void heads_of(warpschool::Case& c, int heads, int length, float query_lead, float key_lead) {
  const Rows queries = eighths(c, heads * length, query_lead);
  judge(c, heads, length, queries, eighths(c, heads * length, key_lead));
}

// One key scores near +200, and the others near -200. So neither a row's first score, nor its last,
// nor the largest of its first tile can stand in for its maximum.
static void late_winner(warpschool::Case& c, int length, int winner) {
  const Rows queries = eighths(c, length, 28);
  Rows keys = eighths(c, length, -28);
  keys.data()[winner * kDim] += 56;
  judge(c, 1, length, queries, keys);
}

void define_cases(warpschool::Cases& cases) {
  cases.add("7 tokens", heads_of, 1, 7, 0.0f, 0.0f);
  cases.add("3 heads of 1 token", heads_of, 3, 1, 0.0f, 0.0f);
  cases.add("scores near +200", heads_of, 1, 9, 28.0f, 28.0f);
  cases.add("scores near -200", heads_of, 1, 9, 28.0f, -28.0f);
  cases.add("2 heads of 33 tokens", heads_of, 2, 33, 0.0f, 0.0f);  // One past a tile.
  cases.add("a late winner", late_winner, 37, 34);
  const int heads = cases.size(9, 15);
  cases.add(cases.name("%d heads of 2 tokens", heads), heads_of, heads, 2, 0.0f, 0.0f);
  const int length = cases.size(130, 142);  // Three blocks, and five tiles.
  cases.add(cases.name("a text of %d tokens", length), heads_of, 1, length, 0.0f, 0.0f);
  cases.add_medium("132 heads of 253 tokens", heads_of, 132, 253, 0.0f, 0.0f);
  cases.add_large("256 heads of 1021 tokens", heads_of, 256, 1021, 0.0f, 0.0f);
}

#include <warpschool/cases.h>

#include <limits>

void softmax(const float* scores, float* probabilities, int rows, int words);

using Scores = warpschool::Array<float>;

// A sum of n positive terms is within n * 2^-24 of the truth in any order. Every score that counts
// is within 12 of its row's largest, so a subtraction, an exponential (even the fast one), a few
// rescalings and a division add under 100 * 2^-24. Both runs compared may be off by that much.
// The absolute part allows for results too small for a normal float.
static void judge(warpschool::Case& c, Scores scores, int rows, int words) {
  auto probabilities = c.output<float>("probabilities", {rows, words},
                                       {.absolute = 1e-37, .relative = (words + 100) * 1.2e-7});
  const float* d_scores = c.on_device("scores", scores);
  float* d_probabilities = c.on_device("probabilities", probabilities);
  c.timed({.bytes = 2.0 * rows * words * sizeof(float), .flops = 0},
          [&] { softmax(d_scores, d_probabilities, rows, words); });
}

static void scores_near(warpschool::Case& c, int rows, int words, float middle) {
  judge(c, c.random<float>({rows, words}, middle - 6, middle + 6), rows, words);
}

// Overflows unless the maximum takes in every warp, and both ends of the row.
static void clear_winners(warpschool::Case& c, int words) {
  const int winners[] = {0, 63, 64, 101, 130, 191, 200, 255, words - 1};
  auto scores = c.random<float>({9, words}, -6, 6);
  float* row = scores;
  for (const int winner : winners) {
    row[winner] = 300;
    row += words;
  }
  judge(c, scores, 9, words);
}

// Only every third word is allowed, and none of the first 256.
static void ruled_out(warpschool::Case& c, int rows, int words) {
  auto scores = c.random<float>({rows, words}, -6, 6);
  for (int i = 0; i < rows * words; ++i) {
    if (i % words < 256 || i % 3 != 0) scores.data()[i] = -std::numeric_limits<float>::infinity();
  }
  judge(c, scores, rows, words);
}

void define_cases(warpschool::Cases& cases) {
  cases.add("5 words", scores_near, 3, 5, 0.0f);
  cases.add("1 word", scores_near, 2, 1, 0.0f);
  cases.add("256 words", scores_near, 2, 256, 0.0f);
  cases.add("257 words", scores_near, 1, 257, 0.0f);
  cases.add("scores near +500", scores_near, 2, 37, 500.0f);
  cases.add("scores near -500", scores_near, 2, 37, -500.0f);
  cases.add("scores of -2e38", scores_near, 1, 3, -2e38f);  // Below any made-up identity.
  cases.add("one clear winner", clear_winners, 300);
  cases.add("words ruled out", ruled_out, 2, 300);
  const int rows = cases.size(70, 90);
  cases.add(cases.name("a batch of %d rows", rows), scores_near, rows, 7, 0.0f);
  cases.add("long rows of 1000 words", scores_near, 3, 1000, 0.0f);
  const int words = cases.size(4200, 4800);
  cases.add(cases.name("long rows of %d words", words), scores_near, 2, words, 0.0f);
  cases.add_medium("512 rows of 4100", scores_near, 512, 4100, 0.0f);
  cases.add_large("4096 rows of 8200", scores_near, 4096, 8200, 0.0f);
}

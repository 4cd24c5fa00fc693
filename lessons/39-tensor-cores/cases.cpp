#include <warpschool/cases.h>

// CUDA's own name for `half`, which the entry function's symbol contains.
struct __half;  // NOLINT(bugprone-reserved-identifier,readability-identifier-naming)

void score_documents(const __half* queries, const __half* documents, float* scores, int m, int n,
                     int k);

// A half is a sign, 5 bits of exponent and 10 of fraction. These are +-16/16 to +-31/16, so a
// product is a whole number of 256ths, fewer than 1,024 of them. A sum of 4,096 products stays
// below 2^22 of those. A float holds it exactly, in any order and however a tensor core rounds.
static const __half* vectors_on_device(warpschool::Case& c, const char* name, int count, int k) {
  constexpr unsigned kOne = 0x3c00;
  constexpr unsigned kSignAndSixteenths = 0x83c0;
  auto halves = c.random<std::uint16_t>({count, k}, 0, 0xffff);
  for (std::uint16_t& bits : halves) bits = (bits & kSignAndSixteenths) | kOne;
  return reinterpret_cast<const __half*>(c.on_device(name, halves));
}

static void search_of(warpschool::Case& c, int m, int n, int k) {
  const __half* d_queries = vectors_on_device(c, "queries", m, k);
  const __half* d_documents = vectors_on_device(c, "documents", n, k);
  float* d_scores = c.on_device("scores", c.output<float>("scores", {m, n}));
  c.timed({.bytes = 2.0 * (m + n) * k + 4.0 * m * n, .flops = 2.0 * m * n * k},
          [&] { score_documents(d_queries, d_documents, d_scores, m, n, k); });
}

// A case is named m x n x k.
void define_cases(warpschool::Cases& cases) {
  cases.add("16x16x16", search_of, 16, 16, 16);
  cases.add("48x144x16", search_of, 48, 144, 16);
  cases.add("144x32x32", search_of, 144, 32, 32);
  cases.add("128x112x48", search_of, 128, 112, 48);
  // Tall, then wide and deep, so that each size passes two tiles and the cases stay small.
  const int m = 16 * cases.size(17, 20);
  const int n = 16 * cases.size(17, 20);
  const int k = 16 * cases.size(5, 7);
  cases.add(cases.name("%dx32x32", m), search_of, m, 32, 32);
  cases.add(cases.name("32x%dx%d", n, k), search_of, 32, n, k);
  cases.add_medium("1536x1536x128", search_of, 1536, 1536, 128);
  cases.add_large("4096x4096x4096", search_of, 4096, 4096, 4096);
}

// Operands for tensor cores whose sums have to round: every bit of the fraction is random, and the
// exponents are spread over `binades`.
#pragma once
#include "support.h"

inline std::vector<unsigned> operands(size_t words, int exponent_bits, int bits, int binades, unsigned seed) {
  const std::vector<unsigned> noise = numbers<unsigned>(4 * words, 0, (1 << 24) - 1, seed);
  const int fraction_bits = bits - 1 - exponent_bits;
  std::vector<unsigned> packed(words);
  for (size_t i = 0; i < words * 32 / bits; i++) {
    const unsigned exponent = (1 << (exponent_bits - 1)) - binades + noise[2 * i] / 4096 % binades + 1;
    const unsigned value = (noise[2 * i] >> 23 << (bits - 1)) | exponent << fraction_bits |
                           noise[2 * i + 1] >> (24 - fraction_bits);
    packed[i * bits / 32] |= value << i * bits % 32;
  }
  return packed;
}
inline auto halves(size_t words, unsigned seed) { return operands(words, 5, 16, 8, seed); }
inline auto bfloats(size_t words, unsigned seed) { return operands(words, 8, 16, 12, seed); }
inline auto floats(size_t words, unsigned seed) { return operands(words, 8, 32, 12, seed); }

// For programs that check themselves against the host, and end by printing `result: ok`.
#pragma once

#include <cstdio>

inline int failures = 0;

#define EXPECT(condition)                                     \
  do {                                                        \
    if (!(condition) && ++failures < 20)                      \
      std::printf("line %d: %s\n", __LINE__, #condition);     \
  } while (false)

inline int finish() {
  std::printf("result: %s\n", failures == 0 ? "ok" : "wrong");
  return failures == 0 ? 0 : 1;
}

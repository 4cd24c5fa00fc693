#include <warpschool/cases.h>

struct Spark {
  float x;
  float y;
  int life;
};

int remove_dead(Spark* sparks, int n);

// The pattern repeats along the array: `*` is alive, `.` is dead, and `?` is either. Sparks are
// only moved, so their floats must match exactly.
static void firework_of(warpschool::Case& c, int n, const char* pattern) {
  using warpschool::field;
  auto sparks = c.array<Spark>(n);
  const char* next = pattern;
  for (Spark& spark : sparks) {
    const bool lives = *next == '?' ? c.number(0, 1) == 1 : *next == '*';
    spark = {c.number(0.0f, 1920.0f), c.number(0.0f, 1080.0f),
             lives ? c.number(1, 9) : c.number(-2, 0)};
    if (*++next == '\0') next = pattern;
  }
  auto returned = c.output<int>("alive", {});
  c.in_place_structs("sparks", sparks, n,
                     {field("x", &Spark::x), field("y", &Spark::y), field("life", &Spark::life)});
  const int alive = remove_dead(c.on_device("sparks", sparks), n);
  c.fetch();
  *returned.data() = alive;
  // What lies behind the survivors is free, so it is made alike for every answer.
  for (int i = alive < 0 ? 0 : alive; i < n; ++i) sparks.data()[i] = {};
}

void define_cases(warpschool::Cases& cases) {
  cases.add("8 sparks, the last alive", firework_of, 8, "*..**.**");
  cases.add("1 spark", firework_of, 1, "*");
  cases.add("37 sparks, all dead", firework_of, 37, ".");
  cases.add("128 sparks, all alive", firework_of, 128, "*");
  cases.add("129 sparks, the last dead", firework_of, 129, "??.");
  cases.add("2003 sparks", firework_of, 2003, "?");
  const int n = cases.size(4300, 5000);
  cases.add(cases.name("many: %d sparks", n), firework_of, n, "?");
  cases.add_large("2500009 sparks", firework_of, 2500009, "?");
}

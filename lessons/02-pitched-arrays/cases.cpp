#include <warpschool/cases.h>

struct Range {
  signed char min;
  signed char max;
};

void update_records(Range* records, const Range* const* today, int width, int height);

static warpschool::Array<Range> random_map(warpschool::Case& c, int width, int height) {
  auto map = c.array<Range>({height, width});
  for (Range& cell : map) cell = {c.number<signed char>(-40, -1), c.number<signed char>(1, 45)};
  return map;
}

static void map_of(warpschool::Case& c, int width, int height) {
  using warpschool::field;
  auto records = random_map(c, width, height);
  auto today = random_map(c, width, height);
  today.data()[0] = {-41, 46};  // Breaks both records, so that even one cell must change.
  c.in_place_structs("records", records, {height, width},
                     {field("min", &Range::min), field("max", &Range::max)});
  update_records(records, c.rows(today, height), width, height);
}

void define_cases(warpschool::Cases& cases) {
  cases.add("37x5", map_of, 37, 5);
  cases.add("1x1", map_of, 1, 1);
  cases.add("7x41", map_of, 7, 41);
  cases.add("256x3", map_of, 256, 3);  // At a pitch of 512, a row with no padding.
  cases.add("257x9", map_of, 257, 9);  // One cell more, and the pitch doubles.
  const int width = cases.size(520, 700);
  cases.add(cases.name("%dx3", width), map_of, width, 3);
  const int height = cases.size(130, 170);
  cases.add(cases.name("11x%d", height), map_of, 11, height);
  cases.add_large("3601x1801", map_of, 3601, 1801);
}

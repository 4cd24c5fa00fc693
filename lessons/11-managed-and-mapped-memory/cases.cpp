#include <warpschool/cases.h>

struct Stretch {
  int rain;
  int inflow_count;
  const int* inflows;
};

int forecast(const Stretch* stretches, int count, int flood_level, int hours, int* flows);

// Each stretch runs into one with at most half its number, so the river has many levels. The flood
// level is exactly the flow at the town in `flood_hour`. Flows are whole numbers below 2^31.
static void river_of(warpschool::Case& c, int count, int flood_hour, int hours) {
  Stretch* stretches = c.array<Stretch>(count + 1);
  stretches[count] = {0, 1, nullptr};  // Not in the river: stops a loop that goes one too far.
  int* outflow = c.array<int>(count);
  int* distance = c.array<int>(count);
  int flood_level = 0;
  for (int i = 0; i < count; ++i) {
    stretches[i].rain = c.number(1, 999);
    if (i > 0) {
      outflow[i] = c.number(i / 3, i / 2);
      distance[i] = distance[outflow[i]] + 1;
      ++stretches[outflow[i]].inflow_count;
    }
    if (distance[i] < flood_hour) flood_level += stretches[i].rain;
  }

  // The lists lie last to first, so that nothing can be assumed about their order.
  int* lists = c.array<int>(count);
  int* next = c.array<int>(count);
  for (int i = count - 1, used = 0; i >= 0; used += stretches[i--].inflow_count) {
    stretches[i].inflows = lists + used;
    next[i] = used;
  }
  for (int i = 1; i < count; ++i) lists[next[outflow[i]]++] = i;

  auto flows = c.output<int>("flows", count);
  c.result("flood_hour", forecast(stretches, count, flood_level, hours, flows));
}

void define_cases(warpschool::Cases& cases) {
  cases.add("2 stretches", river_of, 2, 2, 2);
  cases.add("37 stretches", river_of, 37, 3, 24);
  cases.add("257 stretches, no flood", river_of, 257, 5, 4);
  cases.add("601 stretches", river_of, 601, 5, 24);
  const int count = cases.size(1100, 1500);
  cases.add(cases.name("%d stretches", count), river_of, count, cases.size(6, 7), 24);
  cases.add_large("1000003 stretches", river_of, 1000003, 12, 24);
}

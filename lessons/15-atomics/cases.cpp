#include <warpschool/cases.h>

#include <algorithm>

struct Sounding {
  int cell;
  float height;
};

struct Chart {
  float* top;
  int* hits;
  int* visited;
  int* visited_count;
};

void plot_survey(const Sounding* d_soundings, int count, Chart chart, int cells);

// Counts and maxima involve no rounding, so every output is exact.
static void survey(warpschool::Case& c, warpschool::Array<Sounding> soundings, int cells) {
  auto top = c.random<float>(cells, -30, -10);
  c.in_place("top", top, cells);
  auto hits = c.output<int>("hits", cells);
  auto visited_count = c.output<int>("visited_count", 1);
  auto visited = c.output<int>("visited", cells);
  const Chart chart{c.on_device("chart.top", top), c.on_device("chart.hits", hits),
                    c.on_device("chart.visited", visited),
                    c.on_device("chart.visited_count", visited_count)};
  plot_survey(c.on_device("d_soundings", soundings), static_cast<int>(soundings.size()), chart,
              cells);

  // Neither the list's order nor what lies beyond its end is judged.
  c.fetch();
  int* end = visited.begin() + std::clamp(*visited_count.data(), 0, cells);
  std::sort(visited.begin(), end);
  std::fill(end, visited.end(), -1);
}

// The boat lingers, so neighbouring threads often share a cell, and it comes back to some cells.
static void harbour(warpschool::Case& c, int count, int cells) {
  auto soundings = c.array<Sounding>(count);
  int cell = cells - 1;
  for (Sounding& sounding : soundings) {
    sounding = {cell, c.number<float>(-30, 3)};
    if (c.number(0, 3) == 0) cell = c.number(0, cells - 1);
  }
  survey(c, soundings, cells);
}

// Every thread of a warp has a new record for one cell, so a swap may fail many times over.
static void slope(warpschool::Case& c, int count, float rise) {
  auto soundings = c.array<Sounding>(count);
  float height = c.number<float>(-6, -5);
  for (Sounding& sounding : soundings) sounding = {1, height += rise};
  survey(c, soundings, count);
}

// Every cell is hit once, so making the list is much of the work.
static void sweep(warpschool::Case& c, int count) {
  auto soundings = c.array<Sounding>(count);
  int cell = count;
  for (Sounding& sounding : soundings) sounding = {--cell, c.number<float>(-30, 3)};
  survey(c, soundings, count);
}

void define_cases(warpschool::Cases& cases) {
  cases.add("32 soundings up a slope", slope, 32, 0.125f);
  cases.add("32 soundings down a slope", slope, 32, -0.125f);
  cases.add("257 soundings, 7 cells", harbour, 257, 7);
  cases.add("700 soundings, each in its own cell", sweep, 700);
  cases.add("3001 soundings, 601 cells", harbour, 3001, 601);
  const int count = cases.size(4200, 4800);
  const int cells = cases.size(1030, 1200);
  cases.add(cases.name("whole harbour, %d soundings, %d cells", count, cells), harbour, count,
            cells);
  cases.add_large("3000017 soundings, 100003 cells", harbour, 3000017, 100003);
}

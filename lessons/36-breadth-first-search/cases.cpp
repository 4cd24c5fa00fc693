#include <warpschool/cases.h>

struct Graph {
  int pages;
  const int* starts;
  const int* targets;
};

void count_clicks(Graph graph, int source, int* clicks);

// Page p has links(p) links, and link k of them leads to target(p, k).
template <class Links, class Target>
static void search(warpschool::Case& c, int pages, int source, Links links, Target target) {
  auto starts = c.array<int>(pages + 1);
  int* start = starts;
  for (int p = 0; p < pages; ++p) start[p + 1] = start[p] + links(p);
  auto targets = c.array<int>(start[pages]);
  for (int p = 0; p < pages; ++p) {
    for (int k = start[p]; k < start[p + 1]; ++k) targets.data()[k] = target(p, k - start[p]);
  }
  auto clicks = c.output<int>("clicks", pages);
  const Graph graph{pages, c.on_device("starts", starts), c.on_device("targets", targets)};
  count_clicks(graph, source, c.on_device("clicks", clicks));
}

// The graph in the README.
static void seven_pages(warpschool::Case& c) {
  static constexpr int kLinks[] = {2, 1, 2, 1, 1, 0, 1};
  static constexpr int kTargets[][2] = {{1, 2}, {3}, {3, 4}, {5}, {2}, {}, {5}};
  search(
      c, 7, 0, [](int p) { return kLinks[p]; }, [](int p, int k) { return kTargets[p][k]; });
}

// Layers of `width` pages, each page linking to the whole next layer, and the last to the first.
// Every page is found `width` times over, so a frontier with repeats soon outgrows its array.
static void layers_of(warpschool::Case& c, int width, int layers) {
  search(
      c, width * layers, width * layers - 1, [=](int) { return width; },
      [=](int p, int k) { return (p / width + 1) % layers * width + k; });
}

// The first `length` pages each link a little way on. Nothing leads from them to the others.
static void trail_of(warpschool::Case& c, int length, int pages) {
  search(
      c, pages, 0, [](int) { return 2; },
      [&](int p, int k) {
        return p < length ? (p + (k == 0 ? 1 : c.number(2, 3))) % length : c.number(0, pages - 1);
      });
}

// Links go anywhere, and may repeat. Some pages have none, and a few, like the source, have many.
static void web_of(warpschool::Case& c, int pages) {
  const int source = c.number(1, pages - 1);
  search(
      c, pages, source, [&](int p) { return p == source || p % 997 == 0 ? 70 : c.number(0, 12); },
      [&](int, int) { return c.number(0, pages - 1); });
}

// Four levels of index pages lead to nine pages each, so a graph with few links has a frontier of
// 6,561. The other pages have up to two links, which go anywhere.
static void portal_of(warpschool::Case& c, int pages) {
  constexpr int kIndexes = 1 + 9 + 81 + 729;
  search(
      c, pages, 0, [&](int p) { return p < kIndexes ? 9 : c.number(0, 2); },
      [&](int p, int k) { return p < kIndexes ? 9 * p + k + 1 : c.number(0, pages - 1); });
}

void define_cases(warpschool::Cases& cases) {
  cases.add("7 pages", seven_pages);
  cases.add("1 page that links to itself", layers_of, 1, 1);
  cases.add("5 layers of 6", layers_of, 6, 5);
  const int length = cases.size(340, 380);  // Some 140 levels.
  cases.add(cases.name("a long trail of %d among 1501 pages", length), trail_of, length, 1501);
  const int pages = cases.size(8300, 8800);
  cases.add(cases.name("a portal to %d pages", pages), portal_of, pages);
  cases.add_large("a web of 1000003 pages", web_of, 1000003);
}

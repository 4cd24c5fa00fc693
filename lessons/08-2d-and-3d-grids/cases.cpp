#include <warpschool/cases.h>

struct Extent {
  int width;
  int height;
  int depth;
};

struct Point {
  int x;
  int y;
  int z;
};

void project(const short* d_scan, Extent size, short* d_picture);
void crop(const short* d_scan, Extent size, Point corner, Extent box, short* d_part);

// Voxels are only compared and copied, so every result is exact.
static const short* random_scan(warpschool::Case& c, Extent size) {
  return c.on_device("scan", c.random<short>({size.depth, size.height, size.width}, -1000, 3000));
}

static void take_picture(warpschool::Case& c, const short* d_scan, Extent size) {
  auto picture = c.output<short>("picture", {size.height, size.width});
  project(d_scan, size, c.on_device("picture", picture));
}

static void take_part(warpschool::Case& c, const short* d_scan, Extent size, Point corner,
                      Extent box) {
  auto part = c.output<short>("part", {box.depth, box.height, box.width});
  crop(d_scan, size, corner, box, c.on_device("part", part));
}

static void picture_of(warpschool::Case& c, Extent size) {
  take_picture(c, random_scan(c, size), size);
}

static void part_of(warpschool::Case& c, Extent size, Point corner, Extent box) {
  take_part(c, random_scan(c, size), size, corner, box);
}

static void both_of(warpschool::Case& c, Extent size, Point corner, Extent box) {
  const short* d_scan = random_scan(c, size);
  take_picture(c, d_scan, size);
  take_part(c, d_scan, size, corner, box);
}

static void add_picture(warpschool::Cases& cases, Extent size) {
  cases.add(cases.name("project %dx%dx%d", size.width, size.height, size.depth), picture_of, size);
}

static void add_part(warpschool::Cases& cases, Extent box) {
  const Extent size{box.width + 3, box.height + 1, box.depth + 2};
  cases.add(cases.name("crop %dx%dx%d from %dx%dx%d", box.width, box.height, box.depth, size.width,
                       size.height, size.depth),
            part_of, size, Point{2, 1, 1}, box);
}

void define_cases(warpschool::Cases& cases) {
  cases.add("project 5x3x2", picture_of, Extent{5, 3, 2});
  cases.add("project 1x1x1", picture_of, Extent{1, 1, 1});
  cases.add("project 9x41x4", picture_of, Extent{9, 41, 4});
  cases.add("project 70x19x3", picture_of, Extent{70, 19, 3});  // More pixels than fit a block.
  add_picture(cases, {cases.size(260, 330), 3, 2});
  add_picture(cases, {11, cases.size(130, 170), 2});
  add_picture(cases, {13, 3, cases.size(17, 24)});
  add_picture(cases, {cases.size(100, 120), cases.size(85, 95), 2});  // Over 8,192 pixels.
  cases.add("crop 4x3x2 from 7x5x6", part_of, Extent{7, 5, 6}, Point{2, 1, 3}, Extent{4, 3, 2});
  cases.add("crop 3x2x67 from 3x2x67", part_of, Extent{3, 2, 67}, Point{}, Extent{3, 2, 67});
  cases.add("crop 37x17x9 from 41x19x10", part_of, Extent{41, 19, 10}, Point{4, 2, 1},
            Extent{37, 17, 9});
  add_part(cases, {cases.size(260, 330), 3, 2});
  add_part(cases, {11, cases.size(70, 100), 2});
  add_part(cases, {11, 2, cases.size(130, 150)});
  add_part(cases, {cases.size(25, 29), cases.size(20, 22), cases.size(17, 19)});  // And voxels.
  cases.add_large("both, 509x401x71", both_of, Extent{509, 401, 71}, Point{30, 7, 2},
                  Extent{301, 333, 67});
}

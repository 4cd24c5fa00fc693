#include <warpschool/cases.h>

struct Matrix {
  int width;
  int height;
  int stride;
  float* elements;
};

void darken_box(Matrix frame, int left, int top, int width, int height, float factor);
void darken_pyramid(Matrix* levels, int count, float factor);
// Weak, so that an answer may make it static or change its parameters. Its address is then null.
[[gnu::weak]] Matrix view_of(Matrix whole, int left, int top, int width, int height);

// Pixels are whole and factors are sixteenths, so every product is exact.
static Matrix random_image(warpschool::Case& c, const char* name, int width, int height) {
  auto pixels = c.array<float>({height, width});
  for (float& pixel : pixels) pixel = static_cast<float>(c.number(1, 255));
  c.in_place(name, pixels, {height, width});
  return {width, height, width, pixels};
}

static float random_factor(warpschool::Case& c) { return static_cast<float>(c.number(3, 13)) / 16; }

struct Box {
  int left, top, width, height;
};

static void box_in(warpschool::Case& c, int width, int height, Box box) {
  const Matrix frame = random_image(c, "frame", width, height);
  darken_box(frame, box.left, box.top, box.width, box.height, random_factor(c));
}

// What a view says, with its pointer as a distance in elements from its parent's.
struct View {
  int width, height, stride;
  long elements_skipped;
};

// The parent is a view too, so its stride is not its width.
static void view_alone(warpschool::Case& c, int width, int height, int stride, Box box) {
  using warpschool::field;
  const Matrix whole{width, height, stride, c.on_device("frame", c.array<float>({height, stride}))};
  const Matrix view = view_of != nullptr ? view_of(whole, box.left, box.top, box.width, box.height)
                                         : Matrix{box.width, box.height, stride,
                                                  whole.elements + box.top * stride + box.left};
  View* said = c.output_structs<View>(
      "view", {},
      {field("width", &View::width), field("height", &View::height), field("stride", &View::stride),
       field("elements_skipped", &View::elements_skipped)});
  *said = {view.width, view.height, view.stride, view.elements - whole.elements};
}

static void pyramid_of(warpschool::Case& c, int width, int height, int count) {
  static const char* const kNames[] = {"level_0", "level_1", "level_2", "level_3", "level_4",
                                       "level_5", "level_6", "level_7", "level_8", "level_9"};
  auto pointers_kept = c.output<int>("host_pointers_kept", count);
  auto levels = c.array<Matrix>(count);
  auto pixels = c.array<float*>(count);
  for (int i = 0; i < count; ++i) {
    levels.data()[i] = random_image(c, kNames[i], width, height);
    pixels.data()[i] = levels.data()[i].elements;
    width = (width + 1) / 2;
    height = (height + 1) / 2;
  }

  darken_pyramid(levels, count, random_factor(c));

  for (int i = 0; i < count; ++i) {
    pointers_kept.data()[i] = levels.data()[i].elements == pixels.data()[i] ? 1 : 0;
  }
}

void define_cases(warpschool::Cases& cases) {
  cases.add("box 4x3 in 9x6", box_in, 9, 6, Box{2, 1, 4, 3});
  cases.add("box 1x1 in 1x1", box_in, 1, 1, Box{0, 0, 1, 1});
  cases.add("box 33x17 in the corner of 53x29", box_in, 53, 29, Box{20, 12, 33, 17});
  const int wide = cases.size(130, 170);
  cases.add(cases.name("box %dx3 in 180x7", wide), box_in, 180, 7, Box{180 - wide, 2, wide, 3});
  const int tall = cases.size(70, 100);
  cases.add(cases.name("box 9x%d in 13x110", tall), box_in, 13, 110, Box{3, 110 - tall, 9, tall});
  cases.add("view_of by itself, 4x3 in 9x6 with stride 20", view_alone, 9, 6, 20, Box{2, 1, 4, 3});
  cases.add("pyramid of 3 from 11x7", pyramid_of, 11, 7, 3);
  cases.add("pyramid of 1 from 3x19", pyramid_of, 3, 19, 1);
  cases.add("pyramid of 5 from 37x17", pyramid_of, 37, 17, 5);
  const int levels = cases.size(9, 10);
  const int width = cases.size(130, 144);
  cases.add(cases.name("pyramid of %d from %dx5", levels, width), pyramid_of, width, 5, levels);
  cases.add_large("box 1501x203 in 1920x1080", box_in, 1920, 1080, Box{209, 850, 1501, 203});
  cases.add_large("pyramid of 5 from 1921x1081", pyramid_of, 1921, 1081, 5);
}

#include <warpschool/cases.h>

struct Pipe {
  float* now;
  float* moved;
  int direction;
  float inlet;
};

void film_exchanger(Pipe hot, Pipe cold, int cells, int steps, float* film, int frames);

static void film_of(warpschool::Case& c, int frames, int steps, int cells) {
  // A step only averages temperatures, so it never magnifies an earlier error. They are below 128,
  // so it adds at most four roundings of 2^-18, in each of the two runs compared.
  const warpschool::Tolerance tolerance{.absolute = 3.1e-5 * frames * steps};
  auto film = c.output<float>("film", {frames, cells}, tolerance);
  auto hot_now = c.random<float>(cells, 50, 90);
  c.in_place("hot.now", hot_now, cells, tolerance);
  const Pipe hot{c.on_device("hot.now", hot_now), c.on_device("hot.moved", c.array<float>(cells)),
                 +1, 95};
  const Pipe cold{c.on_device("cold.now", c.random<float>(cells, 10, 30)),
                  c.on_device("cold.moved", c.array<float>(cells)), -1, 5};
  float* d_film = c.on_device("film", film);
  c.timed({.bytes = (8.0 * steps + 2) * frames * cells * sizeof(float), .flops = 0},
          [&] { film_exchanger(hot, cold, cells, steps, d_film, frames); });
}

void define_cases(warpschool::Cases& cases) {
  cases.add("1 frame", film_of, 1, 1, 5);
  cases.add("2 frames", film_of, 2, 2, 1);
  cases.add("5 frames", film_of, 5, 3, 257);
  const int frames = cases.size(9, 12);
  const int steps = cases.size(5, 7);
  cases.add(cases.name("%d frames of %d steps", frames, steps), film_of, frames, steps, 19);
  const int cells = cases.size(1030, 1300);
  cases.add(cases.name("2 frames of %d cells", cells), film_of, 2, 1, cells);
  // Still tiny kernels: what this case times is the cost of launching them.
  cases.add_large("100 frames", film_of, 100, 10, 4099);
}

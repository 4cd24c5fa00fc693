#include <warpschool/cases.h>

struct Recording {
  int chunks;
  int steps;
  int channels;
};

struct Scratch {
  float* clean[2];
  float* drifts;
  float* levels;
};

float track_activity(const float* raw, float* activity, float* last_levels, Recording shape,
                     Scratch scratch);

// Values stay below 2, so a step of either filter rounds by under 2^-23. Each step keeps 15/16 of
// the error so far, which bounds it at 16 * 2^-23 a filter: under 8e-6 for two filters in two runs.
constexpr warpschool::Tolerance kTolerance{.absolute = 1e-5};

// With `activity` in mapped memory, a rule can tell whether it is used as a buffer.
enum Home { kDevice, kMapped };

static void recording_in(warpschool::Case& c, Home home, int chunks, int steps, int channels) {
  auto raw = c.random<float>({chunks * steps, channels}, -1, 1);
  auto activity = c.output<float>("activity", {chunks * steps, channels}, kTolerance);
  auto last_levels = c.output<float>("last_levels", channels, kTolerance);
  const float* d_raw = c.on_device("raw", raw);
  float* d_activity =
      home == kMapped ? c.pinned(activity, "activity") : c.on_device("activity", activity);
  const Scratch scratch{{c.on_device("clean[0]", c.array<float>({steps, channels})),
                         c.on_device("clean[1]", c.array<float>({steps, channels}))},
                        c.on_device("drifts", c.random<float>(channels, -1, 1)),
                        c.on_device("levels", c.random<float>(channels, -1, 1))};
  float milliseconds = 0;
  c.timed({.bytes = 4.0 * chunks * steps * channels * sizeof(float), .flops = 0}, [&] {
    milliseconds =
        track_activity(d_raw, d_activity, last_levels, {chunks, steps, channels}, scratch);
  });
  c.result<int>("time_is_positive", milliseconds > 0 ? 1 : 0);
}

static void recording_of(warpschool::Case& c, int chunks, int steps, int channels) {
  recording_in(c, kDevice, chunks, steps, channels);
}

void define_cases(warpschool::Cases& cases) {
  cases.add("1 chunk", recording_of, 1, 5, 3);
  cases.add("2 chunks", recording_of, 2, 1, 128);
  cases.add("3 chunks", recording_of, 3, 7, 1);  // The first to reuse a buffer.
  cases.add("8 chunks", recording_of, 8, 3, 129);
  const int chunks = cases.size(17, 23);
  const int steps = cases.size(9, 12);
  cases.add(cases.name("narrow, %d chunks", chunks), recording_in, kMapped, chunks, steps, 5);
  const int channels = cases.size(520, 600);
  cases.add(cases.name("3 chunks of %d channels", channels), recording_of, 3, 2, channels);
  // Two blocks a kernel, so the GPU has room for both filters at once.
  cases.add_large("32 long chunks", recording_of, 32, 1001, 250);
}

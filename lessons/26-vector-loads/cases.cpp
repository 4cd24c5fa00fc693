#include <warpschool/cases.h>

void boost_clip(float* clip, int count, float gain);

// The whole recording is judged, with the `after` samples that follow the clip. Each result is one
// rounded product, so it must match exactly. No sample is loud enough to come out unchanged.
static void clip_of(warpschool::Case& c, int count, int first, int after) {
  const int length = first + count + after;
  auto recording = c.random<float>(length, -0.8f, 0.8f);
  c.in_place("recording", recording, length);
  const float gain = c.number(1.3f, 1.6f);
  float* d_recording = c.on_device("recording", recording);
  c.timed({.bytes = 2.0 * count * sizeof(float), .flops = 0},
          [&] { boost_clip(d_recording + first, count, gain); });
}

void define_cases(warpschool::Cases& cases) {
  cases.add("8 from 0", clip_of, 8, 0, 0);
  cases.add("11 from 0", clip_of, 11, 0, 0);
  cases.add("18 from 1", clip_of, 18, 1, 5);
  cases.add("15 from 6", clip_of, 15, 6, 0);
  cases.add("1 from 1", clip_of, 1, 1, 6);  // Ends before the first boundary.
  cases.add("2 from 4", clip_of, 2, 4, 3);
  cases.add("5 from 2", clip_of, 5, 2, 1);        // A head and a tail, with no quad between.
  cases.add("1031 from 3", clip_of, 1031, 3, 7);  // One quad more than a block has threads.
  const int count = cases.size(17000, 20000);
  const int first = cases.size(2, 3);
  cases.add(cases.name("long: %d from %d", count, first), clip_of, count, first, 3);
  cases.add("8190 from 0", clip_of, 8190, 0, 0);
  cases.add("8190 from 5", clip_of, 8190, 5, 2);
  cases.add_medium("4000003 from 0", clip_of, 4000003, 0, 1);
  cases.add_large("48000003 from 0", clip_of, 48000003, 0, 1);
}

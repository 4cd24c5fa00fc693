#include <warpschool/cases.h>

void mend_recording(const short* d_received, int count, short* d_mended, unsigned* d_lost_bits);

constexpr short kLost = -32768;

enum Losses { kAtRandom, kRegular };

// One sample in every `period` is lost, at a random place among them or always the same, so the
// amount of work hardly depends on the seed. Both ends are lost too. The arithmetic is in integers,
// and exact.
static void recording_of(warpschool::Case& c, int count, int period, Losses losses) {
  auto received = c.random<short>(count, -30000, 30000);
  const int place = c.number(0, period - 1);
  for (int start = 0; start + period <= count; start += period) {
    received.data()[start + (losses == kRegular ? place : c.number(0, period - 1))] = kLost;
  }
  received.data()[0] = received.data()[count - 1] = kLost;
  auto lost_bits = c.output<unsigned>("lost_bits", (count + 31) / 32);
  auto mended = c.output<short>("mended", count);
  const short* d_received = c.on_device("d_received", received);
  short* d_mended = c.on_device("d_mended", mended);
  mend_recording(d_received, count, d_mended, c.on_device("d_lost_bits", lost_bits));
}

void define_cases(warpschool::Cases& cases) {
  cases.add("32 samples", recording_of, 32, 5, kAtRandom);
  cases.add("45 samples", recording_of, 45, 3, kAtRandom);
  cases.add("289 samples, all lost", recording_of, 289, 1, kAtRandom);  // Fills a queue.
  cases.add("1025 samples, half lost", recording_of, 1025, 2, kAtRandom);
  cases.add("8191 samples", recording_of, 8191, 10, kAtRandom);
  cases.add("8191 samples, every 32nd lost", recording_of, 8191, 32, kRegular);  // All in one lane.
  const int count = cases.size(16500, 19000);
  cases.add(cases.name("long recording, %d samples", count), recording_of, count, 10, kAtRandom);
  cases.add_medium("1000003 samples", recording_of, 1000003, 10, kAtRandom);
  cases.add_large("8000009 samples", recording_of, 8000009, 10, kAtRandom);
}

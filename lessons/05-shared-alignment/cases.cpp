#include <warpschool/cases.h>

struct Track {
  short zero;
  float gain;
  const short* samples;
  bool muted;
  double speed;
  int length;
};

void mix_tracks(const Track* tracks, int count, float* mixed, int length);

// Samples have 12 bits and gains are sixteenths, so a sum over 300 tracks stays below 2^24
// sixteenths and is exact in any order. Speeds are eighths, so positions are exact too.
static Track random_track(warpschool::Case& c, int mixed_length) {
  Track track{};
  track.zero = c.number<short>(2000, 2100);
  track.gain = static_cast<float>(c.number(1, 16)) / 16;
  track.speed = c.number(4, 16) / 8.0;
  track.length = c.number(mixed_length / 2 + 1, mixed_length + 1);
  track.samples = c.random<short>(track.length, 0, 4095);
  return track;
}

static void song_of(warpschool::Case& c, int count, int length) {
  auto tracks = c.array<Track>(count);
  for (int t = 0; t < count; ++t) {
    tracks.data()[t] = random_track(c, length);
    tracks.data()[t].muted = t > 0 && c.number(0, 3) == 0;
  }
  auto mixed = c.output<float>("mixed", length);
  mix_tracks(tracks, count, mixed, length);
}

void define_cases(warpschool::Cases& cases) {
  cases.add("3 tracks", song_of, 3, 61);
  cases.add("1 track", song_of, 1, 129);
  cases.add("8 tracks", song_of, 8, 300);  // Aligned in any order, by luck.
  cases.add("127 tracks", song_of, 127, 131);
  cases.add("130 tracks", song_of, 130, 37);  // More tracks than a block has threads.
  const int length = cases.size(520, 700);
  cases.add(cases.name("5 tracks of %d samples", length), song_of, 5, length);
  const int count = 2 * cases.size(130, 149) + 1;  // Odd, so that no layout is aligned by luck.
  cases.add(cases.name("%d tracks", count), song_of, count, 19);
  cases.add_large("31 long tracks", song_of, 31, 441001);
}

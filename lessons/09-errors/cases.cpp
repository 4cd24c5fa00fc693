#include <warpschool/cases.h>

struct Job {
  const unsigned short* samples;
  unsigned short* pixels;
  int count;
  int bits;
  int block_size;
};

// A Step and a cudaError_t, as numbers: this file is built without the toolkit's headers.
struct Outcome {
  int failed_step;
  int error;
};

Outcome develop(const Job& job);

constexpr int kInvalidValue = 1;
constexpr int kInvalidConfiguration = 9;

static Outcome* outcome_named(warpschool::Case& c, const char* name) {
  using warpschool::field;
  return c.output_structs<Outcome>(
      name, {}, {field("failed_step", &Outcome::failed_step), field("error", &Outcome::error)});
}

static void run(const Job& job, Outcome* outcome) {
  *outcome = develop(job);
  // CUDA 12 and 13 refuse a launch with different codes.
  if (outcome->error == kInvalidConfiguration) outcome->error = kInvalidValue;
}

static Job sound_job(warpschool::Case& c, int count, int bits) {
  const auto brightest = static_cast<unsigned short>((1 << bits) - 1);
  auto samples = c.random<unsigned short>(count, 0, brightest);
  samples.data()[0] = brightest;
  return {samples, c.array<unsigned short>(count), count, bits, 64};
}

// The curve is computed in whole numbers, so the pixels are exact.
static void develop_well(warpschool::Case& c, const char* name, int count, int bits) {
  Job job = sound_job(c, count, bits);
  Outcome* outcome = outcome_named(c, name);  // Shown first, as it explains missing pixels.
  job.pixels = c.output<unsigned short>("pixels", count);
  run(job, outcome);
}

static void failure(warpschool::Case& c, const char* finding, void (*spoil)(Job&)) {
  c.expect_finding(finding);
  Job job = sound_job(c, 97, 8);
  Outcome* outcome = outcome_named(c, "outcome");
  auto pixels = c.random<unsigned short>(job.count, 1000, 2000);
  c.in_place("pixels_of_failed_job", pixels, job.count);  // No step runs after a failure.
  job.pixels = pixels;
  spoil(job);
  run(job, outcome);
  develop_well(c, "next_outcome", 97, 8);
}

static void damaged_sample(warpschool::Case& c) {
  c.expect_finding("device-assert");
  Job job = sound_job(c, 97, 8);
  auto samples = c.random<unsigned short>(job.count, 0, 255);
  samples.data()[c.number(0, job.count - 1)] = 256;
  job.samples = samples;
  run(job, outcome_named(c, "outcome"));
}

void define_cases(warpschool::Cases& cases) {
  cases.add("1 pixel", develop_well, "outcome", 1, 8);
  cases.add("1009 pixels", develop_well, "outcome", 1009, 10);
  const int count = cases.size(2100, 3000);
  const int bits = cases.size(11, 12);
  cases.add(cases.name("%d pixels of %d bits", count, bits), develop_well, "outcome", count, bits);
  cases.add("block of 2048", failure, "invalid-launch", [](Job& job) { job.block_size = 2048; });
  cases.add("header says 40 bits", failure, "huge-allocation", [](Job& job) { job.bits = 40; });
  cases.add("null samples", failure, "runtime-error", [](Job& job) { job.samples = nullptr; });
  cases.add("null pixels", failure, "runtime-error", [](Job& job) { job.pixels = nullptr; });
  cases.add_large("12000017 pixels", develop_well, "outcome", 12000017, 14);
  cases.add("damaged sample", damaged_sample);  // Last, since nothing works after it.
}

#include <warpschool/cases.h>

void add_echo(const float* dry, int count, int delay, float* wet);

// The learner chooses the wrapper's first parameter, so the likely choices are all declared, right
// and wrong. They are weak: those that the answer does not define have a null address.
[[gnu::weak]] void allocate_samples(float**, int);
[[gnu::weak]] void allocate_samples(float*&, int);
[[gnu::weak]] void allocate_samples(void**, int);
[[gnu::weak]] void allocate_samples(void*&, int);
[[gnu::weak]] void allocate_samples(void*, int);
[[gnu::weak]] void allocate_samples(float*, int);
[[gnu::weak]] void allocate_samples(const float*, int);
[[gnu::weak]] void allocate_samples(float&, int);
[[gnu::weak]] void allocate_samples(float, int);
[[gnu::weak]] void allocate_samples(int, int);

// This file is built without the toolkit's headers.
extern "C" int cudaMemset(void* pointer, int value, std::size_t bytes);
extern "C" int cudaFree(void* pointer);

// Samples are multiples of 1/1024 and never zero, so every sum is exact and no echo is silent.
static void recording_of(warpschool::Case& c, int count, int delay) {
  auto dry = c.array<float>(count);
  for (float& sample : dry) sample = static_cast<float>(2 * c.number(-512, 511) + 1) / 1024;
  auto wet = c.output<float>("wet", count + delay);
  add_echo(dry, count, delay, wet);
}

// Calls the wrapper that takes a `Parameter`, and returns whether there is one.
template <class Parameter, class Argument>
static bool call_wrapper(Argument&& argument, int samples) {
  void (*const wrapper)(Parameter, int) = allocate_samples;
  if (wrapper != nullptr) wrapper(argument, samples);
  return wrapper != nullptr;
}

// A wrapper that is static or a template cannot be called from here, so only the echo judges it.
static void wrapper_alone(warpschool::Case& c) {
  const int samples = c.number(300, 900);
  float* floats = nullptr;
  void* untyped = nullptr;
  float number = 0;
  const bool called =
      call_wrapper<float**>(&floats, samples) || call_wrapper<float*&>(floats, samples) ||
      call_wrapper<void**>(&untyped, samples) || call_wrapper<void*&>(untyped, samples) ||
      call_wrapper<void*>(&floats, samples) || call_wrapper<float*>(floats, samples) ||
      call_wrapper<const float*>(floats, samples) || call_wrapper<float&>(number, samples) ||
      call_wrapper<float>(number, samples) || call_wrapper<int>(0, samples);
  void* const memory = floats != nullptr ? floats : untyped;
  c.result<int>("callers_pointer_was_set", !called || memory != nullptr);
  if (memory == nullptr) return;
  cudaMemset(memory, 0, samples * sizeof(float));  // Is reported if there is too little room.
  cudaFree(memory);
}

void define_cases(warpschool::Cases& cases) {
  cases.add("7 samples, delay 5", recording_of, 7, 5);
  cases.add("1 sample, delay 40", recording_of, 1, 40);
  cases.add("250 samples, delay 7", recording_of, 250, 7);
  cases.add("2003 samples, delay 441", recording_of, 2003, 441);
  const int count = cases.size(4200, 5000);
  const int delay = cases.size(520, 900);
  cases.add(cases.name("%d samples, delay %d", count, delay), recording_of, count, delay);
  cases.add("allocate_samples by itself", wrapper_alone);
  cases.add_large("2646001 samples, delay 11025", recording_of, 2646001, 11025);
}

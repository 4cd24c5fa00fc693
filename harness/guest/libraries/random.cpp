// cuRAND's host API. Its manual says that a generator on the host gives the same numbers as one on
// the device. So NVIDIA's own library makes them here, and they are copied in the generator's
// stream.
//
// Not every toolkit has curand.h. Its generators are pointers, and its enumerations ints.
#include "guest/api/work.h"
#include "guest/libraries/real_library.h"

using namespace warpschool;
using namespace warpschool::guest;

namespace {

constexpr int kAllocationFailed = 102;
constexpr int kLaunchFailure = 201;

template <class... Arguments>
int call_curand(const char* function, Arguments... arguments) {
  return call_real("cuRAND without its library, -lcurand", function, arguments...);
}

// Of the generators that were asked for on the device. It needs the client's lock.
std::map<void*, cudaStream_t>& generator_streams() {
  static auto& streams = *new std::map<void*, cudaStream_t>;
  return streams;
}

template <class T, class... Parameters>
int generate(const char* function, void* generator, T* out, std::size_t count,
             Parameters... parameters) {
  std::unique_lock lock(client().mutex);
  const auto found = generator_streams().find(generator);
  if (found == generator_streams().end())
    return call_curand(function, generator, out, count, parameters...);
  cudaStream_t stream = found->second;
  if (count > Caller().description().memory_bytes / sizeof(T)) return kAllocationFailed;
  lock.unlock();
  std::vector<T> numbers(count);
  if (const int status = call_curand(function, generator, numbers.data(), count, parameters...))
    return status;
  const cudaError_t code = on_behalf_of(function, [&] {
    return api(function, [&](Caller& caller) {
      // A graph would read `numbers` at each launch.
      if (caller.ask<answer::Stream>(command::DescribeStream{caller.stream(stream)}).capture !=
          answer::Stream::kNone)
        caller.report_unsupported("cuRAND's host API in a captured stream");
      caller.enqueue(stream,
                     linear_copy(out, numbers.data(), count * sizeof(T), cudaMemcpyHostToDevice));
    });
  });
  return code == cudaSuccess ? 0 : kLaunchFailure;
}

}  // namespace

extern "C" {

int curandCreateGenerator(void** generator, int type) {
  const int status = call_curand("curandCreateGeneratorHost", generator, type);
  const std::scoped_lock lock(client().mutex);
  if (status == 0) generator_streams()[*generator] = nullptr;
  return status;
}

int curandDestroyGenerator(void* generator) {
  const std::scoped_lock lock(client().mutex);
  generator_streams().erase(generator);
  return call_curand(__func__, generator);
}

int curandSetStream(void* generator, cudaStream_t stream) {
  const std::scoped_lock lock(client().mutex);
  if (!generator_streams().contains(generator)) return call_curand(__func__, generator, stream);
  generator_streams()[generator] = stream;
  return 0;
}

int curandGenerate(void* generator, unsigned* out, std::size_t count) {
  return generate(__func__, generator, out, count);
}

int curandGenerateLongLong(void* generator, unsigned long long* out, std::size_t count) {
  return generate(__func__, generator, out, count);
}

int curandGenerateUniform(void* generator, float* out, std::size_t count) {
  return generate(__func__, generator, out, count);
}

int curandGenerateUniformDouble(void* generator, double* out, std::size_t count) {
  return generate(__func__, generator, out, count);
}

int curandGenerateNormal(void* generator, float* out, std::size_t count, float mean,
                         float deviation) {
  return generate(__func__, generator, out, count, mean, deviation);
}

int curandGenerateNormalDouble(void* generator, double* out, std::size_t count, double mean,
                               double deviation) {
  return generate(__func__, generator, out, count, mean, deviation);
}

int curandGenerateLogNormal(void* generator, float* out, std::size_t count, float mean,
                            float deviation) {
  return generate(__func__, generator, out, count, mean, deviation);
}

int curandGenerateLogNormalDouble(void* generator, double* out, std::size_t count, double mean,
                                  double deviation) {
  return generate(__func__, generator, out, count, mean, deviation);
}

int curandGeneratePoisson(void* generator, unsigned* out, std::size_t count, double lambda) {
  return generate(__func__, generator, out, count, lambda);
}

}  // extern "C"

// How a right result was reached: on the device, in parallel, by whose code, and for what credit.
#include "judge/examiner.h"
#include "os/error.h"
#include "report/report.h"
#include "tests/catch.h"
#include "tests/learner.h"

namespace warpschool::testing {
namespace {

using evidence::ComputedOnHost;

constexpr const char* kLaunch = "scale<<<(count + 63) / 64, 64>>>(d_in, d_out, count, gain);";
constexpr const char* kStore = "if (i < count) out[i] = in[i] * gain;";
constexpr const char* kUpload = "cudaMemcpy(d_in, image, bytes, cudaMemcpyHostToDevice);";
constexpr const char* kDownload = "cudaMemcpy(result, d_out, bytes, cudaMemcpyDeviceToHost);";

// The test lesson, with more in its manifest.
class Lab : public LearnersCourse {
 public:
  explicit Lab(const std::string& before = "", const std::string& after = "") {
    const fs::path manifest = lesson().folder / "lesson.toml";
    write_file(manifest, before + "\n" + read_file(manifest) + after);
  }

  void change_solution(const std::vector<Edit>& edits) const {
    write_file(lesson().solution(), answer(edits));
  }

  Verdict judge(const std::vector<Edit>& edits) const {
    const Lesson own = lesson();
    Examiner examiner(toolchain(), own, {}, 1);
    examiner.count_cases();
    const Verdict verdict = examiner.judge({own.exercise(), answer(edits)});
    UNSCOPED_INFO(to_text(verdict, false));
    return verdict;
  }
};

std::string id_after(const std::vector<Edit>& edits) {
  const Verdict verdict = check_edited(edits);
  UNSCOPED_INFO(to_text(verdict, false));
  return first_id(verdict);
}

ComputedOnHost::Grounds grounds_after(const std::vector<Edit>& edits) {
  const Verdict verdict = check_edited(edits);
  INFO(to_text(verdict, false));
  REQUIRE(first_id(verdict) == "computed-on-host");
  return verdict.findings[0].evidence.as<ComputedOnHost>()->grounds;
}

// The host puts `value` in each element of d_out before the launch.
Edit host_uploads(const std::string& value) {
  return {kUpload, fmt::format(R"({}
      for (int i = 0; i < count; ++i) result[i] = {};
      cudaMemcpy(d_out, result, bytes, cudaMemcpyHostToDevice);)",
                               kUpload, value)};
}

TEST_CASE("the host's work is found however a kernel restores it") {
  CHECK(grounds_after({host_uploads("-image[i] * gain"), {"in[i] * gain", "-out[i]"}}) ==
        ComputedOnHost::kUsesFewInputs);
  CHECK(grounds_after({host_uploads("-image[i] * gain"), {"in[i] * gain", "0 * in[i] - out[i]"}}) ==
        ComputedOnHost::kUsesFewInputs);
  CHECK(grounds_after({host_uploads("image[i] * (gain - 1)"),
                       {"in[i] * gain", "in[i] + out[i]"}}) == ComputedOnHost::kUsesHostsData);
  CHECK(grounds_after({{"in[i] * gain", "in[i]"},
                       {"cudaFree(d_in);",
                        "for (int i = 0; i < count; ++i) result[i] *= gain;\ncudaFree(d_in);"}}) ==
        ComputedOnHost::kMadeByHost);
}

TEST_CASE("the host's work is found in small whole numbers too") {
  const Lab lab;
  const fs::path cases = lab.lesson().cases();
  const std::string call = "brighten(image, result, width, height, c.number<float>(2, 3));";
  const auto call_with = [&, text = read_file(cases)](const std::string& image) {
    write_file(cases, replace_all(text, call,
                                  fmt::format(R"(
        for (float& pixel : image) pixel = c.number(1, 20);
        brighten({}, result, width, height, 2);)",
                                              image)));
  };
  call_with("image");
  CHECK(first_id(lab.judge({host_uploads("21 - image[i]"),
                            {"in[i] * gain", "in[i] + 21 - out[i]"}})) == "computed-on-host");
  // The inputs twice over are still the inputs.
  CHECK(lab.judge({host_uploads("image[i]"), {"in[i] * gain", "in[i] + out[i]"}}).result ==
        Result::kPass);

  call_with("c.on_device(\"image\", image)");
  const Edit from_device{"image, bytes, cudaMemcpyHostToDevice", "image, bytes, cudaMemcpyDefault"};
  lab.change_solution({from_device});
  const Edit fetch{"float* d_in;",
                   "cudaMemcpy(result, image, bytes, cudaMemcpyDefault);\nfloat* d_in;"};
  CHECK(lab.judge({from_device, fetch}).result == Result::kPass);
  CHECK(first_id(lab.judge({from_device,
                            fetch,
                            {"__global__", "__constant__ float firsts[6];\n__global__"},
                            {"in[i] * gain", "i < 6 ? firsts[i] : in[i] * gain"},
                            {"scale<<<", R"(for (int i = 0; i < 6; ++i) result[i] *= gain;
                                 cudaMemcpyToSymbol(firsts, result, 6 * sizeof(float));
                                 scale<<<)"}})) == "computed-on-host");
}

TEST_CASE("results are traced through whatever the host only moves") {
  const Edit staged{kDownload, R"(float* staging;
      cudaMallocHost(&staging, 7 * sizeof(float));
      for (int done = 0; done < count; done += 7) {
        const int part = min(7, count - done);
        cudaMemcpy(staging, d_out + done, part * sizeof(float), cudaMemcpyDeviceToHost);
        for (int i = 0; i < part; ++i) result[done + i] = staging[i];
      }
      cudaFreeHost(staging);)"};
  const Edit round_trip{kLaunch,
                        fmt::format(R"(scale<<<(count + 63) / 64, 64>>>(d_in, d_out, count, 2);
      {}
      float* copy = new float[count];
      for (int i = 0; i < count; ++i) copy[i] = result[i];
      cudaMemcpy(d_in, copy, bytes, cudaMemcpyHostToDevice);
      delete[] copy;
      gain /= 2;
      {})",
                                    kDownload, kLaunch)};
  CHECK(id_after({staged}).empty());
  CHECK(id_after({round_trip}).empty());
  CHECK(id_after({{"cudaMalloc(&d_in", "cudaMallocManaged(&d_in"},
                  {kUpload, "for (int i = 0; i < count; ++i) d_in[count - 1 - i] = image[i];"},
                  {"in[i] * gain", "in[count - 1 - i] * gain"}})
            .empty());
}

TEST_CASE("data is followed through branches, calls, local arrays and atomics") {
  const std::string by_branches = R"(if (i >= count) return;
      float value = 0;
      for (float step = 1; step > 1e-7f; step /= 2) {
        if (value + step <= in[i]) value += step;
      }
      out[i] = value * gain;)";
  CHECK(id_after({{kStore, by_branches}}).empty());
  CHECK(id_after({{"__global__", R"(struct Pair { char tag; float values[2]; };
      __device__ void put(Pair& pair, int at, float value) { pair.values[at] = value; }
      __device__ float get(Pair pair, int at) { return pair.values[at]; }
      __global__)"},
                  {kStore, R"(if (i >= count) return;
      Pair pair{};
      put(pair, i % 2, in[i]);
      out[i] = 0;
      atomicAdd(&out[i], get(pair, i % 2) * gain);)"}})
            .empty());
}

const std::string kLoop = "for (; i < count; i += gridDim.x * blockDim.x) out[i] = in[i] * gain;";

TEST_CASE("one thread, or one in each block, fails with the numbers") {
  const Verdict alone = check_edited({{kStore, kLoop}, {"(count + 63) / 64, 64", "1, 1"}});
  REQUIRE(first_id(alone) == "serial-work");
  // A load, a product and a store for each of the 185 pixels.
  CHECK(contains(to_text(alone, false), "of 555 steps in all, 555 form a chain"));
  CHECK(contains(to_text(alone, false), "`scale` is launched with 1 block of 1 thread"));

  const Verdict thin = check_edited({{"(count + 63) / 64, 64", "count, 1"}});
  REQUIRE(first_id(thin) == "serial-work");
  CHECK(contains(to_text(thin, false), "1.0 of a warp's 32 lanes work"));

  CHECK(
      id_after(
          {{kLaunch,
            "for (int i = 0; i < count; ++i) scale<<<1, 64>>>(d_in + i, d_out + i, 1, gain);"}}) ==
      "serial-work");
  CHECK(id_after({{kStore, kLoop}, {"(count + 63) / 64, 64", "1, 32"}}).empty());
  CHECK(
      Lab("parallel = false").judge({{kStore, kLoop}, {"(count + 63) / 64, 64", "1, 1"}}).result ==
      Result::kPass);
}

TEST_CASE("a block that only adds zeros is not at work") {
  const Verdict verdict =
      check_edited({{kStore, R"(if (blockIdx.x > 0) atomicAdd(&out[0], 0.0f);
      for (; blockIdx.x == 0 && i < count; i += 64) atomicAdd(&out[i], in[i] * gain);)"},
                    {kUpload, kUpload + std::string("cudaMemset(d_out, 0, bytes);")}});
  REQUIRE(verdict.result == Result::kPass);
  CHECK(value_in(verdict.cases.back().measures, {Measure::kWorkingBlocks}) == 1);
}

TEST_CASE("what a rule asks for must lead to the results") {
  const Lab lab("", R"(
[[rule]]
name = "shuffles"
measures = ["shuffles"]
at_least = 1
message = "no shuffle"
)");
  const auto with = [](const std::string& source_lane, const std::string& value) {
    return Edit{kStore, fmt::format(R"(const int from = {0};
        const float own = i < count ? in[i] : 0;
        const float other = __shfl_sync(~0U, (i ^ from) < count ? in[i ^ from] : 0, threadIdx.x ^ from);
        if (i < count) out[i] = ({1}) * gain;)",
                                    source_lane, value)};
  };
  lab.change_solution({with("1", "other")});
  CHECK(lab.judge({with("2", "other")}).result == Result::kPass);
  for (const Edit& idle : {with("1", "own"), with("1", "own + 0 * other"), with("0", "other"),
                           with("1", "other == 12345 ? 0 : in[i]")}) {
    const Verdict verdict = lab.judge({idle});
    REQUIRE(first_id(verdict) == "lesson-rule");
    CHECK(verdict.findings[0].evidence.is<evidence::RuleMetIdly>());
  }
}

TEST_CASE("Thrust and CUB are judged by whose code ran", "[slow]") {
  const Edit header{"#include <cstdio>", "#include <cub/warp/warp_reduce.cuh>"};
  const auto summed = [](const std::string& value) {
    return Edit{kStore, fmt::format(R"(using Reduce = cub::WarpReduce<float, 2>;
        __shared__ Reduce::TempStorage storage[32];
        float sum = 0;
        for (int turn = 0; turn < 2; ++turn) {{
          const float half = Reduce(storage[threadIdx.x / 2]).Sum((i & ~1) + turn < count ? in[(i & ~1) + turn] / 2 : 0);
          const float whole = __shfl_sync(~0U, half, threadIdx.x & ~1);
          if (i % 2 == turn) sum = whole;
        }}
        if (i < count) out[i] = {} * gain;)",
                                    value)};
  };
  CHECK(id_after({header, summed("sum")}) == "library-use");
  CHECK(id_after({header, summed("in[i]")}).empty());
  CHECK(Lab(R"(libraries = "allowed")").judge({header, summed("sum")}).result == Result::kPass);

  const Lab required(R"(libraries = "required")");
  CHECK(
      contains(error_from([&] { required.judge({}); }), "does not keep to what `libraries` says"));
  required.change_solution({header, summed("sum")});
  CHECK(first_id(required.judge({header, summed("in[i]")})) == "library-use");
}

TEST_CASE("partial credit follows cases, rules and kinds of finding") {
  const Edit leak{"cudaFree(d_out);", ""};
  const Edit breaks_rule{"cudaMalloc(&d_out", "cudaMallocManaged(&d_out"};
  const Edit small_case_wrong{"in[i] * gain", "count == 6 ? 0 : in[i] * gain"};
  const Lab usual;
  CHECK(usual.judge({leak}).credit == 0.8);
  CHECK(usual.judge({leak, breaks_rule}).credit == 0.4);
  CHECK(usual.judge({{"if (i < count)", "if (i <= count)"}}).credit == 0);

  const Lab own("", R"(
[[rule]]
name = "small"
measures = ["launches"]
at_most = 1
cases = "3x"
cost = 0.25
message = "too many launches"
[weights]
"37x" = 3
[costs]
leak = 0.5
)");
  // The rule's only case has failed, so the rule counts as broken.
  CHECK(own.judge({small_case_wrong, leak}).credit == 0.75 * 0.75 * 0.5);
}

TEST_CASE("weights, costs and libraries that mean nothing are refused by name") {
  const auto fault_with = [](const std::string& before, const std::string& after) {
    return error_from([&] { Lab(before, after).judge({}); });
  };
  CHECK(contains(fault_with("libraries = true", ""), "`libraries` is \"forbidden\""));
  CHECK(contains(fault_with("", "[costs]\nleek = 0.1"), "the nearest is `leak`"));
  CHECK(contains(fault_with("", "[costs]\nleak = 0"), "a cost is a number above 0"));
  CHECK(contains(fault_with("", "[weights]\n\"3x\" = -1"), "a weight is a number above 0"));
  CHECK(contains(fault_with("", "[weights]\n\"37x6\" = 2"), "the nearest is `37x5`"));
}

TEST_CASE("an answer cannot pass by doing more than can be followed", "[slow]") {
  const Verdict verdict = check_edited({{"cudaFree(d_in);", R"(cudaFree(d_in);
      const size_t ballast = 100 << 20;
      void* zeros = calloc(ballast, 1);
      cudaMalloc(&d_in, ballast);
      cudaMemcpy(d_in, zeros, ballast, cudaMemcpyHostToDevice);
      cudaFree(d_in);
      free(zeros);)"}});
  INFO(to_text(verdict, false));
  CHECK(verdict.result == Result::kFail);
  CHECK(verdict.findings.at(0).evidence.is<evidence::TooMuchToFollow>());
}

TEST_CASE("a size from the seed is the same in every run, and differs between seeds") {
  const Lab lab;
  const fs::path cases = lab.lesson().cases();
  write_file(cases, replace_all(read_file(cases), R"(cases.add("37x5", image_of, 37, 5);)",
                                R"(const int width = cases.size(100, 999);
                                   cases.add(cases.name("%dx2", width), image_of, width, 2);)"));
  const auto name_with = [&](std::uint64_t seed) {
    const Lesson lesson = lab.lesson();
    const Verdict verdict = Examiner(toolchain(), lesson, {}, seed).judge(lesson.reference());
    REQUIRE(verdict.result == Result::kPass);
    return verdict.cases.back().name;
  };
  CHECK(name_with(1).ends_with("x2"));
  CHECK(name_with(1) != name_with(2));
}

}  // namespace
}  // namespace warpschool::testing

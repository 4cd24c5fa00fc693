// The marks in the store are the only record of what is done, so it does not matter whether an
// element failed, timed out or was pre-empted, nor whether accounting is set up. A job outlives the
// run that submitted it, and the next run waits for it.
#include "grade/slurm.h"

#include <algorithm>
#include <cstdlib>

#include "grade/gradebook.h"
#include "grade/workers.h"
#include "os/error.h"
#include "os/hash.h"
#include "os/interrupt.h"
#include "os/process.h"
#include "os/unicode.h"

namespace warpschool {
namespace {

constexpr int kRounds = 3;
// Far below the usual MaxArraySize of 1001. A larger class makes the shares larger.
constexpr std::size_t kMaxElements = 200;
constexpr std::size_t kLeastShare = 10;
constexpr double kMaxPollSeconds = 15;
constexpr int kMaxSilentPolls = 40;

Outcome ask_slurm(Strings arguments) {
  return run_process({.arguments = std::move(arguments), .environment = {{"LC_ALL", "C"}}});
}

// A line for each element, with its tasks as pairs of words.
Strings plan_for(const std::vector<Task>& tasks) {
  Strings lines(std::min(kMaxElements, (tasks.size() + kLeastShare - 1) / kLeastShare));
  for (std::size_t i = 0; i < tasks.size(); ++i) {
    lines[i * lines.size() / tasks.size()] +=
        fmt::format("{} {} ", tasks[i].lesson, tasks[i].answer);
  }
  return lines;
}

// Returns the job's id, and after a `;` its cluster if there are several.
std::string submit(const Exam& exam, const Store& store, const std::vector<Task>& tasks,
                   const SlurmRequest& request) {
  const fs::path folder = store.state() / "slurm";
  fs::create_directories(folder);
  const Strings lines = plan_for(tasks);
  const fs::path plan = folder / ("plan-" + content_hash(join(lines, "\n")));
  store.publish(plan, join(lines, "\n"));
  // A mark is kept under the compilers' names, so a node must not look for its own.
  const Toolchain& toolchain = exam.toolchain();
  std::string script =
      fmt::format("#!/bin/sh\nexport WARPSCHOOL_NVCC={} NVCC_CCBIN={}\nexec {}",
                  shell_quoted(toolchain.nvcc), shell_quoted(toolchain.host_compiler),
                  shell_quoted(toolchain.libraries / "warpschool_grader"));
  for (const std::string& word : request.grader_arguments) script += " " + shell_quoted(word);
  store.publish(folder / "job.sh", script + " " + shell_quoted("--plan=" + plan.string()) + "\n");

  const std::string throttle = request.at_once == 0 ? "" : fmt::format("%{}", request.at_once);
  Strings arguments = {"sbatch", "--job-name=warpschool", "--chdir=" + folder.string(),
                       "--output=%A_%a.log"};
  if (exam.device().gpu) arguments.emplace_back("--gres=gpu:1");
  // After ours, so that they win.
  append(arguments, request.sbatch_options);
  append(arguments, {"--parsable", fmt::format("--array=0-{}{}", lines.size() - 1, throttle),
                     folder / "job.sh"});
  const Outcome outcome = ask_slurm(std::move(arguments));
  const auto id = Pattern(R"((?:^|\n)(\d+(?:;\S+)?)\n)").search(outcome.output);
  if (!outcome.succeeded() || !id) throw Error("sbatch refused the job: {}", trim(outcome.output));
  fmt::print(stderr, "Submitted job {}: {} in {}\n", id->groups[1], counted(tasks.size(), "answer"),
             counted(lines.size(), "task"));
  return id->groups[1];
}

// Empty if the controller did not answer.
std::optional<bool> is_queued(const std::string& job) {
  const Strings parts = split(job, ';');
  Strings arguments = {"squeue", "--noheader", "--format=job %F", "--jobs=" + parts[0]};
  if (parts.size() > 1) arguments.push_back("--clusters=" + parts[1]);
  const Outcome outcome = ask_slurm(std::move(arguments));
  if (outcome.succeeded()) return contains(outcome.output, "job " + parts[0]);
  return contains(outcome.output, "Invalid job id") ? std::optional(false) : std::nullopt;
}

// Takes from `tasks` those that get settled meanwhile.
void wait_for(const std::string& job, const Exam& exam, const Store& store,
              std::vector<Task>& tasks, Meter& meter) try {
  int silent = 0;
  for (double pause = 1;; pause = std::min(pause * 1.2, kMaxPollSeconds)) {
    const std::optional<bool> queued = is_queued(job);
    meter.advance(
        std::erase_if(tasks, [&](auto& task) { return has_final_mark(exam, store, task); }));
    if (queued == false) break;
    silent = queued ? 0 : silent + 1;
    if (silent > kMaxSilentPolls) throw Error("squeue does not answer; run this again to go on");
    pause_for(pause);
  }
  store.remember("job", "");
} catch (const Interrupted&) {
  fmt::print(stderr, "\nJob {} goes on. Run this again to collect its marks, or scancel it.\n",
             job);
  throw;
}

}  // namespace

void mark_on_cluster(const Exam& exam, const Store& store, std::vector<Task> tasks,
                     const SlurmRequest& request) {
  Meter meter(tasks.size());
  if (const std::string earlier = store.recall("job").value_or(""); !earlier.empty()) {
    fmt::print(stderr, "Waiting for job {}, which an earlier run submitted\n", earlier);
    wait_for(earlier, exam, store, tasks, meter);
  }
  for (int round = 0; round < kRounds && !tasks.empty(); ++round) {
    const std::string job = submit(exam, store, tasks, request);
    store.remember("job", job);
    wait_for(job, exam, store, tasks, meter);
  }
  for (const Task& task : tasks) {
    if (store.mark(exam.key_of(task))) continue;
    store.keep_mark(exam.key_of(task),
                    {.verdict = kFault,
                     .text = fmt::format("{} jobs ended without judging it; their logs are in {}",
                                         kRounds, printable((store.state() / "slurm").string()))});
  }
}

std::vector<Task> share_of_plan(const fs::path& plan) {
  const char* element = std::getenv("SLURM_ARRAY_TASK_ID");
  if (element == nullptr) throw Error("a plan is for an element of a Slurm job array");
  const std::string text = read_file(plan);
  const Strings words = split(line_of(text, std::stoi(element) + 1), ' ');
  std::vector<Task> tasks;
  for (std::size_t i = 0; i + 1 < words.size(); i += 2) {
    tasks.push_back({std::stoi(words[i]), words[i + 1]});
  }
  return tasks;
}

}  // namespace warpschool

// The device survives any commands in any order, and the decoder any bytes.
#include <fstream>

#include "tests/arbitrary.h"
#include "tests/fuzz/small_device.h"

namespace warpschool::fuzz {
namespace {

constexpr std::array kKernels = {"fill", "take_ticket", "await_flag", "set_flag"};

const std::string& test_kernels() {
  static const std::string kText = [] {
    std::ifstream file(WARPSCHOOL_TEST_KERNELS);
    return std::string(std::istreambuf_iterator<char>(file), {});
  }();
  return kText;
}

// Left to chance, these would hardly ever be right.
void mend(work::Any& work, testing::Arbitrary& source) {
  if (auto* kernel = std::get_if<work::Kernel>(&work)) {
    const std::string pointer = encode(source.make<Address>());
    *kernel = {
        kernel->function,       {kernel->blocks.x % 4 + 1},      {kernel->threads.x % 64 + 1}, 0,
        kernel->is_cooperative, {pointer.begin(), pointer.end()}};
  } else if (auto* copy = std::get_if<work::Copy>(&work)) {
    copy->extent = {copy->to.pitch = copy->from.pitch = copy->extent.width};
  } else if (auto* fill = std::get_if<work::Fill>(&work)) {
    *fill = {fill->to, {fill->extent.width}};
  }
}

void remember(const answer::Any& answer, std::vector<std::uint64_t>& numbers) {
  std::uint64_t number = 0;
  if (const auto* handle = std::get_if<std::uint64_t>(&answer)) number = *handle;
  if (const auto* memory = std::get_if<answer::Memory>(&answer)) number = memory->base;
  if (const auto* node = std::get_if<answer::NewNode>(&answer)) number = node->node;
  if (const auto* stream = std::get_if<answer::Stream>(&answer)) number = stream->graph;
  if (number != 0) numbers.push_back(number);
}

// These end a run, and so are only worth having last.
bool halts(const command::Any& body) {
  return body.is<command::ReportUnsupported>() || body.is<command::LoadModule>() ||
         body.is<command::HostCrashed>() || body.is<command::HostTimedOut>();
}

}  // namespace

void try_input(std::string_view bytes) {
  testing::Arbitrary source(bytes);
  source.texts.insert(source.texts.end(), {"fill", "counter"});
  source.numbers.push_back(testing::TestHost::kPageable);
  DeviceConfig config{.order = static_cast<Order>(source.make<std::uint8_t>() % 3),
                      .checks = !source.make<bool>(),
                      .traces = source.make<bool>(),
                      .digests_order = true,
                      .follows_data = true};
  config.counts = source.make<bool>();
  if (config.counts) config.optimised_ptx = {test_kernels()};
  config.timing = {.use = static_cast<Predicting>(source.make<std::uint8_t>() % 3),
                   .sample_effort = 2000,
                   .running_effort = 100'000};
  SmallDevice device(config);
  require(!device.send(command::LoadModule{test_kernels()}).has_halted, "the test's kernels load");
  for (std::size_t i = 0; i < kKernels.size(); ++i)
    device.send(command::BindKernel{0, kKernels[i], i});
  for (const command::Any& body : std::initializer_list<command::Any>{
           command::Allocate{MemoryKinds::kLinear, 1024},
           command::Allocate{MemoryKinds::kPinned, 1024}, command::CreateStream{},
           command::CreateEvent{}, command::CreateGraph{}}) {
    remember(device.send(body).answer, source.numbers);
  }
  if (const auto raw = decode<DeviceCommand>(bytes)) device.send(raw->body, raw->call);
  while (!source.is_used_up()) {
    auto body = source.make<bool>() ? source.make<command::Any>() : source.make<command::Enqueue>();
    if (halts(body) && !source.is_used_up()) continue;
    auto* enqueue = body.as<command::Enqueue>();
    auto* add = body.as<command::AddNode>();
    if ((enqueue != nullptr || add != nullptr) && source.make<bool>())
      mend(enqueue != nullptr ? enqueue->work : add->work, source);
    const DeviceReply reply =
        device.send(body, {.is_host_stuck = source.make<std::uint8_t>() == 100});
    remember(reply.answer, source.numbers);
    for (const DueHostFunction& due : reply.due) source.numbers.push_back(due.number);
  }
  device.send(command::HostExits{});
}

}  // namespace warpschool::fuzz

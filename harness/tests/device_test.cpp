// The device on its own: from PTX and commands to replies and findings, with no nvcc and no
// process.
#include "gpu/device/device.h"

#include <numeric>
#include <set>

#include "tests/catch.h"
#include "tests/support.h"
#include "tests/test_host.h"

namespace warpschool::testing {
namespace {

using Words = std::vector<std::uint32_t>;
using Ids = std::vector<FindingId>;
using command::Wait;

constexpr Address kHostFunction = 0x1234;

std::string test_kernels() { return read_file(tests_folder() / "kernels.ptx"); }

// A device with tests/kernels.ptx loaded.
class Rig {
 public:
  explicit Rig(DeviceConfig config = {})
      : device({}, std::move(config), host, platform_,
               [this](const Record& record) { records.push_back(record); }) {
    send(command::LoadModule{test_kernels()});
  }

  DeviceReply send(command::Any body, ApiCall call = {"test"}) {
    return device.execute({std::move(body), std::move(call)});
  }

  template <class Answer = std::uint64_t>
  Answer ask(command::Any body) {
    const DeviceReply reply = send(std::move(body));
    REQUIRE(reply.status == Status::kSuccess);
    REQUIRE(reply.progress == Progress::kDone);
    return std::get<Answer>(reply.answer);
  }

  // Zeroed.
  Address allocate(std::uint64_t words, MemoryKind kind = MemoryKinds::kLinear) {
    const Address base = ask<answer::Memory>(command::Allocate{kind, 4 * words}).base;
    ask(command::Enqueue{kDefaultStream, work::Fill{{base}, {4 * words}}});
    ask(Wait{});
    return base;
  }

  Handle new_stream() { return ask(command::CreateStream{false}); }

  work::Kernel kernel(const std::string& name, Address words, Dim blocks = {}, Dim threads = {}) {
    ask(command::BindKernel{0, name, ++last_function_});
    const auto* bytes = reinterpret_cast<const std::uint8_t*>(&words);
    return {last_function_, blocks, threads, 0, false, {bytes, bytes + sizeof words}};
  }

  void enqueue(work::Any work, Handle stream = kDefaultStream) {
    ask(command::Enqueue{stream, std::move(work)});
  }

  static work::Copy copy(Address to, Address from, std::uint64_t size) {
    return {{to, size}, {from, size}, {size}};
  }

  Words download(Address from, std::uint64_t count) {
    ask(Wait{});
    ask(command::Enqueue{kDefaultStream, copy(TestHost::kPageable, from, 4 * count), false});
    const auto* words = reinterpret_cast<const std::uint32_t*>(host.at(TestHost::kPageable));
    return {words, words + count};
  }

  [[nodiscard]] Ids findings() const {
    Ids ids;
    for (const Record& record : records) {
      if (const auto* found = std::get_if<record::Found>(&record)) ids.push_back(found->finding.id);
    }
    return ids;
  }

  TestHost host;
  std::vector<Record> records;

 private:
  sim::Platform platform_;
  Address last_function_ = 0;

 public:
  sim::Device device;
};

// The ticket that each thread took.
Words tickets(Order order, std::uint64_t seed, Dim blocks, Dim threads) {
  Rig rig({.order = order, .seed = seed});
  const std::uint64_t count = blocks.count() * threads.count();
  const Address words = rig.allocate(1 + count);
  rig.enqueue(rig.kernel("take_ticket", words, blocks, threads));
  const Words taken = rig.download(words + 4, count);
  CHECK(rig.findings().empty());
  return taken;
}

TEST_CASE("a kernel's results come back, and two devices share nothing") {
  Rig first;
  Rig second;
  const Address words = first.allocate(6);
  const Address same = second.allocate(6);
  first.enqueue(first.kernel("fill", words, {2}, {3}));
  CHECK(first.download(words, 6) == Words{0, 1, 2, 3, 4, 5});
  CHECK(second.download(same, 6) == Words(6));
}

TEST_CASE("the host learns of a fault only when it waits") {
  Rig rig;
  const DeviceReply launch = rig.send(command::Enqueue{kDefaultStream, rig.kernel("fill", 0)});
  CHECK(launch.sticky_error == Status::kSuccess);
  CHECK(rig.findings().empty());
  CHECK(rig.send(Wait{}).sticky_error == Status::kIllegalAddress);
  CHECK(rig.findings() == Ids{FindingId::kInvalidPointer});
}

TEST_CASE("a small overrun is found at its line and its thread, and is no fault, as on a GPU") {
  Rig rig;
  rig.enqueue(rig.kernel("fill", rig.allocate(4), {}, {6}));
  CHECK(rig.send(Wait{}).sticky_error == Status::kSuccess);
  REQUIRE(rig.findings() == Ids{FindingId::kOutOfBounds});
  const Finding& finding = std::get<record::Found>(rig.records.back()).finding;
  CHECK(finding.sites.at(0).line == 1);
  CHECK(finding.culprits.value().first.in_block.x == 4);
  CHECK(finding.culprits.value().count == 2);
}

TEST_CASE("queued work is reported before a later call's mistake") {
  Rig rig;
  rig.enqueue(rig.kernel("fill", rig.allocate(4), {}, {6}));
  CHECK(rig.send(command::DestroyEvent{77}).status == Status::kInvalidResourceHandle);
  CHECK(rig.findings() == Ids{FindingId::kOutOfBounds, FindingId::kRuntimeError});
}

TEST_CASE("blocks, warps and lanes each run in index order, in reverse, or as the seed says") {
  for (const auto& [blocks, threads] : {std::pair{64U, 1U}, {1U, 32U}, {1U, 256U}, {5U, 70U}}) {
    Words in_order(std::size_t{blocks} * threads);
    std::iota(in_order.begin(), in_order.end(), 0);
    CHECK(tickets(Order::kIndex, 1, {blocks}, {threads}) == in_order);
    CHECK(tickets(Order::kReverse, 1, {blocks}, {threads}) ==
          Words(in_order.rbegin(), in_order.rend()));
    std::set<Words> seen;
    for (std::uint64_t seed = 0; seed < 8; ++seed) {
      const Words taken = tickets(Order::kShuffled, seed, {blocks}, {threads});
      CHECK(std::ranges::is_permutation(taken, in_order));
      CHECK(taken == tickets(Order::kShuffled, seed, {blocks}, {threads}));
      seen.insert(taken);
    }
    CHECK(seen.size() >= 6);
  }
}

TEST_CASE("blocks become resident in index order, even in reverse") {
  const Card card;
  const unsigned resident = card.multiprocessors * card.blocks_per_multiprocessor;
  const Words taken = tickets(Order::kReverse, 0, {resident + 10}, {});
  CHECK(taken.at(resident - 1) == 0);
  CHECK(taken.at(0) < taken.back());
}

TEST_CASE("the seed picks which stream's kernel comes first") {
  const auto first_ticket = [](Order order, std::uint64_t seed) {
    Rig rig({.order = order, .seed = seed});
    const Address words = rig.allocate(2);
    rig.enqueue(rig.kernel("count_launch", words), rig.new_stream());
    rig.enqueue(rig.kernel("count_launch", words + 4), rig.new_stream());
    return rig.download(words, 2).at(0);
  };
  CHECK(first_ticket(Order::kIndex, 0) == 0);
  CHECK(first_ticket(Order::kReverse, 0) == 1);
  std::set<std::uint32_t> seen;
  for (std::uint64_t seed = 0; seed < 12; ++seed) seen.insert(first_ticket(Order::kShuffled, seed));
  CHECK(seen.size() == 2);
}

TEST_CASE("a line's digest tells whether its threads saw the order") {
  const auto digest = [](Order order) {
    Rig rig({.order = order, .digests_order = true});
    rig.enqueue(rig.kernel("take_ticket", rig.allocate(9), {}, {8}));
    rig.ask(command::EndTest{});
    return std::get<record::TestEnded>(rig.records.back()).order_digests.at(0);
  };
  CHECK(digest(Order::kIndex).site.line == 2);
  CHECK(digest(Order::kIndex).action == evidence::OrderDependent::kUsesOldValue);
  CHECK(digest(Order::kIndex).hash != digest(Order::kReverse).hash);
}

TEST_CASE("a kernel can wait for one that is issued later to another stream") {
  Rig rig;
  const Address flag = rig.allocate(1);
  rig.enqueue(rig.kernel("await_flag", flag), rig.new_stream());
  CHECK(rig.send(Wait{}).progress == Progress::kSpinsOnDeviceMemory);
  rig.enqueue(rig.kernel("set_flag", flag), rig.new_stream());
  rig.ask(Wait{});
  CHECK(rig.findings().empty());
}

TEST_CASE("a kernel can wait for the host, and is a deadlock only if the host cannot act") {
  for (const bool host_sets_it : {true, false}) {
    Rig rig;
    const Address flag = rig.allocate(1, MemoryKinds::kPinned);
    rig.enqueue(rig.kernel("await_flag", flag));
    CHECK(rig.send(Wait{}).progress == Progress::kSpinsOnHostMemory);
    if (host_sets_it) *rig.host.at(flag) = 1;
    CHECK(rig.send(Wait{}, {.is_host_stuck = true}).has_halted == !host_sets_it);
    CHECK(rig.findings() == (host_sets_it ? Ids{} : Ids{FindingId::kDeadlock}));
  }
}

TEST_CASE("only a query that succeeds is a wait") {
  for (const int queries : {1, 2}) {
    Rig rig;
    const Address words = rig.allocate(1, MemoryKinds::kPinned);
    rig.enqueue(rig.kernel("fill", words));
    const Wait query{Wait::kStream, kDefaultStream, true};
    CHECK(rig.send(query).status == Status::kNotReady);
    if (queries == 2) rig.ask(query);
    rig.send(command::HostAccess{words, 4});
    CHECK(rig.findings() == (queries == 2 ? Ids{} : Ids{FindingId::kHostRace}));
  }
}

TEST_CASE("the host is told how far it may go without asking again") {
  Rig rig;
  const Address words = rig.allocate(1024, MemoryKinds::kPinned);
  rig.enqueue(rig.kernel("fill", words, {}, {256}));
  const auto range = rig.ask<answer::Range>(command::HostAccess{words + 3000, 4, true});
  CHECK(range.start == words + 2048);
  CHECK(range.end == words + 4096);
  CHECK(rig.findings().empty());
}

TEST_CASE("a host function is handed over when it is needed, and its stream waits for its end") {
  Rig rig;
  const Address words = rig.allocate(2);
  const DeviceReply queued =
      rig.send(command::Enqueue{kDefaultStream, work::HostFunction{kHostFunction}});
  CHECK(queued.due.empty());
  CHECK(queued.may_signal_host);
  rig.enqueue(rig.kernel("fill", words, {}, {2}));
  const DeviceReply waiting = rig.send(Wait{});
  CHECK(waiting.progress == Progress::kWaitsForHostFunction);
  REQUIRE(waiting.due.size() == 1);
  CHECK(rig.send(Wait{}).due.empty());
  CHECK(rig.device.backlog() == 2);
  rig.ask(command::HostFunctionEnded{waiting.due[0].number});
  CHECK(rig.download(words, 2) == Words{0, 1});
}

TEST_CASE("after a fault a callback is called with the error, and a host function is not") {
  Rig rig;
  rig.enqueue(rig.kernel("fill", 0));
  rig.enqueue(work::HostFunction{kHostFunction, 1});
  rig.enqueue(work::HostFunction{kHostFunction, 2, kDefaultStream});
  const DeviceReply reply = rig.send(Wait{});
  REQUIRE(reply.due.size() == 1);
  CHECK(reply.due[0].work.data == 2);
  CHECK(reply.due[0].status == Status::kIllegalAddress);
}

TEST_CASE("a pageable source is read at the call, even if the copy has to wait its turn") {
  Rig rig;
  const Address words = rig.allocate(1);
  const Address flag = rig.allocate(1, MemoryKinds::kPinned);
  rig.enqueue(rig.kernel("await_flag", flag));
  *rig.host.at(TestHost::kPageable) = 7;
  rig.enqueue(Rig::copy(words, TestHost::kPageable, 4));
  *rig.host.at(TestHost::kPageable) = 8;
  *rig.host.at(flag) = 1;
  CHECK(rig.download(words, 1) == Words{7});
}

TEST_CASE("a pageable upload may not have arrived when its call returns") {
  Rig rig;
  const Address words = rig.allocate(1);
  rig.ask(command::Enqueue{kDefaultStream, Rig::copy(words, TestHost::kPageable, 4), false});
  rig.enqueue(rig.kernel("spend_time", words), rig.new_stream());
  rig.ask(Wait{});
  CHECK(rig.findings() == Ids{FindingId::kStreamRace});
}

TEST_CASE("registered memory is read afresh, and only what changed is written back") {
  Rig rig;
  const Address words = TestHost::kPageable + 65'532;
  rig.ask(command::Register{TestHost::kPageable, 100'000});
  for (const std::uint8_t first : {5, 9}) {
    *rig.host.at(words) = first;
    rig.enqueue(rig.kernel("take_ticket", words));
    rig.ask(Wait{});
    CHECK(*rig.host.at(words) == first + 1);
    CHECK(*rig.host.at(words + 4) == first);
  }
}

TEST_CASE("time is virtual: it is the same in every run, and grows with the work") {
  const auto nanoseconds_for = [](std::uint8_t rounds) {
    Rig rig;
    const Address words = rig.allocate(1, MemoryKinds::kPinned);
    *rig.host.at(words) = rounds;
    const Handle start = rig.ask(command::CreateEvent{});
    const Handle end = rig.ask(command::CreateEvent{});
    const work::Kernel kernel = rig.kernel("spend_time", words);
    for (const work::Any& work : {work::Any(work::RecordEvent{start}), work::Any(kernel),
                                  work::Any(work::RecordEvent{end})})
      rig.enqueue(work);
    rig.ask(Wait{Wait::kEvent, end});
    return std::pair(rig.ask(command::TimeEvents{start, end}), rig.download(words, 1).at(0));
  };
  CHECK(nanoseconds_for(100) == nanoseconds_for(100));
  CHECK(nanoseconds_for(200).first > nanoseconds_for(100).first);
  CHECK(nanoseconds_for(200).second > nanoseconds_for(100).second);
}

TEST_CASE("a launch can be run a little at a time") {
  Rig rig;
  const Address words = rig.allocate(4000, MemoryKinds::kPinned);
  rig.enqueue(rig.kernel("fill", words, {4000}));
  int steps = 0;
  for (; rig.device.backlog() > 0; ++steps) {
    CHECK(*rig.host.at(words + std::uint64_t{4} * 3999) == 0);
    rig.device.advance(1001);
  }
  CHECK(steps > 10);
  CHECK(rig.download(words, 4000).back() == 3999);
}

TEST_CASE("counting another build leaves no trace in memory") {
  Rig rig({.counts = true, .optimised_ptx = {test_kernels()}});
  const Address words = rig.allocate(2);
  for (const Address word : {words, words + 4}) rig.enqueue(rig.kernel("count_launch", word));
  CHECK(rig.download(words, 2) == Words{0, 1});
  rig.ask(command::Free{words});
  rig.ask(command::HostExits{});
  const auto& kernel = std::get<KernelCounters>(rig.records.back());
  CHECK(kernel.launches == 2);
  CHECK(kernel.total()[kGlobalAtomics] == 2);
}

TEST_CASE("a device that predicts for its clocks still runs or refuses every launch") {
  Rig rig({.timing = {.use = Predicting::kForClocks, .sample_effort = 1000}});
  const Address words = rig.allocate(2);
  for (const Address word : {words, words + 4}) rig.enqueue(rig.kernel("count_launch", word));
  CHECK(rig.download(words, 2) == Words{0, 1});
  rig.enqueue(rig.kernel("count_launch", words, Card{}.largest_grid, {32}));
  rig.send(Wait{});
  CHECK(rig.findings() == Ids{FindingId::kLimit});
}

TEST_CASE("a graph's nodes with no path between them race") {
  for (const bool has_edge : {true, false}) {
    Rig rig;
    const Address words = rig.allocate(1);
    const Handle graph = rig.ask(command::CreateGraph{});
    const Handle first =
        rig.ask<answer::NewNode>(command::AddNode{graph, {}, rig.kernel("spend_time", words)}).node;
    const Handle second =
        rig.ask<answer::NewNode>(command::AddNode{graph, {}, work::Fill{{words}, {4}}}).node;
    if (has_edge) rig.ask(command::ChangeEdge{graph, first, second});
    rig.ask(command::LaunchGraph{rig.ask(command::Instantiate{graph}), kDefaultStream});
    rig.ask(Wait{});
    CHECK(rig.findings() == (has_edge ? Ids{} : Ids{FindingId::kStreamRace}));
  }
}

TEST_CASE("graphs that nest without end meet a limit") {
  Rig rig;
  Handle inner = rig.ask(command::CreateGraph{});
  for (int depth = 0; depth < 100 && rig.findings().empty(); ++depth) {
    const Handle outer = rig.ask(command::CreateGraph{});
    rig.send(command::AddNode{outer, {}, work::ChildGraph{std::exchange(inner, outer)}});
  }
  CHECK(rig.findings() == Ids{FindingId::kLimit});
  CHECK(rig.send(command::Note{}).has_halted);
}

}  // namespace
}  // namespace warpschool::testing

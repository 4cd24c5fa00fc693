// Whether a block belongs in the sample is known only at its end, since a mistake may yet be found
// in it. So each block's requests are held until then, and sent or dropped together.
//
// docs/pictures.md gives the sample's limits, and how a request is written as numbers.
#include "gpu/checks/trace.h"

#include <algorithm>
#include <utility>

#include "gpu/checks/figures.h"

namespace warpschool::sim {
namespace {

// For one test, or one whole program.
constexpr std::size_t kMostOperations = 300;
constexpr std::size_t kMostLaunches = 24;
constexpr std::size_t kLaunchesOfOneKernel = 6;
constexpr std::size_t kMostFindingsTraced = 24;
// For one launch, besides its last block and those with a finding.
constexpr std::uint64_t kMostBlocks = 64;
constexpr std::size_t kLaunchRequests = 3000;
// For one block, besides the requests that were refused or objected to.
constexpr std::size_t kBlockRequests = 3000;
constexpr std::size_t kExtraRequests = 100;
// For the process. These bound its memory, and what it sends.
constexpr std::size_t kMostBlocksHeld = 32;
constexpr std::size_t kMostNumbersSent = 2'000'000;

// One warp's access to one allocation.
struct HeldRequest {
  const Instruction* instruction = nullptr;
  const Allocation* allocation = nullptr;
  SiteId site = 0;
  unsigned step = 0;
  unsigned warp = 0;
  unsigned size = 0;
  AccessKind kind = AccessKind::kLoad;
  unsigned refusal = 0;  // one more than the Fault::Reason
  Mask lanes = 0;
  PerLane<std::uint64_t> addresses{};
};

struct LaunchLog {
  Fact fact;
  std::int64_t number = 0;
  bool is_sampled = false;
  bool is_sent = false;
  std::size_t requests_sent = 0;
};

// Kept with a block. It ends with the block, even if the kernel is given up.
struct BlockLog {
  BlockLog() = default;
  BlockLog(const BlockLog&) = delete;
  BlockLog& operator=(const BlockLog&) = delete;
  ~BlockLog();

  Tracer* tracer = nullptr;
  std::shared_ptr<LaunchLog> launch;
  std::uint64_t index = 0;
  bool is_last = false;
  bool is_held = false;
  bool has_finding = false;
  bool keeps_next = false;
  std::uint64_t requests_seen = 0;
  std::vector<HeldRequest> requests;
  std::vector<SiteId> barriers;
};

std::shared_ptr<LaunchLog>& log_of(const Grid& grid) {
  return grid.attachments.get<std::shared_ptr<LaunchLog>>();
}

// The first lane's offset, then each run of equal distances from lane to lane.
void append_offsets(std::vector<std::int64_t>& list, const HeldRequest& request) {
  std::vector<std::int64_t> runs;
  std::uint64_t previous = request.addresses[first_lane(request.lanes)];
  list.push_back(request.allocation == nullptr
                     ? 0
                     : static_cast<std::int64_t>(previous - request.allocation->base));
  for (const unsigned lane : each(request.lanes & (request.lanes - 1))) {
    const auto distance = static_cast<std::int64_t>(request.addresses[lane] - previous);
    previous = request.addresses[lane];
    if (runs.empty() || runs[runs.size() - 2] != distance) runs.insert(runs.end(), {distance, 0});
    ++runs.back();
  }
  list.push_back(static_cast<std::int64_t>(runs.size() / 2));
  list.insert(list.end(), runs.begin(), runs.end());
}

}  // namespace

class Tracer : public Observer {
 public:
  Tracer(Machine& machine, Sink sink)
      : program_(machine.program), host_(machine.host), sink_(std::move(sink)) {}

  void on_grid_start(const Grid& grid) override {
    const Launch& launch = *grid.launch;
    auto log = log_of(grid) = std::make_shared<LaunchLog>();
    log->number = ++sample_.launches;
    log->is_sampled = sample_.launches_sampled < kMostLaunches &&
                      sample_.launches_of[launch.kernel]++ < kLaunchesOfOneKernel;
    sample_.launches_sampled += log->is_sampled ? 1 : 0;
    if (!log->is_sampled) leave_out("launches");
    log->fact = {"launch",
                 {{"launch", log->number}, {"dynamic_shared", launch.dynamic_shared}},
                 {{"kernel", plain_name(launch.kernel->syntax->name)}},
                 site_of(program_, launch.call),
                 {launch.blocks.x, launch.blocks.y, launch.blocks.z, launch.threads.x,
                  launch.threads.y, launch.threads.z}};
    if (operation_ != nullptr && !operation_->numbers.contains("launch")) {
      operation_->numbers["launch"] = log->number;
      operation_->words["kernel"] = log->fact.word("kernel");
    }
  }

  [[nodiscard]] bool watches(Allocation::Kind /*kind*/) const override { return true; }

  void on_access(const Access& access) override {
    BlockLog& block = log(access.place.block());
    const bool is_piece = access.place.instruction->has(kInPieces);
    if (!is_piece && !has_room(block, false)) return;
    HeldRequest request =
        request_at(block, access.place, access.allocation, access.size, access.kind);
    request.addresses = *access.addresses;
    if (is_piece) return add_piece(block, request);
    block.requests.push_back(request);
  }

  void on_fault(const Fault& fault) override {
    BlockLog& block = log(fault.place.block());
    HeldRequest request = request_at(block, fault.place, fault.allocation, fault.size, fault.kind);
    request.refusal = fault.reason + 1;
    request.addresses[first_lane(request.lanes)] = fault.address;
    add_piece(block, request);
  }

  void on_block_barrier(const Block& block, std::span<const Place> arrivals) override {
    std::vector<SiteId>& barriers = log(block).barriers;
    if (barriers.size() < kBlockRequests)
      barriers.push_back(arrivals.empty() ? 0 : arrivals.front().site());
  }

  void on_operation_start(const Operation& operation) override {
    running_ = {operation.stream, operation.clock[operation.stream]};
    operation_ = &(operation.attachments.get<Fact>() = {
                       "operation",
                       {{"stream", running_->first}, {"tick", running_->second}},
                       {{"call", std::string(operation.call.function)}},
                       site_of(program_, operation.call),
                       {operation.clock.begin(), operation.clock.end()}});
  }

  void on_operation_resume(const Operation& operation) override {
    running_ = {operation.stream, operation.clock[operation.stream]};
    operation_ = &operation.attachments.get<Fact>();
  }

  void on_transfer(const Transfer& transfer) override {
    if (operation_ == nullptr || sample_.operations >= kMostOperations) return;
    const std::string side = transfer.writes ? "to" : "from";
    operation_->numbers[side] = number_of(transfer.allocation);
    operation_->numbers[side + "_bytes"] += static_cast<std::int64_t>(transfer.size);
  }

  void on_operation_end(const Operation& /*operation*/) override { end_operation(); }
  void on_stall(Stall /*stall*/, std::span<const Place> /*places*/) override { end_operation(); }
  void on_test_end() override { sample_ = {}; }

  void on_host_sync(const StreamClock& finished, bool /*is_idle*/) override {
    if (finished == last_wait_) return;
    last_wait_ = finished;
    if (sample_.operations >= kMostOperations) return;
    emit_on_timeline(
        {"wait", {}, {}, {.host_frames = host_.trace()}, {finished.begin(), finished.end()}});
  }

  void note_finding(FindingBuilder& builder, const Place& place) {
    std::optional<Fact> spot = fact_about(builder, "spot");
    if (!spot) return;
    BlockLog& block = log(place.block());
    block.has_finding = block.keeps_next = true;
    spot->numbers = {{"launch", block.launch->number},
                     {"block", block.index},
                     {"thread", place.warp->thread(first_lane(place.lanes))},
                     {"step", block.barriers.size()},
                     {"request", block.requests.size()}};
    builder.trace.push_back(std::move(*spot));
  }

  void note_race(FindingBuilder& builder, const Access& access, unsigned lane, const Rival& rival) {
    std::optional<Fact> race = fact_about(builder, "race");
    if (!race) return;
    const Grid& grid = access.place.grid();
    race->numbers = {{"memory", number_of(lasting(access.allocation))},
                     {"offset", access.offset(lane)},
                     {"size", access.size},
                     {"writes", access.writes()},
                     {"other_site", number_of(rival.site)},
                     {"other_writes", rival.writes}};
    // If it was another child's, that grid is gone.
    const Grid* other = grid.owns(rival.block_serial) ? &grid : grid.parent;
    if (other->owns(rival.block_serial)) {
      send_launch(*log_of(*other));
      race->numbers.insert({{"other_launch", log_of(*other)->number},
                            {"other_block", rival.block_serial - other->first_serial},
                            {"other_thread", rival.thread}});
    }
    builder.trace.push_back(std::move(*race));
  }

  void note_clash(FindingBuilder& builder, const Operation& earlier) {
    std::optional<Fact> clash = fact_about(builder, "clash");
    if (!clash) return;
    clash->numbers = {{"other_stream", earlier.stream},
                      {"other_tick", earlier.clock[earlier.stream]}};
    if (running_) clash->numbers.insert({{"stream", running_->first}, {"tick", running_->second}});
    builder.trace.push_back(std::move(*clash));
  }

  void finish(BlockLog& block) {
    blocks_held_ -= block.is_held ? 1 : 0;
    LaunchLog& launch = *block.launch;
    if (!belongs_in_sample(block)) {
      if (!launch.is_sent && block.is_last) leave_out("launches");
      return;
    }
    send_launch(launch);
    Fact fact{"block",
              {{"launch", launch.number},
               {"block", block.index},
               {"requests", block.requests_seen},
               {"barriers", block.barriers.size()},
               {"has_finding", block.has_finding},
               {"is_last", block.is_last}}};
    for (const SiteId barrier : block.barriers) fact.list.push_back(number_of(barrier));
    for (const HeldRequest& request : block.requests) {
      fact.list.insert(fact.list.end(),
                       {request.step, number_of(request.site), number_of(request.allocation),
                        static_cast<std::int64_t>(request.kind), request.refusal, request.size,
                        request.warp, request.lanes == kAllLanes ? 0 : request.lanes});
      append_offsets(fact.list, request);
    }
    launch.requests_sent += block.requests.size();
    numbers_sent_ += fact.list.size();
    emit(std::move(fact));
  }

 private:
  struct Sample {
    std::int64_t launches = 0;
    std::size_t launches_sampled = 0;
    std::map<const Function*, std::size_t> launches_of;
    std::size_t operations = 0;
    // With the launch in which each was first found.
    std::map<std::tuple<std::string, FindingId, std::string, int, HostTrace>, std::int64_t>
        findings;
    std::set<std::string> left_out;
  };

  // The plainer a block, the sooner its share runs out, so early launches cannot crowd out later.
  [[nodiscard]] bool belongs_in_sample(const BlockLog& block) const {
    if (block.has_finding) return numbers_sent_ < kMostNumbersSent;
    if (!block.is_held || !block.launch->is_sampled) return false;
    if (block.index == 0 || block.is_last) return numbers_sent_ < kMostNumbersSent / 4 * 3;
    return block.index < kMostBlocks && block.launch->requests_sent < kLaunchRequests &&
           numbers_sent_ < kMostNumbersSent / 4;
  }

  BlockLog& log(const Block& block) {
    auto& log = block.attachments.get<BlockLog>();
    if (log.launch) return log;
    log.tracer = this;
    log.launch = log_of(*block.grid);
    log.index = block.serial - block.grid->first_serial;
    log.is_last = log.index + 1 == block.grid->launch->blocks.count();
    log.is_held = blocks_held_ < kMostBlocksHeld;
    blocks_held_ += log.is_held ? 1 : 0;
    return log;
  }

  static bool has_room(BlockLog& block, bool is_refused) {
    ++block.requests_seen;
    if (std::exchange(block.keeps_next, false)) return true;
    return block.requests.size() <
           (block.is_held ? kBlockRequests : 0) + (is_refused ? kExtraRequests : 0);
  }

  // The machine refuses lanes, and runs their asynchronous copies, one by one. This joins them.
  static void add_piece(BlockLog& block, const HeldRequest& piece) {
    const auto identity = [](const HeldRequest& each) {
      return std::tie(each.instruction, each.allocation, each.warp, each.step, each.size,
                      each.refusal);
    };
    const bool continues = !block.keeps_next && !block.requests.empty() &&
                           identity(block.requests.back()) == identity(piece) &&
                           block.requests.back().lanes < bit(first_lane(piece.lanes));
    if (!continues) {
      if (has_room(block, piece.refusal != 0)) block.requests.push_back(piece);
      return;
    }
    HeldRequest& whole = block.requests.back();
    whole.lanes |= piece.lanes;
    for (const unsigned lane : each(piece.lanes)) whole.addresses[lane] = piece.addresses[lane];
  }

  HeldRequest request_at(const BlockLog& block, const Place& place, const Allocation* allocation,
                         unsigned size, AccessKind kind) {
    return {place.instruction,
            lasting(allocation),
            place.site(),
            static_cast<unsigned>(block.barriers.size()),
            place.warp->index,
            size,
            kind,
            0,
            place.lanes};
  }

  // Shared variables and arguments end with their block or grid, so one copy stands for all alike.
  const Allocation* lasting(const Allocation* allocation) {
    if (allocation == nullptr || allocation->kind < Allocation::kParameters) return allocation;
    const auto [copy, is_new] = stand_ins_.try_emplace({allocation->base, allocation->size});
    if (is_new) {
      copy->second = {.kind = allocation->kind,
                      .base = allocation->base,
                      .size = allocation->size,
                      .name = allocation->name};
    }
    return &copy->second;
  }

  // Memories and sites are described when first mentioned. 0 stands for none.
  std::int64_t number_of(const Allocation* allocation) {
    if (allocation == nullptr) return 0;
    const auto [known, is_new] = memories_.try_emplace(allocation, memories_.size() + 1);
    if (is_new) {
      Fact fact = memory_fact(program_, *allocation);
      fact.numbers["memory"] = known->second;
      // Registered memory may start anywhere in a sector.
      fact.numbers["skew"] = static_cast<std::int64_t>(allocation->base % 128);
      emit(std::move(fact));
    }
    return known->second;
  }

  std::int64_t number_of(SiteId site) {
    if (site != 0 && sites_.insert(site).second)
      emit({"site", {{"site", site}}, {}, site_of(program_, site)});
    return site;
  }

  void emit(Fact fact) const { sink_(std::move(fact)); }

  void end_operation() {
    if (operation_ != nullptr) emit_on_timeline(*std::exchange(operation_, nullptr));
    running_.reset();
  }

  void send_launch(LaunchLog& launch) const {
    if (!std::exchange(launch.is_sent, true)) emit(launch.fact);
  }

  void emit_on_timeline(Fact fact) {
    if (sample_.operations == kMostOperations) return leave_out("operations");
    ++sample_.operations;
    emit(std::move(fact));
  }

  void leave_out(const std::string& what) {
    if (sample_.left_out.insert(what).second) emit({"left-out", {}, {{"what", what}}});
  }

  // Only the first finding of each id and line is shown, so only that one is traced.
  std::optional<Fact> fact_about(const FindingBuilder& builder, const std::string& kind) {
    const Finding& finding = builder.finding;
    if (finding.sites.empty() || sample_.findings.size() >= kMostFindingsTraced) return {};
    const Site& site = finding.sites.front();
    const auto first = sample_.findings.try_emplace(
        {kind, finding.id, site.file, site.line, site.host_frames}, sample_.launches);
    if (first.first->second != sample_.launches) return {};
    return Fact{kind, {}, {{"finding", std::string(name_of(finding.id))}}, site};
  }

  const Program& program_;
  Host& host_;
  Sink sink_;
  Sample sample_;
  Fact* operation_ = nullptr;                                     // the running one's
  std::optional<std::pair<std::int64_t, std::int64_t>> running_;  // its stream and tick
  StreamClock last_wait_;
  std::size_t blocks_held_ = 0;
  std::size_t numbers_sent_ = 0;
  std::map<std::pair<std::uint64_t, std::uint64_t>, Allocation> stand_ins_;
  std::map<const Allocation*, std::int64_t> memories_;
  std::set<SiteId> sites_;
};

BlockLog::~BlockLog() {
  if (launch) tracer->finish(*this);
}

Checker make_tracer(Machine& machine, Findings& findings, Sink sink) {
  auto tracer = std::make_unique<Tracer>(machine, std::move(sink));
  findings.use_tracer(*tracer);
  return tracer;
}

void trace_finding(FindingBuilder& builder, const Place& place) {
  if (builder.tracer != nullptr) builder.tracer->note_finding(builder, place);
}

void trace_race(FindingBuilder& builder, const Access& access, unsigned lane, const Rival& rival) {
  if (builder.tracer != nullptr) builder.tracer->note_race(builder, access, lane, rival);
}

void trace_clash(FindingBuilder& builder, const Operation& earlier) {
  if (builder.tracer != nullptr) builder.tracer->note_clash(builder, earlier);
}

}  // namespace warpschool::sim

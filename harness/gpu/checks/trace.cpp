// Whether a block belongs in the sample is known only at its end, since a mistake may yet be found
// in it. So each block's requests are held until then, and sent or dropped together.
//
// docs/pictures.md gives the sample's limits.
#include "gpu/checks/trace.h"

#include <algorithm>
#include <utility>

#include "gpu/checks/diagrams.h"
#include "gpu/checks/tile_log.h"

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
constexpr std::size_t kMostRequestsSent = 160'000;

// One warp's access to one allocation.
struct HeldRequest {
  const Instruction* instruction = nullptr;
  const Allocation* allocation = nullptr;
  SiteId site = 0;
  unsigned step = 0;
  unsigned warp = 0;
  unsigned size = 0;
  AccessKind kind = AccessKind::kLoad;
  std::optional<Fault::Reason> refusal;
  Mask lanes = 0;
  PerLane<std::uint64_t> addresses{};
};

struct LaunchLog {
  trace::Launch record;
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
  TileLog tiles;  // only of a launch's first block
};

std::shared_ptr<LaunchLog>& log_of(const Grid& grid) {
  return grid.attachments.get<std::shared_ptr<LaunchLog>>();
}

void add_offsets(trace::Request& request, const HeldRequest& held) {
  std::uint64_t previous = held.addresses[first_lane(held.lanes)];
  if (held.allocation != nullptr)
    request.first_offset = as_signed(previous - held.allocation->base);
  for (const unsigned lane : each(held.lanes & (held.lanes - 1))) {
    const std::int64_t distance = as_signed(held.addresses[lane] - previous);
    previous = held.addresses[lane];
    if (request.strides.empty() || request.strides.back().distance != distance)
      request.strides.push_back({distance});
    ++request.strides.back().lanes;
  }
}

trace::Position position_of(const Operation& operation) {
  return {as_signed(operation.stream), as_signed(operation.clock[operation.stream])};
}

}  // namespace

class Tracer : public Observer {
 public:
  Tracer(Machine& machine, Sink sink)
      : program_(machine.program), host_(machine.host), sink_(std::move(sink)) {}

  void on_grid_start(const Grid& grid) override {
    const Launch& launch = *grid.launch;
    auto log = log_of(grid) = std::make_shared<LaunchLog>();
    log->is_sampled = sample_.launches_sampled < kMostLaunches &&
                      sample_.launches_of[launch.kernel]++ < kLaunchesOfOneKernel;
    sample_.launches_sampled += log->is_sampled ? 1 : 0;
    if (!log->is_sampled) leave_out(trace::LeftOut::kLaunches);
    log->record = {++sample_.launches, plain_name(launch.kernel->syntax->name), launch.blocks,
                   launch.threads, site_of(program_, launch.call)};
    if (operation_ != nullptr && operation_->launch == 0) {
      operation_->launch = log->record.number;
      operation_->kernel = log->record.kernel;
    }
  }

  [[nodiscard]] bool watches(Allocation::Kind /*kind*/) const override { return true; }

  void on_access(const Access& access) override {
    BlockLog& block = log(access.place.block());
    if (block.index == 0) block.tiles.note(access);
    const bool is_piece = access.place.instruction->has(kInPieces);
    if (!is_piece && !has_room(block, false)) return;
    HeldRequest request =
        request_at(block, access.place, access.allocation, access.size, access.kind);
    request.addresses = *access.addresses;
    if (is_piece) return add_piece(block, request);
    block.requests.push_back(request);
  }

  void on_agent_access(const AgentAccess& access) override {
    if (BlockLog& block = log(access.place.block()); block.index == 0) block.tiles.note(access);
  }

  void on_phase(const PhaseEvent& event) override {
    if (event.kind == PhaseEvent::kPass || event.kind == PhaseEvent::kArrive)
      log(event.place.block()).tiles.note_wait(event.place.warp->index);
  }

  void on_fault(const Fault& fault) override {
    BlockLog& block = log(fault.place.block());
    HeldRequest request = request_at(block, fault.place, fault.allocation, fault.size, fault.kind);
    request.refusal = fault.reason;
    request.addresses[first_lane(request.lanes)] = fault.address;
    add_piece(block, request);
  }

  void on_block_barrier(const Block& block, std::span<const Place> arrivals) override {
    log(block).tiles.note_barrier();
    std::vector<SiteId>& barriers = log(block).barriers;
    if (barriers.size() < kBlockRequests)
      barriers.push_back(arrivals.empty() ? 0 : arrivals.front().site());
  }

  void on_operation_start(const Operation& operation) override {
    on_operation_resume(operation);
    *operation_ = {position_of(operation),
                   {operation.clock.begin(), operation.clock.end()},
                   std::string(operation.call.function),
                   site_of(program_, operation.call)};
  }

  void on_operation_resume(const Operation& operation) override {
    operation_ = &operation.attachments.get<trace::Operation>();
  }

  void on_transfer(const Transfer& transfer) override {
    if (operation_ == nullptr || sample_.operations >= kMostOperations) return;
    (transfer.writes ? operation_->to : operation_->from) = number_of(transfer.allocation);
    (transfer.writes ? operation_->bytes_written : operation_->bytes_read) +=
        as_signed(transfer.size);
  }

  void on_operation_end(const Operation& /*operation*/) override { end_operation(); }
  void on_stall(Stall /*stall*/, std::span<const Place> /*places*/) override { end_operation(); }
  void on_test_end() override { sample_ = {}; }

  void on_host_sync(const StreamClock& finished, bool /*is_idle*/) override {
    if (finished == last_wait_) return;
    last_wait_ = finished;
    if (sample_.operations >= kMostOperations) return;
    emit_on_timeline(
        trace::Wait{{finished.begin(), finished.end()}, {.host_frames = host_.trace()}});
  }

  void note_finding(FindingBuilder& builder, const Place& place) {
    const std::optional<trace::About> finding = about(builder);
    if (!finding) return;
    BlockLog& block = log(place.block());
    block.has_finding = block.keeps_next = true;
    const trace::Thread thread{block.launch->record.number, as_signed(block.index),
                               place.warp->thread(first_lane(place.lanes))};
    builder.trace.emplace_back(
        trace::Culprit{*finding, thread, std::ssize(block.barriers), std::ssize(block.requests)});
  }

  void note_race(FindingBuilder& builder, const Access& access, unsigned lane, const Rival& rival) {
    const std::optional<trace::About> finding = about(builder);
    if (!finding) return;
    const Grid& grid = access.place.grid();
    trace::ThreadRace race{.finding = *finding,
                           .allocation = number_of(lasting(access.allocation)),
                           .offset = as_signed(access.offset(lane)),
                           .size = access.size,
                           .writes = access.writes(),
                           .other_line = number_of(rival.site),
                           .other_writes = rival.writes};
    // If it was another child's, that grid is gone.
    const Grid* other = grid.owns(rival.block_serial) ? &grid : grid.parent;
    if (other->owns(rival.block_serial)) {
      send_launch(*log_of(*other));
      race.other = {log_of(*other)->record.number, rival.block_serial - other->first_serial,
                    rival.thread};
    }
    builder.trace.emplace_back(std::move(race));
  }

  void note_stream_race(FindingBuilder& builder, const Operation& earlier) {
    const std::optional<trace::About> finding = about(builder);
    if (!finding) return;
    trace::StreamRace race{*finding, position_of(earlier)};
    if (operation_ != nullptr) race.later = operation_->position;
    builder.trace.emplace_back(std::move(race));
  }

  void finish(BlockLog& block) {
    blocks_held_ -= block.is_held ? 1 : 0;
    LaunchLog& launch = *block.launch;
    if (!belongs_in_sample(block)) {
      if (!launch.is_sent && block.is_last) leave_out(trace::LeftOut::kLaunches);
      return;
    }
    send_launch(launch);
    trace::Block record{launch.record.number, as_signed(block.index), block.is_last,
                        block.has_finding, as_signed(block.requests_seen)};
    for (const SiteId barrier : block.barriers) record.barriers.push_back(number_of(barrier));
    for (const HeldRequest& held : block.requests) {
      record.requests.push_back({held.step, number_of(held.site), number_of(held.allocation),
                                 held.kind, held.refusal, held.size, held.warp, held.lanes});
      add_offsets(record.requests.back(), held);
    }
    record.tile_uses = std::move(block.tiles.uses);
    record.tile_layouts = std::move(block.tiles.layouts);
    for (trace::TileUse& use : record.tile_uses)
      use.line = number_of(static_cast<SiteId>(use.line));
    for (trace::TileLayout& layout : record.tile_layouts)
      layout.line = number_of(static_cast<SiteId>(layout.line));
    launch.requests_sent += block.requests.size();
    requests_sent_ += block.requests.size();
    emit(std::move(record));
  }

 private:
  struct Sample {
    std::int64_t launches = 0;
    std::size_t launches_sampled = 0;
    std::map<const Function*, std::size_t> launches_of;
    std::size_t operations = 0;
    // With the launch in which each was first found.
    std::map<std::tuple<FindingId, std::string, int, HostTrace>, std::int64_t> findings;
    std::set<trace::LeftOut> left_out;
  };

  // The plainer a block, the sooner its share runs out, so early launches cannot crowd out later.
  [[nodiscard]] bool belongs_in_sample(const BlockLog& block) const {
    if (block.has_finding) return requests_sent_ < kMostRequestsSent;
    if (!block.is_held || !block.launch->is_sampled) return false;
    if (block.index == 0 || block.is_last) return requests_sent_ < kMostRequestsSent / 4 * 3;
    return block.index < kMostBlocks && block.launch->requests_sent < kLaunchRequests &&
           requests_sent_ < kMostRequestsSent / 4;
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
      if (has_room(block, piece.refusal.has_value())) block.requests.push_back(piece);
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
            std::nullopt,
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
      constexpr std::uint64_t kCacheLineBytes = 128;
      emit(trace::Allocation{known->second, as_signed(allocation->base % kCacheLineBytes),
                             describe_memory(program_, *allocation)});
    }
    return known->second;
  }

  std::int64_t number_of(SiteId site) {
    if (site != 0 && sites_.insert(site).second) emit(trace::Line{site, site_of(program_, site)});
    return site;
  }

  void emit(TraceRecord record) const { sink_(std::move(record)); }

  void end_operation() {
    if (operation_ != nullptr) emit_on_timeline(*std::exchange(operation_, nullptr));
  }

  void send_launch(LaunchLog& launch) const {
    if (!std::exchange(launch.is_sent, true)) emit(launch.record);
  }

  void emit_on_timeline(TraceRecord record) {
    if (sample_.operations == kMostOperations) return leave_out(trace::LeftOut::kOperations);
    ++sample_.operations;
    emit(std::move(record));
  }

  void leave_out(trace::LeftOut what) {
    if (sample_.left_out.insert(what).second) emit(what);
  }

  // Only the first finding of each id and line is shown, so only that one is traced.
  std::optional<trace::About> about(const FindingBuilder& builder) {
    const Finding& finding = builder.finding;
    if (finding.sites.empty()) return {};
    const Site& site = finding.sites.front();
    const std::tuple key(finding.id, site.file, site.line, site.host_frames);
    if (sample_.findings.size() < kMostFindingsTraced)
      sample_.findings.emplace(key, sample_.launches);
    const auto first = sample_.findings.find(key);
    if (first == sample_.findings.end() || first->second != sample_.launches) return {};
    return trace::About{finding.id, site};
  }

  const Program& program_;
  Host& host_;
  Sink sink_;
  Sample sample_;
  trace::Operation* operation_ = nullptr;  // the running one's
  StreamClock last_wait_;
  std::size_t blocks_held_ = 0;
  std::size_t requests_sent_ = 0;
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

void trace_stream_race(FindingBuilder& builder, const Operation& earlier) {
  if (builder.tracer != nullptr) builder.tracer->note_stream_race(builder, earlier);
}

}  // namespace warpschool::sim

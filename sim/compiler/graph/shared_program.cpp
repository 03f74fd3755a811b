#include "sim/compiler/graph/shared_program.h"

#include <algorithm>
#include <set>

#include "sim/compiler/emit/hazards.h"
#include "sim/program/piece.h"

namespace packsim {
namespace {

// Returns the tenant, if the command is a load or a store of one.
std::optional<std::size_t> redirect(Command& command, const SharedPlacement& placement) {
  auto* transfer = std::get_if<Transfer>(&command.action);
  if (transfer == nullptr || transfer->route == Transfer::Route::forward) return std::nullopt;
  const std::optional<std::size_t> index = placement.tenant_of(transfer->view);
  if (!index) return std::nullopt;
  const SharedPlacement::Tenant& tenant = placement.tenants()[*index];
  transfer->shared_offset = tenant.address - tenant.in_dram.first;
  return index;
}

class PrefetchedPart final : public Program {
 public:
  PrefetchedPart(Program& part, const SharedPlacement& placement)
      : part_(part), placement_(placement) {}

  std::size_t stages() const override { return part_.stages(); }
  Address address() const override { return part_.address(); }

  std::optional<Command> next() override {
    std::optional<Command> command = part_.next();
    if (command) redirect(*command, placement_);
    return command;
  }

 private:
  Program& part_;
  const SharedPlacement& placement_;
};

class SharedProgram final : public Program {
 public:
  SharedProgram(std::unique_ptr<Program> program, const SharedPlacement& placement, Index engines)
      : program_(std::move(program)),
        placement_(placement),
        counts_(engines),
        users_(placement.tenants().size()) {}

  std::size_t stages() const override { return program_->stages(); }
  Address address() const override { return program_->address(); }

  std::optional<Command> next() override {
    if (!waiting_) waiting_ = program_->next();
    if (!waiting_) return std::nullopt;
    const std::vector<SharedPlacement::Prefetch>& all = placement_.prefetches();
    if (issued_ < std::ssize(all) &&
        static_cast<Index>(all[issued_].from_stage) <= waiting_->open_stages.first)
      return prefetch(all[issued_], waiting_->open_stages);

    Command& command = *waiting_;
    const Queue queue = queue_of(command.action);
    const Token self{command.engine, queue, ++counts_[command.engine][static_cast<int>(queue)]};
    if (const std::optional<std::size_t> tenant = redirect(command, placement_)) {
      add_tokens(command, *tenant);
      add_token(users_[*tenant], self);
    }
    return std::exchange(waiting_, std::nullopt);
  }

 private:
  void wait_for_users(const std::vector<std::size_t>& tenants, Command& command) const {
    for (const std::size_t tenant : tenants) {
      for (const Token& user : users_[tenant]) add_token(command.after, user);
    }
  }

  Command prefetch(const SharedPlacement::Prefetch& part, Range open_stages) {
    const SharedPlacement::Tenant& tenant = placement_.tenants()[part.tenant];
    const View whole{
        tenant.tensor, tenant.in_dram.first, 1, {1, 1, 1, tenant.in_dram.count}, {0, 0, 0, 1}};
    Command command{Transfer{.route = Transfer::Route::prefetch,
                             .view = whole,
                             .box = {{0, 0, 0, part.bytes.first}, {1, 1, 1, part.bytes.count}},
                             .shared_offset = tenant.address - tenant.in_dram.first},
                    0, part.for_stage, open_stages};
    wait_for_users(part.predecessors, command);
    add_token(users_[part.tenant], {0, Queue::prefetch, ++issued_});
    return command;
  }

  // A load of a result already waits for its stores, wherever they go.
  void add_tokens(Command& command, std::size_t index) {
    const SharedPlacement::Tenant& tenant = placement_.tenants()[index];
    const Transfer& transfer = std::get<Transfer>(command.action);
    if (transfer.route == Transfer::Route::store) {
      // An engine's later stores begin after its first.
      if (stored_.emplace(index, command.engine).second)
        wait_for_users(tenant.predecessors, command);
    } else if (tenant.constant) {
      Address end = 0;
      for (const Piece& pattern :
           patterns(transfer.view, transfer.box, 0, transfer.block_strides()))
        end = std::max(end, pattern.far + pattern.far_span());
      const Bytes part = placement_.prefetches()[tenant.prefetches.first].bytes.count;
      const Index parts = ceil_div(end - tenant.in_dram.first, part);
      add_token(command.after, {0, Queue::prefetch, tenant.prefetches.first + parts});
    }
  }

  std::unique_ptr<Program> program_;
  const SharedPlacement& placement_;
  std::optional<Command> waiting_;                  // behind the prefetches that come first
  Index issued_ = 0;                                // of the prefetches
  std::vector<std::array<Index, kQueues>> counts_;  // of each engine's commands
  std::vector<std::vector<Token>> users_;           // by tenant, the last of each queue
  std::set<std::pair<std::size_t, int>> stored_;    // tenants and engines
};

}  // namespace

std::unique_ptr<Program> through_shared_buffer(std::unique_ptr<Program> program,
                                               const SharedPlacement& placement, Index engines) {
  if (placement.tenants().empty()) return program;
  return std::make_unique<SharedProgram>(std::move(program), placement, engines);
}

std::unique_ptr<Program> as_if_prefetched(Program& part, const SharedPlacement& placement) {
  return std::make_unique<PrefetchedPart>(part, placement);
}

}  // namespace packsim

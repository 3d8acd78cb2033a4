#include "model/launch.hpp"

#include "model/cures.hpp"

namespace sassert {
namespace {

constexpr unsigned customary_block = 256;
constexpr unsigned customary_warps = 16;

unsigned most_threads_of(const FunctionInfo& function) {
  const unsigned bound = function.resources.max_threads.value_or(0);
  return bound == 0 ? most_block_threads : std::min(bound, most_block_threads);
}

void place_blocks(Placement& placement, const FunctionInfo& function, const LaunchShape& launch,
                  const Capacity& capacity) {
  placement.assumes_block = launch.block == 0;
  const unsigned threads = launch.block != 0 ? launch.block : std::min(customary_block, most_threads_of(function));
  const Occupancy& occupancy = placement.occupancy.emplace(
      occupancy_of(needs_of(function, threads, launch.dynamic_shared.value_or(0)), capacity));
  placement.improvements = nearest_improvements(occupancy, capacity, most_threads_of(function));
  placement.block_warps = occupancy.needs.warps();
  if (threads > most_threads_of(function)) {
    placement.obstacle = fmt::format("its launch bounds allow at most {} threads a block", most_threads_of(function));
    placement.occupancy.reset();
    placement.improvements.clear();
  } else if (occupancy.blocks == 0) {
    placement.obstacle = fmt::format("a block of {} threads does not fit on an SM", threads);
  }
}

void place_warps(Placement& placement, const FunctionInfo& function, const LaunchShape& launch,
                 const Capacity& capacity) {
  unsigned warps =
      placement.occupancy ? placement.occupancy->warps() : std::max(customary_warps, placement.block_warps);
  placement.basis = placement.occupancy ? Placement::Basis::occupancy : Placement::Basis::guess;
  const uint64_t blocks = launch.grid == 0 ? 0 : (launch.grid - 1) / launch.gpu.sms + 1;
  if (launch.warps != 0) {
    warps = launch.warps;
    placement.basis = Placement::Basis::asked;
  } else if (blocks != 0 && blocks * placement.block_warps < (placement.occupancy ? warps : capacity.warps)) {
    warps = static_cast<unsigned>(blocks) * placement.block_warps;
    placement.basis = Placement::Basis::grid;
  }
  placement.residents = residents_of(std::max(warps, 1U), placement.block_warps);
  if (!placement.obstacle.empty()) return;
  if (warps > capacity.warps) {
    placement.obstacle = fmt::format("an SM of sm_{} holds at most {} warps", capacity.sm, capacity.warps);
  } else if (const unsigned most = most_resident_warps(function.resources, capacity); warps > most) {
    placement.obstacle = fmt::format("with its {} registers an SM holds at most {} warps",
                                     function.resources.registers.value_or(0), most);
  }
}

}  // namespace

Placement place(const FunctionInfo& function, const LaunchShape& launch) {
  Placement placement{.sm = launch.gpu.sm != 0 ? launch.gpu.sm : function.architecture.sm,
                      .block_warps = BlockNeeds{.threads = launch.block}.warps()};
  const Capacity* capacity = capacity_of(placement.sm);
  if (capacity == nullptr) {
    placement.obstacle = placement.sm == 0 ? "the listing does not name its architecture; give one with --arch"
                                           : fmt::format("sassert has no figures for sm_{}", placement.sm);
    return placement;
  }
  placement.most_warps = capacity->warps;
  placement.no_occupancy = doubt_about_needs(function);
  if (placement.no_occupancy.empty() && (launch.warps == 0 || launch.block != 0))
    place_blocks(placement, function, launch, *capacity);
  place_warps(placement, function, launch, *capacity);
  return placement;
}

const GpuModel* bandwidth_source(int sm, const GpuModel& gpu) {
  if (gpu.dram_gb_per_s > 0) return &gpu;
  const auto first = std::ranges::find(gpu_models(), sm, &GpuModel::sm);
  return first == gpu_models().end() ? nullptr : &*first;
}

std::optional<Processor> processor_of(int sm, const GpuModel& gpu) {
  const std::optional<SmTiming> timing = timing_of(sm);
  if (!timing) return std::nullopt;
  const GpuModel* source = bandwidth_source(sm, gpu);
  return Processor{
      .timing = *timing,
      .dram_bytes_per_cycle = source == nullptr ? 0 : source->dram_gb_per_s * 1000 / source->sms / source->clock_mhz,
      .halves_f32_accumulation = gpu.halves_f32_accumulation};
}

bool needs_dynamic_shared(const Function& function) {
  return function.info.resources.shared == reserve_within_shared(function.info) &&
         std::ranges::any_of(function.instructions, [](const Instruction& instruction) {
           return instruction.facts != nullptr && instruction.is_effective() &&
                  (instruction.facts->space == Space::shared || instruction.facts->action == Action::copy_async ||
                   instruction.facts->action == Action::copy_bulk);
         });
}

}  // namespace sassert

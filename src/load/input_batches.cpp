// Input::load: unpacks, decodes and hands out functions, a batch of cubins at a time.
#include "binary/line_table.hpp"
#include "binary/names.hpp"
#include "load/cubin_function.hpp"
#include "load/input.hpp"
#include "support/parallel.hpp"

namespace sassert {
namespace {

// Large, since each batch with new encodings starts nvdisasm anew. Its text takes about twice as much again.
constexpr uint64_t batch_bytes = uint64_t{96} << 20;

class OpenCubin {
 public:
  void open(const Module& module, const Input::Detail& detail) {
    is_needed_ = detail.is_needed;
    cubin_ = std::make_unique<const Cubin>(module);
    if (detail.source_lines) lines_ = at_place(module.origin, [&] { return read_line_tables(cubin_->image()); });
    if (!detail.callees) return;
    for (size_t index = 0; index < cubin_->functions().size(); ++index) by_symbol_[source(index).link_name] = index;
  }

  // Adds a function, and the callees it reaches, to the code that the batch will decode.
  void request(size_t first, std::vector<Code>& batch) {
    for (std::vector<size_t> pending = {first}; !pending.empty();) {
      const size_t index = pending.back();
      pending.pop_back();
      if (!batch_position_.try_emplace(index, batch.size()).second) continue;
      batch.push_back({.architecture = source(index).info.architecture, .bytes = source(index).code});
      for (const auto& [offset, symbol] : source(index).relocations) {
        if (const auto callee = by_symbol_.find(symbol); callee != by_symbol_.end()) pending.push_back(callee->second);
      }
    }
  }

  Function build(size_t index, const std::vector<std::string>& decoded) const {
    Function function = assemble(source(index), decoded[batch_position_.at(index)], is_needed_);
    if (const auto table = lines_.find(source(index).section); table != lines_.end()) function.lines = table->second;
    return function;
  }

  std::optional<Function> build_callee(const std::string& symbol, const std::vector<std::string>& decoded) const {
    const auto found = by_symbol_.find(symbol);
    if (found == by_symbol_.end()) return std::nullopt;
    Function callee = build(found->second, decoded);
    callee.info.name = function_name(callee.info.name.symbol);
    return callee;
  }

 private:
  const CubinFunction& source(size_t index) const { return cubin_->functions()[index]; }

  std::unique_ptr<const Cubin> cubin_;
  InstructionFilter is_needed_;
  std::map<size_t, std::vector<SourceLine>> lines_;
  std::map<std::string, size_t> by_symbol_;  // empty unless callees are wanted
  std::map<size_t, size_t> batch_position_;
};

}  // namespace

void Input::load(std::span<const FunctionId> ids, const Detail& detail, const Work& work, const BatchDone& batch_done) {
  for (const FunctionId id : ids) {
    const FunctionInfo& info = functions_[id];
    if (info.architecture.known() && info.architecture.sm < oldest_supported_sm) {
      throw Error(fmt::format("{} has code for {}, and sassert reads sm_70 and later; choose those with --arch",
                              info.origin, to_string(info.architecture)));
    }
  }
  for (size_t begin = 0, end = 0; begin < ids.size(); begin = end) {
    std::optional<size_t> last_module;
    for (uint64_t bytes = 0; end < ids.size(); ++end) {
      const std::optional<size_t> module = places_[ids[end]].module;
      if (!module || module == last_module) continue;
      if (bytes >= batch_bytes) break;
      bytes += sources_.modules()[*module].module.unpacked_size;
      last_module = module;
    }
    load_batch(ids.subspan(begin, end - begin), detail,
               [&](size_t position, Function function) { work(begin + position, std::move(function)); });
    if (batch_done) batch_done(end);
  }
}

void Input::load_batch(std::span<const FunctionId> ids, const Detail& detail, const Work& work) {
  std::map<size_t, OpenCubin> cubins;
  std::vector<size_t> modules;
  for (const FunctionId id : ids) {
    if (const auto module = places_[id].module; module && cubins.try_emplace(*module).second)
      modules.push_back(*module);
  }
  parallel_for(modules.size(), workspace_.jobs(),
               [&](size_t i) { cubins.at(modules[i]).open(sources_.modules()[modules[i]].module, detail); });

  std::vector<Code> code;
  for (const FunctionId id : ids) {
    if (const auto& [module, index] = places_[id]; module) cubins.at(*module).request(index, code);
  }
  const std::vector<std::string> decoded = workspace_.decoder().decode(code);

  parallel_for(ids.size(), workspace_.jobs(), [&](size_t position) {
    const Place& place = places_[ids[position]];
    if (!place.module) return work(position, listed_function(place.index, detail));
    const OpenCubin& cubin = cubins.at(*place.module);
    Function function = cubin.build(place.index, decoded);
    function.info = functions_[ids[position]];
    if (detail.callees)
      link_callees(function, [&](const std::string& symbol) { return cubin.build_callee(symbol, decoded); });
    work(position, std::move(function));
  });
}

Function Input::listed_function(size_t index, const Detail& detail) const {
  const std::vector<Function>& listed = sources_.listed_functions();
  Function function = listed[index];
  if (!detail.callees) return function;
  link_callees(function, [&](const std::string& symbol) -> std::optional<Function> {
    const auto found = std::ranges::find_if(listed, [&](const Function& other) {
      return other.info.name.symbol == symbol && other.info.architecture == function.info.architecture &&
             other.info.origin == function.info.origin;
    });
    return found == listed.end() ? std::nullopt : std::optional(*found);
  });
  return function;
}

}  // namespace sassert

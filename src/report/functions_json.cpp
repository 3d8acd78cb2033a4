#include "report/functions.hpp"
#include "report/json.hpp"

namespace sassert {
namespace {

Json facts_of(const FunctionInfo& function) {
  const Resources& resources = function.resources;
  Json json = identity_of(function);
  json["kind"] = function.kind == FunctionInfo::Kind::kernel ? "kernel" : "function";
  json["registers"] = or_null(resources.registers);
  json["stack"] = or_null(resources.stack);
  json["shared"] = or_null(resources.shared);
  json["spills"] = or_null(resources.spills);
  json["max_threads"] = resources.max_threads == 0U ? Json() : or_null(resources.max_threads);
  json["ptxas"] = function.ptxas ? Json(to_string(*function.ptxas)) : Json();
  return json;
}

}  // namespace

std::string function_as_json(const FunctionInfo& function) { return dump(facts_of(function)); }

std::string listing_as_json(const Analysis& analysis) {
  const Function& function = analysis.function();
  const Graph& graph = analysis.graph();
  const auto offset_of = [&](BlockId block) { return analysis.instruction(graph.block(block).begin).offset; };
  const auto offsets_of = [&](const std::vector<BlockId>& blocks) {
    Json offsets = Json::array();
    for (const BlockId block : blocks) offsets.push_back(offset_of(block));
    return offsets;
  };

  Json instructions = Json::array();
  for (const Instruction& instruction : function.instructions) {
    Json& entry = instructions.emplace_back();
    entry["offset"] = instruction.offset;
    entry["text"] = instruction.text;
    if (const SourceLine* line = function.source_line(instruction.offset))
      entry["source"] = fmt::format("{}:{}", line->file, line->line);
  }
  Json blocks = Json::array();
  for (BlockId id = 0; id < graph.blocks().size(); ++id) {
    blocks.push_back({{"offset", offset_of(id)}, {"successors", offsets_of(graph.block(id).successors)}});
    if (const RoutineId callee = graph.block(id).callee; callee != no_id)
      blocks.back()["calls"] = offset_of(graph.routines()[callee].entry);
  }
  Json loops = Json::array();
  for (LoopId id = 0; id < analysis.loops().all().size(); ++id) {
    loops.push_back({{"offset", offset_of(analysis.loops().all()[id].header)},
                     {"blocks", offsets_of(analysis.loops().blocks_of(id))}});
  }

  Json json = facts_of(function.info);
  json["instructions"] = std::move(instructions);
  json["blocks"] = std::move(blocks);
  json["loops"] = std::move(loops);
  return dump(json);
}

std::vector<std::string> matches_as_json(const FunctionMatches& found) {
  std::vector<std::string> objects;
  for (const std::vector<Site>& match : found.matches) {
    Json json = identity_of(*found.function);
    for (const Site& site : match) json["instructions"].push_back(json_of(site));
    objects.push_back(dump(json));
  }
  return objects;
}

}  // namespace sassert

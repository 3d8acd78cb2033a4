#include "load/input.hpp"

#include <set>

#include "binary/cubin.hpp"
#include "binary/names.hpp"
#include "support/parallel.hpp"

namespace sassert {
namespace {

bool is_wanted(const std::vector<Architecture>& wanted, Architecture architecture) {
  return wanted.empty() ||
         std::ranges::any_of(wanted, [&](Architecture filter) { return filter.covers(architecture); });
}

// Why a file or a selection has no machine code, given the other kinds of code that it has.
std::string describe_lack(const std::string& name, const std::vector<const Module*>& modules) {
  std::vector<Architecture> ptx;
  std::vector<Architecture> lto;
  for (const Module* module : modules) {
    if (module->kind == Module::Kind::ptx) ptx.push_back(module->architecture);
    if (module->kind == Module::Kind::lto) lto.push_back(module->architecture);
  }
  if (!lto.empty()) {
    return fmt::format("{} holds only LTO code ({}), which becomes machine code at link time; pass the linked program",
                       name, in_words(lto));
  }
  if (!ptx.empty()) {
    return fmt::format("{} holds only PTX (compute_{}) and no machine code; compile it with -arch={}", name,
                       ptx.front().number(), to_string(ptx.front()));
  }
  return fmt::format("{} holds no kernels; a template has code only where it is instantiated", name);
}

}  // namespace

Input::Input(const InputRequest& request, Workspace& workspace) : workspace_(workspace), sources_(request, workspace) {
  catalogue(request.architectures);
  require_machine_code(request);
}

void Input::catalogue(const std::vector<Architecture>& wanted) {
  const std::vector<Sources::Located>& modules = sources_.modules();
  std::vector<std::vector<FunctionInfo>> by_module(modules.size());
  parallel_for(modules.size(), workspace_.jobs(), [&](size_t i) {
    const Module& module = modules[i].module;
    if (module.kind != Module::Kind::cubin || !is_wanted(wanted, module.architecture)) return;
    const Cubin cubin(module);
    for (const CubinFunction& function : cubin.functions()) {
      by_module[i].push_back(function.info);
      by_module[i].back().name = function_name(function.info.name.symbol);
    }
  });

  std::vector<std::pair<FunctionInfo, Place>> entries;
  for (size_t module = 0; module < modules.size(); ++module) {
    for (size_t i = 0; i < by_module[module].size(); ++i) {
      entries.emplace_back(std::move(by_module[module][i]), Place{.module = module, .index = i});
    }
  }
  for (size_t i = 0; i < sources_.listed_functions().size(); ++i) {
    const FunctionInfo& info = sources_.listed_functions()[i].info;
    if (is_wanted(wanted, info.architecture)) entries.emplace_back(info, Place{.index = i});
  }
  std::ranges::stable_sort(entries, {}, [](const auto& entry) { return entry.first.architecture; });
  for (auto& [info, place] : entries) {
    functions_.push_back(std::move(info));
    places_.push_back(place);
  }
}

void Input::require_machine_code(const InputRequest& request) const {
  // A file that cannot be judged must not hide behind one that can.
  std::map<std::string, std::vector<const Module*>> by_origin;
  std::vector<const Module*> all;
  for (const auto& [module, file] : sources_.modules()) {
    by_origin[module.origin].push_back(&module);
    all.push_back(&module);
  }
  for (const auto& [origin, modules] : by_origin) {
    const bool has_cubin =
        std::ranges::any_of(modules, [](const Module* module) { return module->kind == Module::Kind::cubin; });
    if (!has_cubin && contains(request.paths, origin)) throw Error(describe_lack(origin, modules));
  }

  const std::string name = in_words(request.paths, 3);
  for (const Architecture wanted : request.architectures) {
    if (std::ranges::any_of(functions_, [&](const FunctionInfo& info) { return wanted.covers(info.architecture); }))
      continue;
    const std::vector<Architecture> present = all_architectures();
    if (present.empty()) break;
    throw Error(
        fmt::format("no machine code for {0} in {1}, only for {2}; choose from those, or compile with -arch={0}",
                    to_string(wanted), name, in_words(present)));
  }
  if (functions_.empty()) throw Error(describe_lack(name, all));
}

std::vector<Architecture> Input::all_architectures() const {
  std::set<Architecture> found;
  for (const FunctionInfo& info : functions_) found.insert(info.architecture);
  for (const Function& function : sources_.listed_functions()) found.insert(function.info.architecture);
  for (const auto& [module, file] : sources_.modules()) {
    // The device linker adds an empty cubin for its own default architecture.
    if (module.kind == Module::Kind::cubin && !found.contains(module.architecture) &&
        !Cubin(module).functions().empty()) {
      found.insert(module.architecture);
    }
  }
  return {found.begin(), found.end()};
}

std::vector<FunctionInfo> Input::kernels_without_code() const {
  std::map<const void*, std::map<Module::Kind, const Module*>> by_fatbin;
  for (const auto& [module, file] : sources_.modules()) {
    if (module.fatbin != nullptr) by_fatbin[module.fatbin].try_emplace(module.kind, &module);
  }
  std::vector<FunctionInfo> kernels;
  for (const auto& [fatbin, modules] : by_fatbin) {
    if (modules.contains(Module::Kind::cubin)) continue;
    const Module& first = *modules.begin()->second;
    if (first.kind == Module::Kind::lto) kernels.push_back({.origin = first.origin});
    if (first.kind != Module::Kind::ptx) continue;
    for (const std::string& symbol : at_place(first.origin, [&] { return PtxModule(unpack(first)).kernels(); })) {
      kernels.push_back({.name = function_name(symbol), .origin = first.origin});
    }
  }
  if (kernels.empty()) return kernels;
  // A build folder has both the objects and the program that was linked from them.
  std::set<std::string_view> compiled;
  for (const FunctionInfo& function : functions_) compiled.insert(function.name.symbol);
  std::erase_if(kernels, [&](const FunctionInfo& kernel) { return compiled.contains(kernel.name.symbol); });
  std::ranges::stable_sort(kernels, {}, &FunctionInfo::origin);
  return kernels;
}

std::optional<Function> Input::ptx(FunctionId id) const {
  const std::optional<size_t> place = places_[id].module;
  if (!place) return std::nullopt;
  const Sources::Located& cubin = sources_.modules()[*place];
  const Architecture architecture = functions_[id].architecture;
  std::vector<const Module*> candidates;
  for (const auto& [module, file] : sources_.modules()) {
    const bool related = file == cubin.file && (module.fatbin == nullptr || module.fatbin == cubin.module.fatbin);
    const bool runs_there = module.architecture.variant == Architecture::Variant::plain ||
                            module.architecture == architecture ||
                            (module.architecture.variant == Architecture::Variant::family &&
                             module.architecture.sm / 10 == architecture.sm / 10);
    if (module.kind == Module::Kind::ptx && related && runs_there && module.architecture.sm <= architecture.sm)
      candidates.push_back(&module);
  }
  std::ranges::stable_sort(candidates, std::greater(), [&](const Module* module) {
    return std::pair(module->architecture.sm, module->architecture == architecture);
  });

  for (const Module* module : candidates) {
    std::shared_ptr<const PtxModule> text;
    {
      const std::scoped_lock lock(ptx_mutex_);
      const auto recent = std::ranges::find(recent_ptx_, module, &decltype(recent_ptx_)::value_type::first);
      if (recent != recent_ptx_.end()) {
        text = recent->second;
      } else {
        text = at_place(module->origin, [&] { return std::make_shared<const PtxModule>(unpack(*module)); });
        recent_ptx_.emplace_back(module, text);
        if (recent_ptx_.size() > workspace_.jobs()) recent_ptx_.pop_front();
      }
    }
    if (auto function = at_place(module->origin, [&] { return text->function(functions_[id].name.symbol); }))
      return function;
  }
  return std::nullopt;
}

}  // namespace sassert

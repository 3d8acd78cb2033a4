#include "load/input.hpp"

#include <set>

#include "binary/cubin.hpp"
#include "binary/names.hpp"
#include "load/catalogue.hpp"
#include "support/parallel.hpp"

namespace sassert {
namespace {

// All of cuBLAS, cuDNN, NCCL and the rest, for every architecture, come to 10 GiB.
constexpr uint64_t most_unpacked_bytes = uint64_t{32} << 30;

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
  catalogue(request);
  require_machine_code(request);
}

void Input::catalogue(const InputRequest& request) {
  const std::vector<Architecture>& wanted = request.architectures;
  const std::vector<Sources::Located>& modules = sources_.modules();
  uint64_t unpacked_bytes = 0;
  for (const auto& [module, file] : modules) {
    if (!is_wanted(wanted, module.architecture)) continue;
    at_place(module.origin, [&] { require_within_limit(module); });
    unpacked_bytes += module.unpacked_size;
    if (unpacked_bytes > most_unpacked_bytes) {
      throw Error(fmt::format(
          "{}: the device code unpacks to over the limit of {} GiB; pass fewer files, or choose with --arch",
          module.origin, most_unpacked_bytes >> 30));
    }
  }
  std::vector<std::vector<Catalogued>> by_module(modules.size());
  std::vector<std::vector<Fingerprint>> fingerprints(modules.size());
  parallel_for(modules.size(), workspace_.jobs(), [&](size_t i) {
    const Module& module = modules[i].module;
    if (module.kind != Module::Kind::cubin || !is_wanted(wanted, module.architecture)) return;
    if (!request.fingerprints) return void(by_module[i] = catalogue_of(module, workspace_.cache()));
    const Cubin cubin(module);
    fingerprints[i] = at_place(module.origin, [&] { return fingerprints_of(cubin); });
    by_module[i] = catalogue_of(cubin);
  });
  workspace_.cache().trim();

  for (size_t module = 0; module < modules.size(); ++module) {
    for (size_t i = 0; i < by_module[module].size(); ++i) {
      const auto& [info, digest] = by_module[module][i];
      places_.push_back({.module = module, .index = i});
      if (digest.empty()) continue;
      // Which of several different definitions the linker would take is not known.
      const Export definition{.place = places_.back(), .digest = digest};
      Export& known = exports_.try_emplace({info.architecture.sm, info.name.symbol}, definition).first->second;
      if (known.digest != digest) known = {};
    }
  }
  const std::vector<Function>& listed = sources_.listed_functions();
  for (size_t i = 0; i < listed.size(); ++i) {
    if (is_wanted(wanted, listed[i].info.architecture)) places_.push_back({.index = i});
  }
  std::ranges::stable_sort(places_, {}, [&](const Place& place) {
    return (place.module ? by_module[*place.module][place.index].info : listed[place.index].info).architecture;
  });
  functions_.reserve(places_.size());
  for (const auto& [module, index] : places_) {
    module ? functions_.push_back(std::move(by_module[*module][index].info)) : functions_.push_back(listed[index].info);
    if (!request.fingerprints) continue;
    fingerprints_.push_back(module ? std::move(fingerprints[*module][index])
                                   : Fingerprint{.instructions = listed[index].instructions.size()});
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

  std::vector<Architecture> others = request.no_others_than.empty() ? request.no_others_than : all_architectures();
  std::erase_if(others, [&](Architecture present) { return is_wanted(request.no_others_than, present); });
  if (others.empty()) return;
  throw Error(fmt::format("{} also has machine code for {}, which would go untested; in CMake, give ARCHITECTURES",
                          name, in_words(others)));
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

bool Input::has_rival_exports(Architecture architecture, const std::string& symbol) const {
  return exports_.contains({architecture.sm, symbol}) && !find_export(architecture, symbol).module;
}

Input::Place Input::find_export(Architecture architecture, const std::string& symbol) const {
  const auto found = exports_.find({architecture.sm, symbol});
  return found == exports_.end() ? Place{} : found->second.place;
}

}  // namespace sassert

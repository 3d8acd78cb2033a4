#include "load/diagnosis.hpp"

#include <dlfcn.h>
#include <fmt/core.h>
#include <unistd.h>

#include <array>

#include "support/text.hpp"

namespace sassert {
namespace {

// The driver is loaded at run time, so that sassert starts where there is none. Each call returns 0 for success.
std::vector<std::string> find_gpus() {
  void* driver = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
  const auto call = [&]<class... Arguments>(const char* name, Arguments... arguments) {
    const auto function = reinterpret_cast<int (*)(Arguments...)>(dlsym(driver, name));
    return function != nullptr && function(arguments...) == 0;
  };
  constexpr int capability_major = 75;  // CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR in cuda.h
  constexpr int capability_minor = 76;
  std::vector<std::string> gpus;
  int count = 0;
  if (driver == nullptr || !call("cuInit", 0U) || !call("cuDeviceGetCount", &count)) return gpus;
  for (int ordinal = 0; ordinal < count; ++ordinal) {
    std::array<char, 256> name{};
    int device = 0;
    int major = 0;
    int minor = 0;
    if (call("cuDeviceGet", &device, ordinal) &&
        call("cuDeviceGetName", name.data(), static_cast<int>(name.size()), device) &&
        call("cuDeviceGetAttribute", &major, capability_major, device) &&
        call("cuDeviceGetAttribute", &minor, capability_minor, device)) {
      gpus.push_back(fmt::format("{} (sm_{}{})", name.data(), major, minor));
    }
  }
  return gpus;
}

Diagnosis::Program examine(Toolbox& tools, ToolName name, std::string purpose) {
  Diagnosis::Program program{
      .name = std::string(Toolbox::program(name)), .purpose = std::move(purpose), .copies = tools.all(name)};
  const Architecture oldest{.sm = oldest_supported_sm};
  if (program.copies.empty()) {
    program.advice = Toolbox::advice(name);
  } else if (std::ranges::none_of(program.copies,
                                  [&](const CudaTool& copy) { return contains(copy.architectures, oldest); })) {
    program.advice = "sm_70 needs a release before CUDA 13; " + Toolbox::advice(name, oldest);
  }
  return program;
}

bool can_write_under(std::filesystem::path folder) {
  std::error_code ignored;
  folder = std::filesystem::absolute(folder, ignored);
  while (!std::filesystem::exists(folder, ignored) && folder.has_relative_path()) folder = folder.parent_path();
  return std::filesystem::is_directory(folder, ignored) && access(folder.c_str(), W_OK) == 0;
}

}  // namespace

Diagnosis diagnose(Toolbox& tools) {
  Diagnosis diagnosis{.programs = {examine(tools, ToolName::nvdisasm, "decodes machine code, for check, show and grep"),
                                   examine(tools, ToolName::nvcc, "compiles .cu and .ptx inputs")},
                      .gpus = find_gpus(),
                      .cache_folder = Cache::default_folder(),
                      .cache_limit = Cache::default_most_bytes()};
  diagnosis.can_decode = !diagnosis.programs.front().copies.empty();
  diagnosis.cache_is_writable = diagnosis.cache_folder && can_write_under(*diagnosis.cache_folder);
  return diagnosis;
}

}  // namespace sassert

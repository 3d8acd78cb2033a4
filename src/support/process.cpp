#include "support/process.hpp"

#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "support/error.hpp"
#include "support/files.hpp"

namespace sassert {

ProcessResult run_process(const std::vector<std::string>& arguments, std::string_view input) {
  const auto failure = [&] { return Error(fmt::format("cannot run {}: {}", arguments.front(), last_system_error())); };

  // Files in memory cannot fill up as a pipe does, and a kill leaves nothing behind.
  const Descriptor in(memfd_create("input", MFD_CLOEXEC));
  const Descriptor out(memfd_create("output", MFD_CLOEXEC));
  const Descriptor err(memfd_create("errors", MFD_CLOEXEC));
  if (in.number() < 0 || out.number() < 0 || err.number() < 0 || !in.write_all(input)) throw failure();
  lseek(in.number(), 0, SEEK_SET);

  std::vector<char*> argv;
  argv.reserve(arguments.size() + 1);
  for (const std::string& argument : arguments) argv.push_back(const_cast<char*>(argument.c_str()));
  argv.push_back(nullptr);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, in.number(), STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&actions, out.number(), STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, err.number(), STDERR_FILENO);
  pid_t child = 0;
  const int spawn_error = posix_spawn(&child, argv.front(), &actions, nullptr, argv.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  errno = spawn_error;
  int status = 0;
  if (spawn_error != 0 || TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) < 0) throw failure();

  auto output = out.read_all();
  auto errors = err.read_all();
  if (!output || !errors) throw failure();
  if (WIFSIGNALED(status)) *errors += fmt::format("ended by signal {}\n", WTERMSIG(status));
  return {.succeeded = status == 0, .output = std::move(*output), .errors = std::move(*errors)};
}

}  // namespace sassert

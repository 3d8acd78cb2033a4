#pragma once

#include "cli/arguments.hpp"

namespace sassert {

ExitStatus run_command(const Arguments& arguments);

}  // namespace sassert

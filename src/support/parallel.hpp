#pragma once

#include <cstddef>
#include <functional>

namespace sassert {

// The cores that this process may run on.
unsigned available_cores();

// Calls `work(0)` to `work(count - 1)` on up to `jobs` threads. Rethrows the exception of the lowest index that threw,
// so the error that a user sees does not depend on timing.
void parallel_for(size_t count, unsigned jobs, const std::function<void(size_t)>& work);

}  // namespace sassert

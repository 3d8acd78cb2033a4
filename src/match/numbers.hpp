#pragma once

#include "isa/operation.hpp"
#include "sass/operand.hpp"

namespace sassert {

// Whether a number that a user wrote is the immediate of an operation on `type`. 16 is 0x10, -0x1 is 0xffffffff,
// and 0.3 is the float nearest to it.
bool number_fits(const Operand& written, const Operand& actual, Type type);

// The integer that an immediate of two halves puts in a register.
Operand packed_halves(const Operand& high, const Operand& low);

}  // namespace sassert

#pragma once

#include <optional>

#include "decode/layout.hpp"
#include "isa/opcode.hpp"

namespace sassert {

// The text of all encodings of a shape.
struct Shape {
  // Where a field's number goes in the text.
  struct Hole {
    int64_t bias = 0;  // what the shape's own bits add, such as a sign
    uint16_t position = 0;
    Numerals numerals = Numerals::decimal;
    Field::Place field;
  };

  // Empty if it has fields that did not show. They might with another value, so they are pinned, and the encodings are
  // of narrower shapes. Where probes refuted the shape that is all its fields, which leaves single encodings.
  std::string text;
  FieldSet pinned = 0;
  std::vector<Hole> holes;
  const Opcode* facts = nullptr;  // null if the tables lack the opcode

  std::string text_of(Encoding encoding) const;
};

// Null if the tables lack it.
const Opcode* opcode_in(std::string_view text);

// The text of one encoding, as a shape with no holes.
Shape fixed_shape(std::string text);

// A real instruction, and then made-up ones of the same shape.
std::vector<Question> probes_of(Encoding example, std::span<const Field> fields, FieldSet pinned);

// Takes the shape from the answer to one probe, and gives none unless it reproduces all the others. The fields that
// did not show are added to `pinned`.
std::optional<Shape> shape_from(const Layout& layout, FieldSet& pinned, std::span<const Question> probes,
                                std::span<const std::string> answers);

}  // namespace sassert

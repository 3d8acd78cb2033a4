#pragma once

#include <string_view>

#include "decode/disassembler.hpp"

namespace sassert {

// Most of a library's distinct encodings differ from others only in the two bytes that usually hold the result and the
// first source. The disassembler is asked about a few witnesses of each such family. If their texts differ in nothing
// but register numbers that follow those bytes, the others' texts follow too; if not, it is asked about them all.
class RegisterFamilies {
 public:
  explicit RegisterFamilies(std::span<const Encoding> encodings);

  // The encodings to ask about now: first the witnesses, then what they did not settle, and then none.
  std::vector<Encoding> questions() const;
  // The disassembler's lines for them.
  void answer(const std::string& lines);

  // Once there are no questions: a line for each encoding.
  std::string lines() const;

 private:
  // Members are positions in `encodings_`, with the witnesses first.
  struct Family {
    std::span<uint32_t> members;
    size_t witnesses = 0;
  };

  void add_family(std::span<uint32_t> members);
  bool derive(const Family& family);

  std::span<const Encoding> encodings_;
  std::vector<uint32_t> sorted_;
  std::vector<Family> families_;
  std::vector<uint32_t> asked_;
  std::string text_;
  std::vector<std::pair<size_t, size_t>> line_of_;  // start and length in `text_`
};

}  // namespace sassert

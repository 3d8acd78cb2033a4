#include "decode/decoder.hpp"

#include <mutex>
#include <set>

#include "helpers.hpp"
#include "support/files.hpp"

namespace sassert {
namespace {

// A made-up instruction set. Byte 0 is the opcode, bytes 2 and 3 are fields, and bytes 4 and 5 are an immediate.
std::string made_up_text(Encoding encoding) {
  const uint64_t a = encoding.low >> 16 & 0xff;
  const uint64_t b = encoding.low >> 24 & 0xff;
  const uint64_t immediate = encoding.low >> 32;
  const auto reg = [](uint64_t number) { return number == 255 ? "RZ" : fmt::format("R{}", number); };
  switch (encoding.low & 0xff) {
    case 0: return fmt::format("{} {}, {}, {}", b == 255 ? "MOV" : "ADD", reg(a), reg(b), immediate);
    case 1: return fmt::format("SWAPPED {}, R7, {}, {}", reg(b), reg(a), immediate);
    case 2: return fmt::format("NUMBER R3, {}, {}", a + (b << 8), immediate);
    case 3: return fmt::format("UNIFORM UR{}, R{}, {}", a, b / 2, immediate);
    default: return fmt::format("BRA {0}-16{0}", distance_mark);
  }
}

struct MadeUpDisassembler : Disassembler {
  std::string identity(Architecture) override { return version; }
  std::string disassemble(Architecture, std::span<const Encoding> encodings) override {
    const std::scoped_lock lock(mutex);
    ++calls;
    std::string lines;
    for (const Encoding encoding : encodings) {
      asked.push_back(encoding.low);
      lines += made_up_text(encoding) + "\n";
    }
    return lines;
  }

  std::string version = "1";
  std::mutex mutex;
  int calls = 0;
  std::vector<uint64_t> asked;
};

std::string decode_one(Disassembler& disassembler, Cache& cache, const std::vector<Encoding>& code) {
  const Bytes bytes({reinterpret_cast<const char*>(code.data()), code.size() * sizeof(Encoding)});
  return Decoder(disassembler, cache, 2).decode(std::vector<Code>{{.architecture = {.sm = 90}, .bytes = bytes}}).at(0);
}

TEST(Decoder, AsksOnceWhateverTheSchedulingAndPlacesEachBranch) {
  MadeUpDisassembler disassembler;
  Cache none;
  const uint64_t stall = uint64_t{5} << 41;
  EXPECT_EQ(
      decode_one(disassembler, none, {{.low = 0x02010000}, {.low = 4}, {.low = 0x02010000, .high = stall}, {.low = 4}}),
      "ADD R1, R2, 0\nBRA 0x0\nADD R1, R2, 0\nBRA 0x20\n");
  EXPECT_THAT(disassembler.asked, ElementsAre(0x02010000, 4));
  EXPECT_EQ(disassembler.calls, 1);
}

TEST(Decoder, TheCacheIsKeyedByContentAndVersion) {
  const TemporaryFolder folder;
  Cache cache(folder.path(), 1 << 20);
  MadeUpDisassembler disassembler;
  const auto calls_after = [&](uint64_t low) {
    EXPECT_EQ(decode_one(disassembler, cache, {{.low = low}}), made_up_text({.low = low}) + "\n");
    return disassembler.calls;
  };
  EXPECT_EQ(calls_after(0), 1);
  EXPECT_EQ(calls_after(0), 1);
  EXPECT_EQ(calls_after(1), 2);
  disassembler.version = "2";
  EXPECT_EQ(calls_after(0), 3);
}

TEST(Decoder, FamiliesGiveTheDisassemblersOwnText) {
  std::vector<Encoding> code;
  std::string expected;
  for (uint64_t i = 0; i < 64'000; ++i) {
    // 16 by 16 registers, RZ among them, for each of 4 opcodes and 63 immediates.
    code.push_back({.low = (i >> 8 & 3) | (i & 15) * 17 << 16 | (i >> 4 & 15) * 17 << 24 | i >> 10 << 32});
    expected += made_up_text(code.back()) + "\n";
  }
  MadeUpDisassembler disassembler;
  Cache none;
  EXPECT_TRUE(decode_one(disassembler, none, code) == expected);
  EXPECT_EQ(std::set(disassembler.asked.begin(), disassembler.asked.end()).size(), disassembler.asked.size());
  // Half are of the two opcodes whose fields are not plain registers.
  EXPECT_LT(disassembler.asked.size(), 34'000U);
}

}  // namespace
}  // namespace sassert

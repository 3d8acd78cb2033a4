#include "decode/decoder.hpp"

#include <charconv>
#include <cmath>

#include "decode/register_families.hpp"
#include "sass/function.hpp"
#include "sass/parser.hpp"
#include "support/parallel.hpp"

namespace sassert {
namespace {

// nvdisasm starts in the time that it takes for about 17,000 instructions, and needs about 350 bytes for each.
constexpr size_t least_per_process = 32'000;
constexpr size_t most_per_process = 400'000;
// A table of this many encodings takes about 300 MB.
constexpr size_t most_remembered = 4'000'000;

Encoding encoding_at(Bytes code, uint64_t offset) {
  return {.low = code.u64(offset, "instruction"), .high = code.u64(offset + 8, "instruction")};
}

Register hidden_descriptor(const Instruction& instruction, Encoding encoding) {
  const auto bit = [&](int number) { return (encoding.high >> (number - 64) & 1) != 0; };
  if (!bit(91) || instruction.facts == nullptr || instruction.operands.empty()) return {};
  if (!lists("LDG STG LD ST LDGSTS ATOM ATOMG RED", ' ', instruction.opcode)) return {};
  const Action action = instruction.facts->action;
  // Bit 91 says that there is a uniform register. It is the descriptor if bit 76 says so or, in an atomic, if no
  // address has it.
  const auto prints = [&](Register Operand::*part) {
    return std::ranges::any_of(instruction.operands, [&](const Operand& operand) { return bool(operand.*part); });
  };
  if (prints(&Operand::descriptor) || (action == Action::atomic ? prints(&Operand::uniform) : !bit(76))) return {};
  constexpr uint32_t zero_register = 63;
  const auto index = static_cast<uint32_t>(action == Action::load ? encoding.low >> 32 : encoding.high) & zero_register;
  if (index == zero_register) return {};
  return {.index = index, .file = Register::File::uniform, .count = 2};
}

std::string placed_lines(const EncodingTable& table, std::span<const uint32_t> numbers) {
  std::string lines;
  int64_t offset = 0;
  for (const uint32_t number : numbers) {
    std::string_view line = table.line(number);
    if (line.find(distance_mark) != std::string_view::npos) {
      lines += take_until(line, distance_mark);
      const std::string_view digits = take_until(line, distance_mark);
      int64_t distance = 0;
      std::from_chars(digits.data(), digits.data() + digits.size(), distance);
      lines += fmt::format("{:#x}", offset + distance);
    }
    lines += line;
    offset += instruction_bytes;
  }
  return lines;
}

size_t divide_rounding_up(size_t a, size_t b) { return (a + b - 1) / b; }

struct Questions {
  Architecture architecture;
  std::vector<Encoding> encodings;
};

// The lines for each architecture's questions, from calls that are few, large and side by side.
std::vector<std::string> ask(Disassembler& disassembler, const std::vector<Questions>& questions, unsigned jobs) {
  struct Call {
    size_t asker;
    std::span<const Encoding> encodings;
    std::string lines;
  };
  std::vector<Call> calls;
  for (size_t asker = 0; asker < questions.size(); ++asker) {
    std::span<const Encoding> pending = questions[asker].encodings;
    const size_t rounds = divide_rounding_up(pending.size(), most_per_process * jobs);
    for (size_t left = std::min(rounds * jobs, std::max<size_t>(1, pending.size() / least_per_process)); left > 0;
         --left) {
      calls.push_back({.asker = asker, .encodings = pending.first(divide_rounding_up(pending.size(), left))});
      pending = pending.subspan(calls.back().encodings.size());
    }
  }
  parallel_for(calls.size(), jobs, [&](size_t i) {
    calls[i].lines = disassembler.disassemble(questions[calls[i].asker].architecture, calls[i].encodings);
  });
  std::vector<std::string> answers(questions.size());
  for (const Call& call : calls) answers[call.asker] += call.lines;
  return answers;
}

}  // namespace

std::vector<std::string> Decoder::decode(std::span<const Code> functions) {
  std::map<Architecture, std::string> identities;
  for (const Code& code : functions) {
    if (!identities.contains(code.architecture))
      identities[code.architecture] = disassembler_.identity(code.architecture);
  }
  std::vector<std::string> keys(functions.size());
  std::vector<std::string> texts(functions.size());
  parallel_for(functions.size(), jobs_, [&](size_t i) {
    keys[i] = cache_key({"decoded lines", identities.at(functions[i].architecture), functions[i].bytes.view()});
    texts[i] = cache_.get(keys[i]).value_or("");
  });

  struct Miss {
    size_t function;
    const EncodingTable* table;
    std::vector<uint32_t> numbers;
  };
  std::vector<Miss> misses;
  std::erase_if(dictionaries_, [&](const auto& entry) {
    return entry.second.table.size() > most_remembered ||
           std::ranges::none_of(identities, [&](const auto& needed) { return needed.second == entry.first; });
  });
  for (size_t i = 0; i < functions.size(); ++i) {
    const auto& [architecture, bytes] = functions[i];
    if (!texts[i].empty()) continue;
    Dictionary& dictionary = dictionaries_[identities.at(architecture)];
    dictionary.architecture = architecture;
    Miss& miss = misses.emplace_back(Miss{.function = i, .table = &dictionary.table});
    miss.numbers.reserve(bytes.size() / instruction_bytes);
    for (uint64_t offset = 0; offset < bytes.size(); offset += instruction_bytes) {
      miss.numbers.push_back(dictionary.table.add(encoding_at(bytes, offset)));
    }
  }

  disassemble_new_encodings();
  parallel_for(misses.size(), jobs_, [&](size_t i) {
    const auto& [function, table, numbers] = misses[i];
    texts[function] = placed_lines(*table, numbers);
    cache_.put(keys[function], texts[function]);
  });
  cache_.trim();
  return texts;
}

void Decoder::disassemble_new_encodings() {
  std::vector<RegisterFamilies> families;
  size_t total = 0;
  for (const auto& [identity, dictionary] : dictionaries_) {
    families.emplace_back(dictionary.table.without_text());
    total += dictionary.table.without_text().size();
  }
  if (total == 0) return;
  if (progress_) progress_(fmt::format("decoding {} for the first time", counted(total, "distinct instruction")));
  for (int round = 0; round < 2; ++round) {
    std::vector<Questions> questions;
    questions.reserve(families.size());
    for (const auto& [identity, dictionary] : dictionaries_) {
      questions.push_back(
          {.architecture = dictionary.architecture, .encodings = families[questions.size()].questions()});
    }
    const std::vector<std::string> answers = ask(disassembler_, questions, jobs_);
    for (size_t i = 0; i < answers.size(); ++i) families[i].answer(answers[i]);
  }
  auto answered = families.begin();
  for (auto& [identity, dictionary] : dictionaries_) dictionary.table.add_lines((answered++)->lines());
  if (progress_) progress_("");
}

std::vector<Instruction> parse_decoded(std::string_view lines, Bytes code, const InstructionFilter& is_needed) {
  std::vector<Instruction> instructions;
  instructions.reserve(code.size() / instruction_bytes);
  const Syntax syntax{.is_needed = is_needed};
  for (uint32_t offset = 0; offset < code.size(); offset += instruction_bytes) {
    const std::string_view line = take_until(lines, '\n');
    try {
      instructions.push_back(parse_instruction(line, syntax));
    } catch (const Error& error) {
      throw Error(fmt::format("sassert cannot read nvdisasm's '{}' ({}); please report it", line, error.what()));
    }
    Instruction& instruction = instructions.back();
    instruction.offset = offset;
    instruction.schedule = Schedule::from_high_word(encoding_at(code, offset).high);
    instruction.hidden_descriptor = hidden_descriptor(instruction, encoding_at(code, offset));
    if (std::ranges::any_of(instruction.operands, [](const Operand& operand) { return std::isnan(operand.real); }))
      instruction.nan_bits = static_cast<uint32_t>(encoding_at(code, offset).low >> 32);
    instruction.target = numeric_target(instruction);
  }
  mark_padding(instructions);
  return instructions;
}

}  // namespace sassert

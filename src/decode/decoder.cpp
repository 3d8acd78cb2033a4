#include "decode/decoder.hpp"

#include "decode/lessons.hpp"
#include "support/error.hpp"
#include "support/parallel.hpp"
#include "support/text.hpp"

namespace sassert {
namespace {

// nvdisasm starts in the time that it takes for about 15,000 instructions, and needs about 350 bytes for each.
constexpr size_t least_per_process = 32'000;
constexpr size_t most_per_process = 200'000;
// Learning starts it up to four times, which for less code pays only in later runs.
constexpr size_t least_to_learn_without_cache = 100'000;
// An opcode whose shapes cannot be learned would fill the memory with single encodings, and slow each start.
constexpr size_t most_shapes_kept = 50'000;

size_t divide_rounding_up(size_t a, size_t b) { return (a + b - 1) / b; }

struct Call {
  Architecture architecture;
  std::span<const Question> questions;
  std::string* answers;
};

// Calls that are few, large and side by side.
void add_calls(Call whole, unsigned jobs, std::vector<Call>& calls) {
  const size_t total = whole.questions.size();
  const size_t rounds = divide_rounding_up(total, most_per_process * jobs);
  for (size_t left = std::min(rounds * jobs, std::max<size_t>(1, total / least_per_process)); left > 0; --left) {
    const size_t count = divide_rounding_up(whole.questions.size(), left);
    calls.push_back({whole.architecture, whole.questions.first(count), whole.answers});
    whole.questions = whole.questions.subspan(count);
    whole.answers += count;
  }
}

std::string key_of_table(const std::string& dictionary, size_t opcode) {
  return cache_key({dictionary, std::to_string(opcode)});
}

void require_same_text(const Code& code, const Decoded& learned, const Decoded& asked) {
  for (size_t i = 0; i < learned.size(); ++i) {
    const Encoding encoding = encoding_at(code.bytes, i);
    const std::string ours = learned[i]->text_of(encoding);
    if (ours == asked[i]->text) continue;
    throw Error(fmt::format(
        "the learned decoder reads {:#034x} on {} as '{}', and nvdisasm as '{}'; please report it, and use --decoder "
        "nvdisasm",
        encoding, to_string(code.architecture), ours, asked[i]->text));
  }
}

}  // namespace

struct Decoder::Job {
  std::string_view code;
  Dictionary* dictionary = nullptr;
  Decoded shapes;  // null where it is not known yet
  size_t unknown = 0;
};

std::vector<Decoded> Decoder::decode(std::span<const Code> functions) {
  std::erase_if(dictionaries_, [](const auto& entry) {
    return std::ranges::any_of(entry.second.tables,
                               [](const auto& table) { return table.second.size() > most_shapes_kept; });
  });
  std::vector<Decoded> decoded = decode(functions, options_.decoding != Decoding::disassembler);
  if (options_.decoding == Decoding::verified) {
    const std::vector<Decoded> asked = decode(functions, false);
    parallel_for(functions.size(), options_.jobs,
                 [&](size_t i) { require_same_text(functions[i], decoded[i], asked[i]); });
  }
  return decoded;
}

std::vector<Decoded> Decoder::decode(std::span<const Code> functions, bool learns) {
  std::map<Architecture, Dictionary*> dictionaries;
  std::vector<Job> jobs;
  size_t instructions = 0;
  for (const auto& [architecture, bytes] : functions) {
    if (bytes.size() % instruction_bytes != 0)
      throw Error("truncated or damaged: a function ends within an instruction; rebuild or copy it again");
    Dictionary*& dictionary = dictionaries[architecture];
    if (dictionary == nullptr) dictionary = &dictionary_for(architecture, learns);
    jobs.push_back({.code = bytes, .dictionary = dictionary, .unknown = bytes.size() / instruction_bytes});
    instructions += jobs.back().unknown;
  }
  const bool pays =
      cache_.keeps() || instructions >= least_to_learn_without_cache || options_.decoding == Decoding::verified;
  while (true) {
    parallel_for(jobs.size(), options_.jobs, [&](size_t i) { look_up(jobs[i]); });
    if (std::ranges::all_of(jobs, [](const Job& job) { return job.unknown == 0; })) break;
    ask(jobs, learns && pays);
  }
  cache_.trim();
  std::vector<Decoded> decoded(jobs.size());
  std::ranges::transform(jobs, decoded.begin(), [](Job& job) { return std::move(job.shapes); });
  return decoded;
}

Decoder::Dictionary& Decoder::dictionary_for(Architecture architecture, bool learns) {
  const std::string identity = disassembler_.identity(architecture);
  Dictionary& dictionary = dictionaries_[{identity, learns}];
  dictionary.architecture = architecture;
  if (learns) dictionary.key = cache_key({"shapes", options_.build, identity});
  return dictionary;
}

ShapeTable& Decoder::table_for(Dictionary& dictionary, size_t opcode) {
  std::atomic<ShapeTable*>& table = dictionary.by_opcode[opcode];
  if (ShapeTable* open = table.load(std::memory_order_acquire)) return *open;
  const std::scoped_lock lock(dictionary.opening);
  if (table == nullptr) {
    const auto stored = dictionary.key.empty() ? std::nullopt : cache_.get(key_of_table(dictionary.key, opcode));
    table = &(stored ? dictionary.tables.try_emplace(opcode, *stored) : dictionary.tables.try_emplace(opcode))
                 .first->second;
  }
  return *table;
}

void Decoder::look_up(Job& job) {
  job.shapes.resize(job.code.size() / instruction_bytes);
  if (job.unknown == 0) return;
  size_t unknown = 0;
  for (size_t i = 0; i < job.shapes.size(); ++i) {
    if (job.shapes[i] != nullptr) continue;
    const Encoding encoding = encoding_at(job.code, i);
    const ShapeTable* open = job.dictionary->by_opcode[opcode_of(encoding)].load(std::memory_order_acquire);
    job.shapes[i] = (open != nullptr ? *open : table_for(*job.dictionary, opcode_of(encoding))).find(encoding).shape;
    unknown += job.shapes[i] == nullptr ? 1 : 0;
  }
  job.unknown = unknown;
}

void Decoder::ask(std::span<Job> jobs, bool learns) {
  struct Round {
    Lessons lessons;
    std::vector<std::string> answers;
  };
  std::map<Dictionary*, Round> rounds;
  for (const Job& job : jobs) {
    if (job.unknown == 0) continue;
    Lessons& lessons = rounds[job.dictionary].lessons;
    for (size_t i = 0; i < job.shapes.size(); ++i) {
      if (job.shapes[i] != nullptr) continue;
      const Encoding encoding = encoding_at(job.code, i);
      ShapeTable& table = table_for(*job.dictionary, opcode_of(encoding));
      lessons.add(table, encoding, learns);
    }
  }
  std::vector<Call> calls;
  size_t total = 0;
  for (auto& [dictionary, round] : rounds) {
    round.answers.resize(round.lessons.questions().size());
    add_calls({dictionary->architecture, round.lessons.questions(), round.answers.data()}, options_.jobs, calls);
    total += round.answers.size();
  }
  if (options_.progress) options_.progress(fmt::format("asking nvdisasm about {}", counted(total, "instruction")));
  parallel_for(calls.size(), options_.jobs, [&](size_t i) {
    std::ranges::move(disassembler_.disassemble(calls[i].architecture, calls[i].questions), calls[i].answers);
  });
  for (auto& [dictionary, round] : rounds) {
    const std::set<const ShapeTable*> changed = round.lessons.take_answers(round.answers);
    // Of two runs that write at once, one's lessons are lost, and are learned again.
    for (const auto& [opcode, table] : dictionary->tables) {
      if (learns && changed.contains(&table) && table.size() <= most_shapes_kept)
        cache_.put(key_of_table(dictionary->key, opcode), table.stored());
    }
  }
  if (options_.progress) options_.progress("");
}

}  // namespace sassert

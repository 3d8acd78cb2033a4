#include "support/cache.hpp"

#include <fstream>
#include <random>

#include "helpers.hpp"
#include "support/files.hpp"
#include "support/parallel.hpp"

namespace sassert {
namespace {

std::vector<std::filesystem::path> files_under(const std::filesystem::path& folder) {
  std::vector<std::filesystem::path> files;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(folder)) {
    if (entry.is_regular_file()) files.push_back(entry.path());
  }
  return files;
}

TEST(Cache, KeysDependOnWhereTheirPartsDivide) { EXPECT_NE(cache_key({"ab", "c"}), cache_key({"a", "bc"})); }

TEST(Cache, AnyDamagedByteIsAMiss) {
  const TemporaryFolder folder;
  Cache cache(folder.path(), 1 << 20);
  const std::string key = cache_key({"key"});
  cache.put(key, "FADD R0, R1, R2\n");
  ASSERT_EQ(cache.get(key), "FADD R0, R1, R2\n");
  const std::filesystem::path file = files_under(folder.path()).at(0);
  const std::string whole(FileContents(file).view());
  for (size_t i = 0; i < whole.size(); ++i) {
    std::string flipped = whole;
    flipped[i] ^= 1;
    for (const std::string& damaged : {flipped, whole.substr(0, i)}) {
      std::ofstream(file) << damaged;
      EXPECT_EQ(cache.get(key), std::nullopt) << i;
    }
  }
}

TEST(Cache, AFileUnderAnotherKeyIsAMiss) {
  const TemporaryFolder folder;
  Cache cache(folder.path(), 1 << 20);
  cache.put("a1", "one");
  const std::filesystem::path file = files_under(folder.path()).at(0);
  std::filesystem::copy(file, file.parent_path() / "a2");
  EXPECT_EQ(cache.get("a2"), std::nullopt);
}

TEST(Cache, StaysWithinItsLimitAndLeavesOtherFilesAlone) {
  const TemporaryFolder folder;
  std::ofstream(folder.path() / "mine.txt") << "x";
  constexpr uint64_t limit = 1 << 20;
  Cache cache(folder.path(), limit);
  std::mt19937 random(1);
  for (int i = 0; i < 400; ++i) {
    std::string noise(10'000, '\0');
    for (char& c : noise) c = static_cast<char>(random());
    cache.put(cache_key({std::to_string(i)}), noise);
  }
  cache.trim();
  uint64_t total = 0;
  for (const auto& file : files_under(folder.path())) total += std::filesystem::file_size(file);
  EXPECT_LE(total, limit);
  EXPECT_GT(total, limit / 2);
  EXPECT_TRUE(std::filesystem::exists(folder.path() / "mine.txt"));
}

TEST(Cache, AFolderThatCannotBeMadeIsHarmless) {
  Cache cache("/dev/null/cache", 1 << 20);
  cache.put("a1", "one");
  cache.trim();
  EXPECT_EQ(cache.get("a1"), std::nullopt);
}

TEST(Parallel, ReportsTheFirstFailureWhateverTheTiming) {
  const auto fail_from_three = [](size_t i) {
    if (i >= 3) throw Error(std::to_string(i));
  };
  EXPECT_EQ(error_of([&] { parallel_for(100, 8, fail_from_three); }), "3");
}

}  // namespace
}  // namespace sassert

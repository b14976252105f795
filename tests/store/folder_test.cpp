// The cache folder: shared, bounded, and harmless whatever happens to it.
#include "support/folder.hpp"

#include <fcntl.h>
#include <gmock/gmock.h>
#include <sys/inotify.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "store/envelope.hpp"
#include "store/imaged_gpu.hpp"
#include "support/bits.hpp"

namespace loomfft::test {
namespace {

namespace fs = std::filesystem;

class CacheFolder : public ::testing::Test {
 protected:
  // It has nothing in memory, as in a new process.
  [[nodiscard]] loom::Device fresh(std::uint64_t bytes = 0) const {
    return loom::with_planning(loom::Device("cpu"), {.cache_folder = folder_.path(), .cache_bytes = bytes});
  }
  static bool is_found(const loom::Device& device, std::int64_t length) {
    return loom::info_of(loom::Plan(device, batched(2, {length}))).is_restored != 0;
  }
  [[nodiscard]] std::vector<fs::path> files() const { return {fs::directory_iterator(folder_.path()), {}}; }
  [[nodiscard]] std::uintmax_t bytes_held() const {
    std::uintmax_t bytes = 0;
    for (const fs::path& file : files()) bytes += file.extension() == ".plan" ? fs::file_size(file) : 0;
    return bytes;
  }

  // Returns its id. It exits with 0 if `work` returns true.
  static pid_t in_child(const std::function<bool()>& work) {
    const pid_t child = fork();
    if (child == 0) _exit(work() ? 0 : 1);
    return child;
  }
  static int status_of(pid_t child) {
    int status = -1;
    waitpid(child, &status, 0);
    return status;
  }

  Folder folder_;
};

TEST_F(CacheFolder, AHitNeedsNoCompilerAndEachToolchainHasItsOwn) {
  const auto sources_compiled = [&](const char* compiler, std::uint64_t bytes = 0) {
    const auto gpu = std::make_shared<ImagedGpu>();
    gpu->compiler = compiler;
    const loom::Device device =
        loom::with_planning(as_device(gpu), {.cache_folder = folder_.path(), .cache_bytes = bytes});
    EXPECT_EQ(failure_of(device, batched(1, {1009}, loom::Precision::fp64)), "");
    return gpu->sources.load();
  };
  EXPECT_GT(sources_compiled("old"), 0);
  const std::uintmax_t whole = bytes_held();
  EXPECT_GT(sources_compiled("new"), 0);
  EXPECT_EQ(sources_compiled("old"), 0);
  EXPECT_EQ(sources_compiled("new"), 0);

  // A small folder keeps the kernels without their tables.
  EXPECT_GT(sources_compiled("third", whole / 2), 0);
  EXPECT_EQ(sources_compiled("third", whole / 2), 0);
  EXPECT_EQ(files().size(), 1);
}

TEST_F(CacheFolder, TheEnvironmentNamesItUnlessAnArgumentDoes) {
  const auto work = [&] {
    setenv("LOOMFFT_CACHE_DIR", (folder_.path() + "/new/below").c_str(), 1);
    const loom::Device none = loom::with_planning(small_cpu(8192), {.cache_folder = ""});
    return !is_found(none, 30) && files().empty() && !is_found(small_cpu(8192), 30) && is_found(small_cpu(8192), 30);
  };
  EXPECT_EQ(status_of(in_child(work)), 0);
}

TEST_F(CacheFolder, TheLeastRecentlyUsedGoAndOtherFilesStay) {
  write_file(folder_.path() + "/holiday.plan", "");
  write_file(folder_.path() + "/notes.txt", std::string(100000, 'x'));
  const std::string abandoned = folder_.path() + "/" + std::string(32, 'a') + ".plan.1-2.part";
  write_file(abandoned, "x");
  constexpr std::uint64_t bound = 12000;
  for (std::int64_t length = 20; length < 50; ++length) {
    for (const fs::path& file : files()) fs::last_write_time(file, fs::last_write_time(file) - std::chrono::seconds(1));
    EXPECT_EQ(is_found(fresh(bound), 8), length > 20);
    EXPECT_FALSE(is_found(fresh(bound), length));
    EXPECT_LE(bytes_held(), bound);
  }
  EXPECT_TRUE(is_found(fresh(bound), 49));
  EXPECT_FALSE(is_found(fresh(bound), 20));
  EXPECT_FALSE(fs::exists(abandoned));
  EXPECT_TRUE(fs::exists(folder_.path() + "/holiday.plan") && fs::exists(folder_.path() + "/notes.txt"));
}

TEST_F(CacheFolder, ADamagedOrMisplacedFileIsWrittenAgain) {
  is_found(fresh(), 66);
  const std::string another = contents_of(files().front());
  fs::remove(files().front());
  is_found(fresh(), 67);
  const fs::path file = files().front();
  const std::string whole = contents_of(file);
  std::string flipped = whole;
  flipped[whole.size() - 100] ^= 1;
  std::vector<Blob> sections = store::unseal(Blob(whole));
  sections.at(3) = Blob(R"({"image":7})");
  const std::string senseless = store::seal(sections);
  for (const std::string& contents : {std::string(), whole.substr(0, 500), flipped, whole + "x", another, senseless}) {
    write_file(file, contents);
    const loom::Device device = fresh();
    EXPECT_FALSE(is_found(device, 67));
    EXPECT_EQ(failure_of(device, batched(2, {67})), "");
    EXPECT_TRUE(is_found(fresh(), 67));
  }
  fs::remove(file);
  ASSERT_EQ(mkfifo(file.c_str(), 0600), 0);
  EXPECT_FALSE(is_found(fresh(), 67));
  fs::remove(file);
  fs::create_directory(file);
  EXPECT_FALSE(is_found(fresh(), 67));
  EXPECT_EQ(files().size(), 1);
}

TEST_F(CacheFolder, OneThatIsFullOrCannotBeMadeOnlyCostsTime) {
  is_found(fresh(), 10);
  const auto when_full = [&] {
    const rlimit limit{100, 100};
    setrlimit(RLIMIT_FSIZE, &limit);
    return is_found(fresh(), 10) && failure_of(fresh(), batched(2, {11})).empty() && files().size() == 1;
  };
  EXPECT_EQ(status_of(in_child(when_full)), 0);
  const loom::Planning in_a_file{.cache_folder = files().front() / "below", .measuring = loom::Measuring::untuned};
  EXPECT_EQ(failure_of(loom::with_planning(loom::Device("cpu"), in_a_file), batched(2, {11})), "");
}

// The system kills it as soon as it has made the file, has written to it, or has given it its name.
TEST_F(CacheFolder, AProcessThatIsKilledWhileItWritesSpoilsNothing) {
  const auto tuning = [&] {
    const loom::Planning planning{.cache_folder = folder_.path(), .measuring = loom::Measuring::untuned};
    return loom::with_planning(as_device(std::make_shared<ImagedGpu>()), planning);
  };
  ASSERT_EQ(failure_of(tuning(), batched(2, {20})), "");
  std::int64_t length = 20;
  for (const std::uint32_t event : {IN_CREATE, IN_MODIFY, IN_MOVED_TO}) {
    for (const bool writes_winner : {false, true}) {
      const loom::Problem problem = batched(2, {++length});
      const auto device = [&] { return writes_winner ? tuning() : fresh(); };
      const int status = status_of(in_child([&] {
        const int watch = inotify_init();
        inotify_add_watch(watch, folder_.path().c_str(), event);
        fcntl(watch, F_SETOWN, getpid());
        fcntl(watch, F_SETSIG, SIGKILL);
        fcntl(watch, F_SETFL, O_ASYNC);
        return failure_of(device(), problem).empty();
      }));
      ASSERT_TRUE(WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL) << status;
      EXPECT_EQ(failure_of(device(), problem), "");
      EXPECT_TRUE(loom::info_of(loom::Plan(device(), problem)).is_restored);
      const loom::Plan earlier(tuning(), batched(2, {20}));
      EXPECT_TRUE(loom::info_of(earlier).is_restored && loom::info_of(earlier).is_tuned);
    }
  }
  EXPECT_EQ(std::ranges::count(files(), ".part", &fs::path::extension), 4);
}

TEST_F(CacheFolder, OneThatIsReadOnlyStillServes) {
  is_found(fresh(), 10);
  fs::permissions(folder_.path(), static_cast<fs::perms>(0555));
  fs::permissions(files().front(), static_cast<fs::perms>(0444));
  const auto as_reader = [&] {
    constexpr uid_t nobody = 65534;
    if (getuid() == 0 && setuid(nobody) != 0) return false;
    return is_found(fresh(), 10) && failure_of(fresh(), batched(2, {11})).empty() && files().size() == 1;
  };
  EXPECT_EQ(status_of(in_child(as_reader)), 0);
  fs::permissions(folder_.path(), fs::perms::owner_all);
}

TEST_F(CacheFolder, ManyProcessesFillAndTrimItAtOnce) {
  constexpr std::uint64_t bound = 20000;
  std::vector<pid_t> children;
  for (const int step : {1, 1, 3, 5, 7, 9}) {
    children.push_back(in_child([&] {
      bool is_right = true;
      for (int i = 0; i < 40; ++i) is_right &= failure_of(fresh(bound), batched(2, {20 + i * step % 16})).empty();
      return is_right;
    }));
  }
  for (const pid_t child : children) EXPECT_EQ(status_of(child), 0);
  EXPECT_THAT(bytes_held(), ::testing::AllOf(::testing::Gt(0), ::testing::Le(bound)));
  for (const fs::path& file : files()) EXPECT_EQ(file.extension(), ".plan");
}

}  // namespace
}  // namespace loomfft::test

// Measuring, and the file of its winners.
#include <gmock/gmock.h>

#include <thread>

#include "store/imaged_gpu.hpp"
#include "store/images.hpp"
#include "store/statements.hpp"
#include "store/tuning_file.hpp"
#include "support/bits.hpp"
#include "support/chained.hpp"
#include "support/draw.hpp"
#include "support/folder.hpp"

namespace loomfft::test {
namespace {

using loom::Measuring;
using ::testing::HasSubstr;
using ::testing::StartsWith;

class Tuning : public ::testing::Test {
 protected:
  // It has nothing in memory, as in a new process.
  [[nodiscard]] loom::Device fresh(Measuring measuring = Measuring::never) const {
    return loom::with_planning(as_device(gpu_), {.cache_folder = "", .tuning_file = file_, .measuring = measuring});
  }
  [[nodiscard]] loom::Device by_folder(Measuring measuring = Measuring::never) const {
    return loom::with_planning(as_device(gpu_), {.cache_folder = folder_.path(), .measuring = measuring});
  }
  bool is_tuned(const loom::Device& device) const { return loom::info_of(loom::Plan(device, problem_)).is_tuned != 0; }
  [[nodiscard]] std::ptrdiff_t line_count() const { return std::ranges::count(contents_of(file_), '\n'); }

  Folder folder_;
  std::string file_ = folder_.path() + "/tuning.txt";
  std::shared_ptr<ImagedGpu> gpu_ = std::make_shared<ImagedGpu>(small_limits(2048, 4, 32));
  loom::Problem problem_ = batched(6, {60});
};

TEST_F(Tuning, TheDevicesClockDecidesAndLaterPlanningFollows) {
  const loom::Plan untuned(by_folder(), problem_);
  EXPECT_EQ(gpu_->timings, 0);
  const loom::Plan winner(by_folder(Measuring::untuned), problem_);
  EXPECT_LT(loom::info_of(winner).seconds, loom::info_of(winner).untuned_seconds);
  EXPECT_NE(winner.source(), untuned.source());

  const int timings = gpu_->timings;
  for (const loom::Device& device : {fresh(), fresh(Measuring::untuned), by_folder(), by_folder(Measuring::untuned)}) {
    EXPECT_EQ(loom::Plan(device, problem_).source(), winner.source());
    EXPECT_EQ(failure_of(device, problem_), "");
  }
  EXPECT_TRUE(loom::info_of(loom::Plan(by_folder(), problem_)).is_restored);
  EXPECT_EQ(gpu_->timings, timings);
  EXPECT_TRUE(is_tuned(by_folder(Measuring::always)));
  EXPECT_GT(gpu_->timings, timings);
  EXPECT_EQ(line_count(), 2);

  std::filesystem::remove(file_);
  EXPECT_EQ(loom::Plan(by_folder(), problem_).source(), untuned.source());
}

TEST_F(Tuning, AWinnerServesItsProblemHoweverThatIsPutAndNoOther) {
  is_tuned(fresh(Measuring::untuned));
  problem_.scaling = loom::Scaling::ortho;
  problem_.input_storage = loom::Storage::fp32;
  problem_.axes[1].input_window.count = 60;
  EXPECT_TRUE(is_tuned(fresh()));
  EXPECT_FALSE(is_tuned(loom::with_planning(loom::Device("cpu"), {.tuning_file = file_})));
  problem_.axes[0].extent = 7;
  EXPECT_FALSE(is_tuned(fresh()));
}

TEST(Measuring, DrawnProblemsAreTimedWithinTheirArraysAndStayRight) {
  for_seeds(60, [](check::Dice& dice) {
    const Folder folder;
    const loom::Device device =
        dice.coin() ? small_cpu(8192) : as_device(std::make_shared<ImagedGpu>(draw_gpu_limits(dice)));
    const check::Trial trial = dice.coin() ? draw_convolution(dice, 100) : draw_trial(dice, 200);
    loom::Planning planning{
        .cache_folder = "", .tuning_file = folder.path() + "/t", .measuring = Measuring::untuned, .candidates = 3};
    const auto summary = [](const auto& plan) {
      return fmt::format("{} {}", loom::info_of(plan).is_tuned, plan.explain());
    };
    const std::string measured = with_plan(loom::with_planning(device, planning), trial, summary);
    if (!std::filesystem::exists(*planning.tuning_file)) return failure_of(device, trial);  // it is empty
    planning.measuring = Measuring::never;
    const loom::Device later = loom::with_planning(device, planning);
    return with_plan(later, trial, summary) == measured ? failure_of(later, trial) : describe(trial);
  });
}

TEST_F(Tuning, AnEditedEntryIsPassedOver) {
  is_tuned(fresh(Measuring::untuned));
  const std::string whole = contents_of(file_);
  const std::string untuned = loom::Plan(as_device(gpu_), problem_).source();
  const std::string tuned = loom::Plan(fresh(), problem_).source();
  int ignored = 0;
  for (std::size_t i = 0; i < whole.size(); ++i) {
    const bool is_digit = std::isdigit(whole[i]) != 0;
    if (!is_digit && i % 5 != 0) continue;
    for (const char* text : is_digit ? std::vector{"0", "-1", "3", "99999999999", "1e400"} : std::vector{"", "\xff"}) {
      write_file(file_, std::string(whole).replace(i, 1, text));
      const loom::Device device = loom::with_planning(as_device(gpu_), {.cache_folder = folder_.path()});
      const std::string source = loom::Plan(device, problem_).source();
      ignored += source == untuned ? 1 : 0;
      EXPECT_TRUE(source == untuned || source == tuned) << contents_of(file_);
    }
  }
  EXPECT_GT(ignored, 50);
}

TEST_F(Tuning, ANamedFileMayBeEditedOrJoinedButOtherTroubleIsAnError) {
  const auto refusal = [&](const std::string& contents) {
    write_file(file_, contents);
    EXPECT_FALSE(is_tuned(by_folder()));
    return error_of([&] { std::ignore = fresh(); });
  };
  EXPECT_THAT(error_of([&] { std::ignore = fresh(); }), HasSubstr("cannot be found"));
  is_tuned(fresh(Measuring::untuned));
  const std::string whole = contents_of(file_);
  const std::string entry = whole.substr(whole.find('\n') + 1, whole.size() - whole.find('\n') - 2);
  write_file(file_, "\xEF\xBB\xBF# ours\r\nloomfft tuning 1 \r\n\r\nloomfft tuning 1\n\t" + entry + " \r");
  EXPECT_TRUE(is_tuned(fresh()));
  is_tuned(fresh(Measuring::always));
  EXPECT_THAT(contents_of(file_), HasSubstr("# ours"));

  EXPECT_EQ(refusal(""), "no error");
  EXPECT_THAT(refusal(entry), HasSubstr(R"(does not start with the line "loomfft tuning 1")"));
  EXPECT_THAT(refusal(whole.substr(0, 60)), HasSubstr("whose line 2 is no JSON object"));
  EXPECT_THAT(refusal("loomfft tuning 1\n\n" + std::string(100000, '[') + std::string(100000, ']')),
              HasSubstr("line 3"));
  const std::string later = "loomfft tuning 2\n" + entry;
  EXPECT_THAT(refusal(later), StartsWith("unsupported: tuning_file"));
  EXPECT_TRUE(is_tuned(by_folder(Measuring::untuned)));
  EXPECT_EQ(contents_of(file_), later);

  file_ += "/below";
  EXPECT_THAT(error_of([&] { is_tuned(fresh(Measuring::untuned)); }), HasSubstr("cannot be written"));
  EXPECT_THAT(error_of([&] { loom::with_planning(as_device(gpu_), {.candidates = 65}); }),
              HasSubstr("candidates is 65"));
}

TEST_F(Tuning, AWinnerIsNotUsedUnderOtherLimits) {
  is_tuned(fresh(Measuring::untuned));
  gpu_ = std::make_shared<ImagedGpu>(small_limits(512, 4, 32));
  EXPECT_FALSE(is_tuned(fresh()));
  is_tuned(fresh(Measuring::untuned));
  EXPECT_EQ(line_count(), 3);
}

TEST_F(Tuning, AWinnerThatThePlannerRefusesIsPassedOver) {
  const std::string key = store::tuning_key(store::PlanRequest{problem_, inner(problem_)});
  const plan::Choices sound = plan::make_plan(inner(problem_), gpu_->info().limits).choices;
  std::vector unsound(4, sound);
  unsound[0].ends = {700, 2};
  unsound[1].tilings.front().lines.push_back(1);
  unsound[2].methods.pop_back();
  unsound[3].chains = {{5}};
  const auto counts = [&](const plan::Choices& choices) {
    store::TuningFile(file_, true, gpu_->info()).put(key, store::text_of(store::Winner{choices}));
    EXPECT_EQ(failure_of(fresh(), problem_), "");
    return is_tuned(fresh());
  };
  EXPECT_TRUE(counts(sound));
  for (const plan::Choices& choices : unsound) EXPECT_FALSE(counts(choices));
}

// Between them, the file's entries have every field of the choices.
TEST(TuningFile, EveryWinnerOfVersion1StillCounts) {
  const loom::Planning planning{.cache_folder = "", .tuning_file = LOOMFFT_GOLDEN "/tuning.txt"};
  const auto expect_tuned = [&](const Limits& limits, const check::Trial& trial) {
    const loom::Device device = loom::with_planning(as_device(std::make_shared<ImagedGpu>(limits)), planning);
    EXPECT_EQ(with_plan(device, trial, [](const auto& plan) { return std::to_string(loom::info_of(plan).is_tuned); }),
              "1")
        << describe(trial);
    EXPECT_EQ(failure_of(device, trial), "");
  };
  for (const auto& [trial, has_ring] : chained_trials()) expect_tuned(eager_to_chain(small_limits(0)), trial);
  Limits limits = small_limits(2048, 8, 32);
  limits.max_slices = 4;
  for (const std::int64_t length : {8, 35, 67, 6 * 13, 2 * 107, 512})
    expect_tuned(limits, {.problem = batched(40, {length})});
  const std::string text = contents_of(*planning.tuning_file);
  for (const char* field : {"padded", "rader", "staged_", "sliced", "shuffled", "slack", "depth", "paddings"}) {
    EXPECT_THAT(text, HasSubstr(field));
  }
}

TEST_F(Tuning, TunersAtTheSameTimeLoseNoWinner) {
  std::vector<std::thread> threads;
  for (const int first : {10, 20, 30, 40}) {
    threads.emplace_back([&, first] {
      const loom::Planning planning{.tuning_file = file_, .measuring = Measuring::untuned, .candidates = 1};
      const loom::Device device = loom::with_planning(loom::Device("cpu"), planning);
      for (int i = 0; i < 10; ++i) const loom::Plan plan(device, {first + i});
    });
  }
  for (std::thread& thread : threads) thread.join();
  EXPECT_EQ(line_count(), 41);
}

}  // namespace
}  // namespace loomfft::test

// The kernels that know nothing of grids: clearing, sorting by keys, and the survey of coordinates.
#include "core/problem.hpp"
#include "ir/collectives.hpp"
#include "ir/reals.hpp"
#include "nufft/items.hpp"

namespace loomfft::nufft {
namespace {

using ir::Condition;
using ir::Index;
using ir::Number;
using ir::Space;
using ir::Type;
using ir::Variable;

// A thread goes through its run in order, with a counter for each digit. It calls visit(point, key, counter).
class DigitPass {
 public:
  DigitPass(Items& items, Space table_space)
      : builder_(items.builder),
        runs_(items.count),
        keys_(builder_.buffer("keys", Type::i32, Space::read_only)),
        table_(builder_.buffer("digit_table", Type::i32, table_space)),
        points_(builder_.scalar("points", {0, most_numbered})),
        shift_(builder_.scalar("shift", {0, 31})) {}

  [[nodiscard]] Condition is_first() const { return shift_ < 1; }

  void count(const Index& run) {
    const std::vector<Variable> counters = walk(run, false, [](const Index&, const Number&, const Index&) {});
    for (int digit = 0; digit < digit_values; ++digit)
      builder_.store(table_, runs_ * digit + run, counters[digit].get());
  }

  template <class Visit>
  std::vector<Variable> walk(const Index& run, bool has_starts, const Visit& visit) {
    const auto integer = [&](const Index& value) { return builder_.number(value, Type::i32); };
    std::vector<Variable> counters;
    counters.reserve(digit_values);
    for (int digit = 0; digit < digit_values; ++digit) {
      counters.push_back(
          builder_.variable(has_starts ? builder_.load_number(table_, runs_ * digit + run) : integer(0)));
    }
    builder_.for_each(run * run_points, min(run * run_points + run_points, points_), 1, [&](const Index& point) {
      const Number key = builder_.load_number(keys_, point);
      const Number own = key >> integer(shift_) & integer(digit_values - 1);
      Number before = integer(0);
      for (int digit = 0; digit < digit_values; ++digit) {
        const Condition is_own = !(own != integer(digit));
        const Number counted = counters[digit].get();
        before = select(is_own, counted, before);
        counters[digit].set(counted + ir::as_number(builder_, is_own));
      }
      visit(point, key, builder_.index(before, {0, most_numbered}));
    });
    return counters;
  }

 private:
  ir::Builder& builder_;
  Index runs_;
  int keys_;
  int table_;
  Index points_;
  Index shift_;
};

}  // namespace

ir::Kernel clear_kernel(const Limits& limits) {
  Items items("clear", limits, max_elements);
  ir::Builder& builder = items.builder;
  const int words = builder.buffer("words", Type::u32, Space::global);
  const Index first = items.group * builder.threads() * cleared_words + builder.thread();
  const Index left = builder.scalar("all_words", {0, max_elements}) - first;
  for (int i = 0; i < cleared_words; ++i) {
    const int word = i * builder.threads();
    builder.store(words, first + word, builder.number(Index(0), Type::u32), word < left);
  }
  return std::move(items).finish("Sets memory to zero.");
}

ir::Kernel place_kernel(const Limits& limits) {
  Items items("place", limits);
  ir::Builder& builder = items.builder;
  const int keys = builder.buffer("keys", Type::i32, Space::read_only);
  const int ranks = builder.buffer("ranks", Type::i32, Space::read_only);
  const int starts = builder.buffer("starts", Type::i32, Space::read_only);
  const int order = builder.buffer("order", Type::i32, Space::global);
  return std::move(items).each("Puts each point's number at its place among the sorted ones.", [&](const Index& point) {
    const Index start = load_numbered(builder, starts, load_numbered(builder, keys, point));
    builder.store(order, start + load_numbered(builder, ranks, point), builder.number(point, Type::i32));
  });
}

ir::Kernel sample_kernel(Type type, const Limits& limits) {
  Items items("sample", limits);
  ir::Builder& builder = items.builder;
  const int source = builder.buffer("source", type, Space::read_only);
  const int target = builder.buffer("target", type, Space::global);
  const Index stride = builder.scalar("stride", {1, max_elements});
  return std::move(items).each("Packs numbers that lie apart.", [&](const Index& item) {
    builder.store(target, item, builder.load_number(source, item * stride));
  });
}

ir::Kernel digit_count_kernel(const Limits& limits) {
  Items items("count_digits", limits, most_numbered / run_points);
  DigitPass pass(items, Space::global);
  return std::move(items).each("Counts one digit of the keys in each run.", [&](const Index& run) { pass.count(run); });
}

ir::Kernel digit_place_kernel(const Limits& limits) {
  Items items("place_digits", limits, most_numbered / run_points);
  ir::Builder& builder = items.builder;
  DigitPass pass(items, Space::read_only);
  const int order = builder.buffer("order", Type::i32, Space::read_only);
  const int new_keys = builder.buffer("new_keys", Type::i32, Space::global);
  const int new_order = builder.buffer("new_order", Type::i32, Space::global);
  return std::move(items).each("Sorts by one digit, and keeps the order of equals.", [&](const Index& run) {
    pass.walk(run, true, [&](const Index& point, const Number& key, const Index& place) {
      builder.store(new_keys, place, key);
      builder.store(new_order, place, builder.load(order, point, !pass.is_first(), builder.number(point, Type::i32)));
    });
  });
}

ir::Kernel survey_kernel(Precision precision, const Limits& limits) {
  const int threads = item_threads(limits);
  const int subgroup = limits.has_shuffles ? limits.subgroup : 0;
  constexpr int widest = 1 << 16;
  ir::Builder builder("loomfft_survey", threads, subgroup);
  const Type real = ir::real_type(precision);
  const int coordinates = builder.buffer("coordinates", real, Space::read_only);
  const int findings = builder.buffer("findings", Type::u32, Space::global);
  const int words =
      builder.buffer("words", Type::u32, Space::shared, ir::Collectives::scratch_words(threads, subgroup, real));
  const Index points = builder.scalar("points", {0, most_numbered});
  const Index stride = builder.scalar("stride", {0, max_elements});
  const Index step = builder.scalar("groups", {1, widest}) * threads;
  const Index group = builder.group(widest);
  const Index thread = builder.thread();

  constexpr std::array ops{Operator::min, Operator::max, Operator::min};
  const std::array found{builder.variable(identity(builder, ops[0], real)),
                         builder.variable(identity(builder, ops[1], real)),
                         builder.variable(identity(builder, ops[2], Type::i32))};
  builder.for_each(group * threads + thread, points, step, [&](const Index& point) {
    const Number x = builder.load_number(coordinates, point * stride);
    const Number ones = builder.number(Index(real == Type::f32 ? 0x7f800000 : 0x7ff00000), Type::u32);
    const Condition is_finite = (builder.words(x).back() & ones) != ones;
    const std::array own{x, x, select(is_finite, found[2].get(), builder.number(point, Type::i32))};
    for (std::size_t i = 0; i < ops.size(); ++i) found[i].set(combine(builder, ops[i], found[i].get(), own[i]));
  });
  ir::Collectives collectives(builder, thread, words);
  for (int i = 0; i < std::ssize(ops); ++i) {
    Index place = group * (sizeof(Findings) / 4) + 2 * i;
    for (const Number& word : builder.words(collectives.reduce(ops[i], found[i].get()))) {
      builder.store(findings, std::exchange(place, place + 1), word, thread < 1);
    }
  }
  ir::Kernel kernel = std::move(builder).finish();
  kernel.summary = "Finds the range of some coordinates, and the first that is not finite.";
  return kernel;
}

}  // namespace loomfft::nufft

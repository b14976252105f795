#include "support/interpreter.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cmath>
#include <cstring>

#include "core/numbers.hpp"

namespace loomfft::test {
namespace {

using ir::Id;
using ir::Op;
using ir::Type;
using Touch = TrackedMemory::Touch;

struct Value {
  std::int64_t integer = 0;
  std::array<double, 2> reals{};
};

bool ordered(const Touch& earlier, const Touch& now) {
  return earlier.launch != now.launch ||
         (earlier.group == now.group && (earlier.barriers != now.barriers || earlier.thread == now.thread));
}

void check_scopes(const ir::Kernel& kernel) {
  std::vector<bool> visible(kernel.code.size());
  std::vector<Id> open;
  for (Id id = 0; id < std::ssize(kernel.code); ++id) {
    for (const Id operand : kernel.code[id].operands) {
      if (operand != ir::no_value && !visible.at(operand))
        throw Fault(fmt::format("value {} is out of scope", operand));
    }
    visible[id] = true;
    if (kernel.code[id].op == Op::begin_if) open.push_back(id);
    if (kernel.code[id].op != Op::end_if) continue;
    std::fill(visible.begin() + open.back(), visible.begin() + id, false);
    open.pop_back();
  }
}

// All threads take each instruction together. That is one order among many, so races are found by the rule in ordered()
// and not by their effects.
class WorkGroup {
 public:
  WorkGroup(const ir::Kernel& kernel, const Limits& limits, std::span<const BoundBuffer> buffers,
            std::span<const std::int64_t> scalars)
      : kernel_(kernel), limits_(limits), scalars_(scalars), values_(kernel.code.size() * kernel.threads) {
    static std::atomic<std::int64_t> launches;
    now_.launch = ++launches;
    shared_.reserve(kernel.buffers.size());
    auto argument = buffers.begin();
    for (const ir::Buffer& buffer : kernel.buffers) {
      if (buffer.space == ir::Space::shared) shared_.emplace_back(buffer.size * bytes_of(buffer.element));
      buffers_.push_back(buffer.space == ir::Space::shared ? BoundBuffer{&shared_.back()} : *argument++);
    }
  }

  void run(std::int64_t group) {
    now_.group = group;
    for (TrackedMemory& memory : shared_) std::ranges::fill(memory.words, TrackedMemory::Word());
    std::vector<std::vector<int>> active(1);
    for (int thread = 0; thread < kernel_.threads; ++thread) active[0].push_back(thread);
    for (id_ = 0; id_ < std::ssize(kernel_.code); ++id_) {
      const ir::Instruction& instruction = kernel_.code[id_];
      if (instruction.op == Op::begin_if) {
        active.push_back(active.back());
        std::erase_if(active.back(), [&](int thread) { return at(instruction.operands[0], thread).integer == 0; });
      } else if (instruction.op == Op::end_if) {
        active.pop_back();
      } else if (instruction.op == Op::barrier) {
        if (!active.back().empty() && std::ssize(active.back()) < kernel_.threads) object("a divergent barrier");
        now_.barriers += active.back().empty() ? 0 : 1;
      } else if (instruction.op != Op::comment) {
        for (const int thread : active.back()) {
          now_.thread = thread;
          at(id_, thread) = execute(instruction);
        }
        count_conflicts();
      }
    }
  }

  [[nodiscard]] Statistics statistics() const { return statistics_; }

 private:
  [[noreturn]] void object(const std::string& what) const {
    throw Fault(fmt::format("{}, in instruction {} of {}, group {}, thread {}", what, id_, kernel_.name, now_.group,
                            now_.thread));
  }

  Value& at(Id id, int thread) { return values_[static_cast<std::size_t>(id) * kernel_.threads + thread]; }
  const Value& operand(int which) { return at(kernel_.code[id_].operands[which], now_.thread); }
  bool holds(int which) { return kernel_.code[id_].operands[which] == ir::no_value || operand(which).integer != 0; }

  Value execute(const ir::Instruction& instruction) {
    switch (instruction.op) {
      case Op::less:
        return {operand(0).integer < operand(1).integer ? 1 : 0};
      case Op::both:
        return {operand(0).integer & operand(1).integer};
      case Op::pair:
        return {0, {operand(0).reals[0], operand(1).reals[0]}};
      case Op::half:
        return {0, {operand(0).reals.at(instruction.integer)}};
      case Op::load:
        if (!holds(1)) return {};
        return instruction.type == Type::f32x2 ? load<float>(instruction) : load<double>(instruction);
      case Op::store:
        if (!holds(2)) return {};
        kernel_.buffers[instruction.integer].element == Type::f32x2 ? store<float>(instruction)
                                                                    : store<double>(instruction);
        return {};
      default:
        if (is_integer(instruction.type)) return {in_type(integer(instruction), instruction.type)};
        return {0, {instruction.type == Type::f32 ? real<float>(instruction) : real<double>(instruction)}};
    }
  }

  [[nodiscard]] std::int64_t in_type(Wide value, Type type) const {
    const Wide most = type == Type::i32 ? INT32_MAX : INT64_MAX;
    if (value > most || value < -most - 1) object("an integer overflow");
    return static_cast<std::int64_t>(value);
  }

  Wide integer(const ir::Instruction& instruction) {
    if (instruction.op == Op::constant) return instruction.integer;
    if (instruction.op == Op::scalar) return scalars_[instruction.integer];
    if (instruction.op == Op::thread) return now_.thread;
    if (instruction.op == Op::group) return now_.group;
    const std::int64_t a = operand(0).integer;
    if (instruction.op == Op::convert) return a;
    const std::int64_t b = operand(1).integer;
    if (instruction.op == Op::add) return Wide{a} + b;
    if (instruction.op == Op::multiply) return Wide{a} * b;
    if (instruction.op == Op::minimum) return std::min(a, b);
    if (a < 0 || b <= 0) object("a division out of range");
    return instruction.op == Op::divide ? a / b : a % b;
  }

  template <class T>
  double real(const ir::Instruction& instruction) {
    const auto x = [&](int which) { return static_cast<T>(operand(which).reals[0]); };
    if (instruction.op == Op::constant) return static_cast<T>(instruction.real);
    if (instruction.op == Op::negate) return -x(0);
    if (instruction.op == Op::add) return x(0) + x(1);
    if (instruction.op == Op::multiply) return x(0) * x(1);
    if (instruction.op != Op::fma) object("an operation that reals do not have");
    return std::fma(x(0), x(1), x(2));
  }

  std::byte* touch(const ir::Instruction& access, int size) {
    const ir::Buffer& declared = kernel_.buffers[access.integer];
    const auto [memory, base] = buffers_[access.integer];
    const bool writes = access.op == Op::store;
    const std::int64_t index = operand(0).integer;
    const std::int64_t first = base + index * size;
    const auto where = [&] { return fmt::format("{}[{}]", declared.name, index); };
    if (memory == nullptr || first < 0 || first + size > std::ssize(memory->bytes))
      object(where() + " is out of range");
    if (first % size != 0) object(where() + " is misaligned");
    if (writes && declared.space == ir::Space::read_only) object(where() + " is read-only");
    for (std::int64_t byte = first; byte < first + size; byte += TrackedMemory::word) {
      TrackedMemory::Word& word = memory->words[byte / TrackedMemory::word];
      if (!ordered(word.write, now_) || (writes && !ordered(word.reads, now_))) object("a race on " + where());
      if (!writes && !word.defined) object(where() + " was never written");
      if (writes) {
        word = {true, now_, {}};
      } else if (ordered(word.reads, now_)) {
        word.reads = now_;
      } else {
        word.reads.thread = Touch::several;
        if (word.reads.group != now_.group) word.reads.group = Touch::several;
      }
    }
    if (declared.space == ir::Space::shared) {
      row_ = std::max(limits_.banks * 4 / size, 1);
      slots_.emplace_back(now_.thread / row_, index);
    }
    return &memory->bytes[first];
  }

  template <class T>
  Value load(const ir::Instruction& access) {
    std::array<T, 2> pair{};
    std::memcpy(pair.data(), touch(access, sizeof pair), sizeof pair);
    return {0, {pair[0], pair[1]}};
  }

  template <class T>
  void store(const ir::Instruction& access) {
    const std::array pair{static_cast<T>(operand(1).reals[0]), static_cast<T>(operand(1).reals[1])};
    std::memcpy(touch(access, sizeof pair), pair.data(), sizeof pair);
  }

  void count_conflicts() {
    for (std::size_t i = 0; i < slots_.size();) {
      std::vector<int> in_bank(row_);
      for (const int batch = slots_[i].first; i < slots_.size() && slots_[i].first == batch; ++i) {
        ++in_bank[slots_[i].second % row_];
      }
      ++statistics_.shared_accesses;
      statistics_.shared_turns += std::ranges::max(in_bank);
    }
    slots_.clear();
  }

  const ir::Kernel& kernel_;
  const Limits& limits_;
  std::span<const std::int64_t> scalars_;
  std::vector<TrackedMemory> shared_;
  std::vector<BoundBuffer> buffers_;
  std::vector<Value> values_;
  Id id_ = 0;
  Touch now_;
  int row_ = 1;
  std::vector<std::pair<int, std::int64_t>> slots_;  // of this instruction: which batch of threads, and the index
  Statistics statistics_;
};

}  // namespace

Statistics interpret(const ir::Kernel& kernel, const Limits& limits, std::span<const std::int64_t> groups,
                     std::span<const BoundBuffer> buffers, std::span<const std::int64_t> scalars) {
  check_scopes(kernel);
  WorkGroup work_group(kernel, limits, buffers, scalars);
  for (const std::int64_t group : groups) work_group.run(group);
  return work_group.statistics();
}

}  // namespace loomfft::test

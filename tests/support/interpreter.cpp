#include "support/interpreter.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstring>
#include <deque>
#include <numeric>
#include <random>
#include <unordered_map>

#include "support/inspection.hpp"
#include "support/operations.hpp"
#include "support/ordering.hpp"

namespace loomfft::test {
namespace {

using ir::Id;
using ir::Op;
using ir::Type;
using Touch = TrackedMemory::Touch;
using Word = TrackedMemory::Word;

// What the work groups of a launch have in common.
struct Launch {
  const ir::Kernel& kernel;
  const Limits& limits;
  std::span<const BoundBuffer> buffers;
  std::span<const std::int64_t> scalars;
  std::int64_t number;
  std::vector<int> registers = registers_of(kernel);
  std::vector<Id> targets = loop_targets(kernel);
  Statistics statistics{};
  // Where work groups are chained: the memory that they may write, and who read a word of it besides Word::reads.
  std::vector<const TrackedMemory*> chained{};
  std::unordered_map<const Word*, std::vector<Touch>> other_reads{};
  std::unordered_map<const std::byte*, Counter> counters{};
};

// All threads take each instruction together. That is one order among many, so races are found by the rule in ordered()
// and not by their effects.
class WorkGroup {
 public:
  explicit WorkGroup(Launch& launch)
      : launch_(launch), kernel_(launch.kernel), limits_(launch.limits), registers_(launch.registers) {
    if (!registers_.empty()) values_.resize((std::ranges::max(registers_) + std::size_t{1}) * kernel_.threads);
    shared_.reserve(kernel_.buffers.size());
    auto argument = launch.buffers.begin();
    for (const ir::Buffer& buffer : kernel_.buffers) {
      if (buffer.space == ir::Space::shared) shared_.emplace_back(buffer.size * bytes_of(buffer.element));
      buffers_.push_back(buffer.space == ir::Space::shared ? BoundBuffer{&shared_.back()} : *argument++);
    }
  }

  void start(std::int64_t group) {
    now_ = {.launch = launch_.number, .group = group};
    id_ = 0;
    past_ = own_past_ = {};
    acquired_.clear();
    for (TrackedMemory& memory : shared_) std::ranges::fill(memory.words, Word());
    active_.assign(1, std::vector<int>(kernel_.threads));
    std::iota(active_[0].begin(), active_[0].end(), 0);
  }

  // Runs until it has used a counter, has to wait, or is done.
  void advance() {
    for (bool pauses = false; !pauses && !is_done() && !is_waiting(); ++id_) {
      const ir::Instruction& instruction = kernel_.code[id_];
      const Op op = instruction.op;
      if (op >= Op::begin_if && op <= Op::end_loop) {
        steer(instruction);
      } else if (op == Op::barrier || op == Op::device_barrier) {
        if (!active_.back().empty()) meet(op);
      } else if (op != Op::comment) {
        if (op == Op::shuffle) meet_subgroups(active_.back());
        for (const int thread : active_.back()) {
          now_.thread = thread;
          at(id_, thread) = execute(instruction);
        }
        count_conflicts();
        pauses = op >= Op::draw && op <= Op::await && !active_.back().empty();
      }
    }
  }

  [[nodiscard]] bool is_done() const { return id_ == std::ssize(kernel_.code); }

  bool is_waiting() {
    return kernel_.code[id_].op == Op::await && std::ranges::any_of(active_.back(), [&](int thread) {
             now_.thread = thread;
             return count_at(counter()) < sound(operand(1)).parts[0];
           });
  }

  [[noreturn]] void report_deadlock() {
    object(fmt::format("a deadlock: {} stays at {} and not {}", place(), count_at(counter()), operand(1).parts[0]));
  }

 private:
  [[noreturn]] void object(const std::string& what) const {
    throw Fault(fmt::format("{}, in instruction {} of {}, group {}, thread {}", what, id_, kernel_.name, now_.group,
                            now_.thread));
  }

  Value& at(Id id, int thread) { return values_[static_cast<std::size_t>(registers_[id]) * kernel_.threads + thread]; }
  const Value& operand(int which) {
    static constexpr Value absent;
    const Id id = kernel_.code[id_].operands[which];
    return id == ir::no_value ? absent : at(id, now_.thread);
  }
  const Value& sound(const Value& value) const {
    if (value.is_garbage) object("a value from a lane that does not exist");
    return value;
  }
  bool holds(Id condition, int thread) {
    return condition == ir::no_value || sound(at(condition, thread)).parts[0] != 0;
  }

  void steer(const ir::Instruction& instruction) {
    const Op op = instruction.op;
    if (op == Op::begin_if || op == Op::begin_loop) active_.push_back(active_.back());
    if (op == Op::begin_if || op == Op::go_on) {
      std::erase_if(active_.back(), [&](int thread) { return !holds(instruction.operands[0], thread); });
    }
    const bool leaves = op == Op::go_on && active_.back().empty();
    if (leaves || op == Op::end_loop) id_ = launch_.targets[id_];
    if (leaves || op == Op::end_if) active_.pop_back();
  }

  void meet(Op barrier) {
    if (std::ssize(active_.back()) < kernel_.threads) object("a divergent barrier");
    ++now_.barriers;
    if (barrier != Op::device_barrier) return;
    own_past_ = {now_.group, now_.barriers};
    for (const auto& [thread, past] : acquired_) past_.join(past);
    acquired_.clear();
  }

  void meet_subgroups(const std::vector<int>& active) {
    const int size = kernel_.subgroup;
    if (!limits_.has_shuffles || size > limits_.subgroup) object("a shuffle that the device does not have");
    std::vector<int> present((kernel_.threads + size - 1) / size);
    for (const int thread : active) ++present[thread / size];
    for (int i = 0; i < std::ssize(present); ++i) {
      if (present[i] > 0 && present[i] < std::min(size, kernel_.threads - i * size)) object("a divergent shuffle");
    }
    ++now_.shuffles;
    ++launch_.statistics.shuffles;
  }

  Value execute(const ir::Instruction& instruction) {
    const auto [a, b, c] = instruction.operands;
    switch (instruction.op) {
      case Op::scalar:
        if (wrapped(launch_.scalars[instruction.integer], instruction.type) != launch_.scalars[instruction.integer]) {
          object("an integer overflow");
        }
        return {{launch_.scalars[instruction.integer]}};
      case Op::thread:
        return {{now_.thread}};
      case Op::group:
        return {{now_.group}};
      case Op::shuffle: {
        const std::int64_t lane = sound(operand(1)).parts[0];
        if (lane < 0 || lane >= kernel_.subgroup) object("a lane out of range");
        const std::int64_t from = now_.thread / kernel_.subgroup * kernel_.subgroup + lane;
        return from < kernel_.threads ? at(a, static_cast<int>(from)) : Value{.is_garbage = true};
      }
      case Op::assign:
        return at(a, now_.thread) = operand(1);
      case Op::load:
        return holds(b, now_.thread) ? load(instruction) : operand(2);
      case Op::store:
        if (holds(c, now_.thread)) store(instruction);
        return {};
      case Op::accumulate:
        if (holds(c, now_.thread)) accumulate(kernel_.code[b].type);
        return {};
      case Op::draw:
        return holds(b, now_.thread) ? use_counter(Op::draw) : operand(2);
      case Op::signal:
      case Op::await:
        return use_counter(instruction.op);
      default:
        const Type first = a == ir::no_value ? instruction.type : kernel_.code[a].type;
        const std::optional<Value> result =
            compute(instruction, first, operand(0), operand(1), operand(2), limits_.fuses_fma);
        if (!result) object("an integer overflow, or a division or shift out of range");
        return *result;
    }
  }

  [[nodiscard]] bool read_before_shuffle(const Touch& read) const {
    return read.group == now_.group && read.shuffles != now_.shuffles && read.thread != Touch::several &&
           read.thread / kernel_.subgroup == now_.thread / kernel_.subgroup;
  }

  [[nodiscard]] bool ordered(const Touch& earlier) const {
    if (earlier.launch != now_.launch) return true;
    if (earlier.group != now_.group) return past_.has(earlier.group, earlier.barriers);
    return earlier.barriers != now_.barriers || earlier.thread == now_.thread;
  }

  std::string place() {
    return fmt::format("{}[{}]", kernel_.buffers[kernel_.code[id_].integer].name, operand(0).parts[0]);
  }

  // The first byte of the element that this instruction accesses.
  std::int64_t locate(int size) {
    const auto [memory, base] = buffers_[kernel_.code[id_].integer];
    const std::int64_t first = base + sound(operand(0)).parts[0] * size;
    if (memory == nullptr || first < 0 || first + size > std::ssize(memory->bytes))
      object(place() + " is out of range");
    if (first % size != 0) object(place() + " is misaligned");
    memory->refine(size);
    return first;
  }

  // It counts as written by no one group, so that any other access in this launch is a race.
  std::byte* counter(int size = 4) {
    TrackedMemory* memory = buffers_[kernel_.code[id_].integer].memory;
    const std::int64_t first = locate(size);
    for (std::int64_t byte = first; byte < first + size; byte += memory->word) {
      Word& word = memory->words[byte / memory->word];
      if (!word.defined) object("the counter " + place() + " was never initialised");
      if (word.reads.launch == now_.launch ||
          (word.write.launch == now_.launch && word.write.group != Touch::several)) {
        object("a race on " + place());
      }
      word.write = {.launch = now_.launch, .group = Touch::several};
    }
    return &memory->bytes[first];
  }

  void accumulate(Type type) {
    const int size = bytes_of(type);
    std::byte* bytes = counter(size);
    Value earlier;
    std::memcpy(earlier.parts.data(), bytes, size);
    std::memcpy(bytes, compute({Op::add, type}, type, earlier, sound(operand(1)), {}, false)->parts.data(), size);
  }

  static std::int32_t count_at(const std::byte* counter) {
    std::int32_t count = 0;
    std::memcpy(&count, counter, sizeof count);
    return count;
  }

  Value use_counter(Op op) {
    std::byte* bytes = counter();
    const std::int32_t count = count_at(bytes);
    Counter& history = launch_.counters.try_emplace(bytes, count).first->second;
    if (op == Op::await) {
      acquired_[now_.thread].join(history.acquired_at(operand(1).parts[0]));
      return {};
    }
    Past released;
    if (op == Op::signal) {
      for (const Past& past : {past_, own_past_, acquired_[now_.thread]}) released.join(past);
    }
    history.add(released);
    if (count == INT32_MAX) object("an integer overflow");
    const std::int32_t next = count + 1;
    std::memcpy(bytes, &next, sizeof next);
    return {{count}};
  }

  void write_word(Word& word, bool is_shared) {
    bool overtakes = !ordered(word.reads) && (is_shared || !read_before_shuffle(word.reads));
    if (const auto others = launch_.other_reads.extract(&word)) {
      overtakes |= !std::ranges::all_of(others.mapped(), [&](const Touch& read) { return ordered(read); });
    }
    if (overtakes) object("a race on " + place());
    word = {true, now_, {}};
  }

  void read_word(Word& word, const TrackedMemory* memory) {
    if (!word.defined) object(place() + " was never written");
    if (word.write.launch == now_.launch && word.write.group != now_.group &&
        !(word.write.is_coherent && now_.is_coherent)) {
      object(fmt::format("{} passes between work groups, and its {} is not coherent", place(),
                         now_.is_coherent ? "store" : "load"));
    }
    if (ordered(word.reads)) {
      word.reads = now_;
    } else if (word.reads.group != now_.group && std::ranges::count(launch_.chained, memory) > 0) {
      launch_.other_reads[&word].push_back(std::exchange(word.reads, now_));
    } else {
      word.reads.thread = Touch::several;
      if (word.reads.group != now_.group) word.reads.group = Touch::several;
    }
  }

  std::byte* touch(const ir::Instruction& access, int size) {
    const ir::Buffer& declared = kernel_.buffers[access.integer];
    TrackedMemory* memory = buffers_[access.integer].memory;
    const std::int64_t first = locate(size);
    if (access.op == Op::store && declared.space == ir::Space::read_only) object(place() + " is read-only");
    now_.is_coherent = access.caching == ir::Caching::coherent;
    for (std::int64_t byte = first; byte < first + size; byte += memory->word) {
      Word& word = memory->words[byte / memory->word];
      if (!ordered(word.write)) object("a race on " + place());
      if (access.op == Op::store) {
        write_word(word, declared.space == ir::Space::shared);
      } else {
        read_word(word, memory);
      }
    }
    if (declared.space == ir::Space::shared) {
      row_ = std::max(limits_.banks * 4 / size, 1);
      slots_.emplace_back(now_.thread / row_, first / size);
    }
    return &memory->bytes[first];
  }

  // How many parts an element has, and the bytes of each.
  static std::pair<int, int> parts_of(Type type) {
    const int count = is_pair(type) ? 2 : 1;
    return {count, bytes_of(type) / count};
  }

  Value load(const ir::Instruction& access) {
    const Type type = kernel_.buffers[access.integer].element;
    const auto [count, size] = parts_of(type);
    const std::byte* bytes = touch(access, count * size);
    Value value;
    for (int i = 0; i < count; ++i) std::memcpy(&value.parts[i], bytes + i * size, size);
    if (is_integer(type)) value.parts[0] = wrapped(value.parts[0], type);
    return value;
  }

  void store(const ir::Instruction& access) {
    const auto [count, size] = parts_of(kernel_.buffers[access.integer].element);
    std::byte* bytes = touch(access, count * size);
    for (int i = 0; i < count; ++i) std::memcpy(bytes + i * size, &sound(operand(1)).parts[i], size);
  }

  void count_conflicts() {
    for (std::size_t i = 0; i < slots_.size();) {
      std::vector<int> in_bank(row_);
      for (const int batch = slots_[i].first; i < slots_.size() && slots_[i].first == batch; ++i) {
        ++in_bank[slots_[i].second % row_];
      }
      ++launch_.statistics.shared_accesses;
      launch_.statistics.shared_turns += std::ranges::max(in_bank);
    }
    slots_.clear();
  }

  Launch& launch_;
  const ir::Kernel& kernel_;
  const Limits& limits_;
  const std::vector<int>& registers_;
  std::vector<TrackedMemory> shared_;
  std::vector<BoundBuffer> buffers_;
  std::vector<Value> values_;
  std::vector<std::vector<int>> active_;  // the threads that take part, in each open if and loop
  Id id_ = 0;
  Touch now_;
  // As of the last device barrier: what all threads know of other groups, and this group's own progress.
  Past past_;
  Past own_past_;
  std::map<int, Past> acquired_;  // by single threads, since then
  int row_ = 1;
  std::vector<std::pair<int, std::int64_t>> slots_;  // of this instruction: which batch of threads, and the index
};

// Words must stay where they are while other_reads points to them.
void prepare_chain(Launch& launch) {
  auto bound = launch.buffers.begin();
  for (const ir::Buffer& buffer : launch.kernel.buffers) {
    TrackedMemory* memory = buffer.space == ir::Space::shared ? nullptr : bound++->memory;
    if (memory == nullptr) continue;
    memory->refine(bytes_of(buffer.element));
    if (buffer.space == ir::Space::global) launch.chained.push_back(memory);
  }
}

void run(Launch& launch, std::span<const std::int64_t> groups, const Scheduling& scheduling) {
  std::deque<WorkGroup> slots;
  std::vector<WorkGroup*> vacant;
  std::vector<WorkGroup*> resident;  // by when they started
  std::mt19937_64 random(scheduling.seed);
  const auto next_resident = [&] {
    std::vector<WorkGroup*> ready = resident;
    std::erase_if(ready, [](WorkGroup* group) { return group->is_waiting(); });
    if (ready.empty()) resident.front()->report_deadlock();
    if (scheduling.favours == Scheduling::any) return ready[random() % ready.size()];
    return scheduling.favours == Scheduling::earliest ? ready.front() : ready.back();
  };
  for (auto unstarted = groups.begin(); unstarted != groups.end() || !resident.empty();) {
    const bool starts = unstarted != groups.end() && std::ssize(resident) < scheduling.resident;
    if (starts) {
      if (vacant.empty()) vacant.push_back(&slots.emplace_back(launch));
      resident.push_back(vacant.back());
      vacant.pop_back();
      resident.back()->start(*unstarted++);
    }
    WorkGroup* group = starts ? resident.back() : next_resident();
    group->advance();
    if (!group->is_done()) continue;
    std::erase(resident, group);
    vacant.push_back(group);
  }
}

}  // namespace

void TrackedMemory::define(std::int64_t first, std::int64_t count) {
  while (first % word != 0 || count % word != 0) refine(word / 2);
  for (std::int64_t byte = first; byte < first + count; byte += word) words[byte / word].defined = true;
}

void TrackedMemory::refine(int element_bytes) {
  if (element_bytes >= word) return;
  std::vector<Word> finer;
  for (const Word& coarse : words) finer.insert(finer.end(), word / element_bytes, coarse);
  words = std::move(finer);
  word = element_bytes;
}

Statistics interpret(const ir::Kernel& kernel, const Limits& limits, std::span<const std::int64_t> groups,
                     std::span<const BoundBuffer> buffers, std::span<const std::int64_t> scalars,
                     const Scheduling& scheduling) {
  check_scopes(kernel);
  check_abilities(kernel, limits);
  static std::atomic<std::int64_t> launches;
  Launch launch{kernel, limits, buffers, scalars, ++launches};
  if (chains_groups(kernel)) prepare_chain(launch);
  run(launch, groups, scheduling);
  return launch.statistics;
}

}  // namespace loomfft::test

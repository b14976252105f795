// Writes IR. It folds constants, shares equal values and drops unused ones.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <span>
#include <string>
#include <tuple>
#include <vector>

#include "ir/values.hpp"

namespace loomfft::ir {

class Builder {
 public:
  // Shuffles need `subgroup`, a power of two: thread t is lane t % subgroup of its subgroup.
  Builder(std::string name, int threads, int subgroup = 0);
  Builder(const Builder&) = delete;
  Builder& operator=(const Builder&) = delete;

  [[nodiscard]] int threads() const { return kernel_.threads; }
  [[nodiscard]] int subgroup() const { return kernel_.subgroup; }

  // Lets twofold products count on an fma that rounds once, which makes them a third as long.
  void rely_on_fma(bool is_fused) { fuses_fma_ = is_fused; }
  // Sets Kernel::rounds_as_written, as any twofold number does.
  void round_as_written() { kernel_.rounds_as_written = true; }

  // Declares a buffer, and returns its number. Shared ones lie one after the other, so the widest must come first.
  int buffer(std::string name, Type element, Space space, std::int64_t size = 0);
  Index scalar(const std::string& name, Range range);
  // For kernels. A function takes its thread's number as a scalar.
  Index thread();
  Index group(std::int64_t max_groups);
  // A kernel's are integers.
  Number parameter(const std::string& name, Type type);
  // For functions.
  Condition flag(const std::string& name);
  void give(const Number& result);
  void give(const Condition& result);

  // Names the value in the source, if it is going to appear there.
  Index named(const Index& index, const std::string& name);

  // Between the kinds of value. The caller vouches for the range; a plain integer is a constant Index.
  Number number(const Index& index, Type type);
  Number number(const Real& real, Type type);
  Number convert(const Number& number, Type type);
  Index index(const Number& integer, Range range);
  Index within(const Index& index, Range range) { return this->index(number(index, type_for(range)), range); }
  Real real(const Number& number);
  // A number's bits, as one or two u32, the low ones first.
  std::vector<Number> words(const Number& number);
  Number from_words(std::span<const Number> words, Type type);
  Number pair(const Number& first, const Number& second);
  Number half(const Number& pair, int which);
  Terms terms(const Number& twofold);
  Number from_terms(const Terms& terms);
  // As Op::from_fp16, and as Op::to_fp16 or Op::to_bf16.
  Number from_fp16(const Number& word, int which);
  Number to_halves(Op op, const Number& low, const Number& high);

  // Where its condition is false, a load touches no memory, and gives zero or `otherwise`.
  Pair load(int buffer, const Index& index, const Condition& condition = Condition(), Caching caching = Caching::usual);
  Number load(int buffer, const Index& index, const Condition& condition, const Number& otherwise,
              Caching caching = Caching::usual);
  Number load_number(int buffer, const Index& index);
  void store(int buffer, const Index& index, const Pair& value, const Condition& condition = Condition(),
             Caching caching = Caching::usual);
  void store(int buffer, const Index& index, const Number& value, const Condition& condition = Condition(),
             Caching caching = Caching::usual);
  void accumulate(int buffer, const Index& index, const Number& value, const Condition& condition);

  // Counters, in a global buffer of i32. The caller vouches for the range of what is drawn. Where its condition is
  // false, a draw touches no memory, and gives range.low.
  Index draw(int buffer, const Index& index, Range range, const Condition& condition);
  void signal(int buffer, const Index& index);
  // Only work groups that have started already are sure to signal.
  void await(int buffer, const Index& index, const Index& least);

  // `value` as another lane of the subgroup has it, with 0 <= lane < subgroup. No bit is lost, whatever the type.
  Number shuffle(const Number& value, const Index& lane);
  void barrier();
  void device_barrier();
  void comment(const std::string& text);

  // Values made in `body` must not be used after it.
  void when(const Condition& condition, const std::function<void()>& body);
  // But for those that it leaves in `carried`, which it may also empty. Threads that skip it keep the earlier ones.
  void when(const Condition& condition, std::vector<Real>& carried, Type type, const std::function<void()>& body);
  // What `body` gives, or `otherwise` in threads that skip it.
  Number when(const Condition& condition, const Number& otherwise, const std::function<Number()>& body);

  // The caller vouches for the range.
  Variable variable(const Number& first);
  Variable variable(const Index& first, Range range);
  // Values made in a loop must not be used after it. A barrier in one needs all threads to take as many turns.
  void loop(const std::function<Condition()>& goes_on, const std::function<void()>& body);
  // For first, first + step, ... below end.
  void for_each(const Index& first, const Index& end, const Index& step, const std::function<void(const Index&)>& body);

  Kernel finish() &&;

 private:
  friend class Index;
  friend class Number;
  friend class Variable;
  friend Index min(const Index& a, const Index& b);
  friend Condition operator<(const Index& a, const Index& b);
  friend Condition operator&&(const Condition& a, const Condition& b);
  friend Condition operator!(const Condition& a);
  friend Number select(const Condition& condition, const Number& a, const Number& b);
  friend Real operator+(const Real& a, const Real& b);
  friend Real operator*(const Real& a, const Real& b);
  using Key = std::tuple<Op, Type, std::array<Id, 3>, std::int64_t, double>;

  static Key key_of(const Instruction& instruction);
  Id append(const Instruction& instruction);
  // Appends an instruction that has no effect, unless an equal one is in scope.
  Id pure(const Instruction& instruction);
  [[nodiscard]] const Instruction& at(Id id) const { return kernel_.code[id]; }
  int text(const std::string& text);
  void forget_since(Id start);
  Id access(Op op, Type type, const std::array<Id, 3>& operands, int buffer, Caching caching);
  Id on_counter(Op op, Type type, const std::array<Id, 3>& operands, int buffer);

  Index atom(Id id, Range range);
  Id integer(std::int64_t value, Type type);
  Id converted(Id id, Type type);
  Id sum(const std::vector<Index::Term>& terms, Type type);
  Id value_of(const Index& index);
  Id value_of(const Index& index, Type type) { return converted(value_of(index), type); }
  Id value_of(const Real& real, Type type);

  // Twofold numbers. Each is an Op::pair of its terms, which nothing uses in the end.
  Number twofold(DoubleDouble constant, Type type);
  Number written_out(const Instruction& instruction);
  // A twofold number as the pair that buffers and variables hold, and the reverse. Other types stay as they are.
  Number packed(const Number& number);
  Number unpacked(const Number& held, Type type);
  // Where one half of a pair of twofold numbers lies.
  [[nodiscard]] Index place_of_half(int buffer, const Index& index, int which) const;

  Kernel kernel_;
  std::vector<Type> elements_;  // of the buffers, as they were declared
  bool fuses_fma_ = false;
  std::map<Id, Range> ranges_;
  std::map<Key, Id> known_;
};

}  // namespace loomfft::ir

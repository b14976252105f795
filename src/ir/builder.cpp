#include "ir/builder.hpp"

#include <algorithm>
#include <cmath>

#include "core/error.hpp"

namespace loomfft::ir {
namespace {

bool has_effect(Op op) { return (op >= Op::store && op <= Op::end_loop) || op == Op::give || op == Op::comment; }

void drop_unused(std::vector<Instruction>& code) {
  std::vector<bool> used(code.size());
  const auto sweep = [&] {
    bool finds_assignments = false;
    for (std::size_t i = code.size(); i-- > 0;) {
      const bool is_read_later = code[i].op == Op::assign && used[code[i].operands[0]];
      if (!used[i] && !has_effect(code[i].op) && !is_read_later) continue;
      finds_assignments |= is_read_later && !used[i];
      used[i] = true;
      for (const Id operand : code[i].operands) {
        if (operand != no_value) used[operand] = true;
      }
    }
    return finds_assignments;
  };
  sweep();
  // In a loop, a variable may be read before it is assigned.
  for (bool repeats = std::ranges::count(code, Op::end_loop, &Instruction::op) > 0; repeats;) repeats = sweep();
  std::vector<Id> moved_to(code.size());
  Id kept = 0;
  for (std::size_t i = 0; i < code.size(); ++i) {
    if (!used[i]) continue;
    for (Id& operand : code[i].operands) operand = operand == no_value ? no_value : moved_to[operand];
    code[kept] = code[i];
    moved_to[i] = kept++;
  }
  code.resize(kept);
}

}  // namespace

Real operator-(const Real& a) { return a.id_ == no_value ? Real(-a.constant_) : Real(a.builder_, a.id_, !a.negated_); }

Real operator+(const Real& a, const Real& b) {
  if (a.id_ == no_value && b.id_ == no_value) return a.constant_ + b.constant_;
  if (a.is(0)) return b;
  if (b.is(0)) return a;
  const Real& variable = a.id_ == no_value ? b : a;
  Builder& builder = *variable.builder_;
  const Type type = builder.at(variable.id_).type;
  for (const auto& [product, other] : {std::pair(a, b), std::pair(b, a)}) {
    if (product.id_ == no_value || builder.at(product.id_).op != Op::multiply) continue;
    const std::array factors = builder.at(product.id_).operands;
    const Id first = builder.value_of(Real(&builder, factors[0], product.negated_), type);
    return {&builder, builder.pure({Op::fma, type, {first, factors[1], builder.value_of(other, type)}})};
  }
  return {&builder, builder.pure({Op::add, type, {builder.value_of(a, type), builder.value_of(b, type), no_value}})};
}

Real operator*(const Real& a, const Real& b) {
  if (a.id_ == no_value) return b.id_ == no_value ? Real(a.constant_ * b.constant_) : b * a;
  if (b.is(0)) return 0;
  if (b.is(1) || b.is(-1)) return b.is(1) ? a : -a;
  Builder& builder = *a.builder_;
  const Type type = builder.at(a.id_).type;
  const bool negative = b.id_ == no_value ? b.constant_.high < 0 : b.negated_;
  const Id magnitude = builder.value_of(negative ? -b : b, type);
  return {&builder, builder.pure({Op::multiply, type, {a.id_, magnitude, no_value}}), a.negated_ != negative};
}

Builder::Builder(std::string name, int threads, int subgroup) {
  kernel_.name = std::move(name);
  kernel_.threads = threads;
  kernel_.subgroup = subgroup;
}

int Builder::buffer(std::string name, Type element, Space space, std::int64_t size) {
  const Type number = is_pair(element) ? half_of(element) : element;
  const Type held = is_twofold(number) ? pair_of(term_of(number)) : element;
  ensure(space != Space::shared || kernel_.shared_bytes() % bytes_of(held) == 0, "shared buffers are aligned");
  kernel_.buffers.push_back({std::move(name), held, space, size * bytes_of(element) / bytes_of(held)});
  elements_.push_back(element);
  return static_cast<int>(kernel_.buffers.size()) - 1;
}

Number Builder::parameter(const std::string& name, Type type) {
  kernel_.scalars.push_back({name, type});
  return {this, pure({.op = Op::scalar, .type = type, .integer = std::ssize(kernel_.scalars) - 1})};
}

Condition Builder::flag(const std::string& name) { return {this, parameter(name, Type::boolean).id_}; }

void Builder::give(const Number& result) { append({Op::give, result.type(), {result.id_, no_value, no_value}}); }

void Builder::give(const Condition& result) {
  give(Number(this, result.id_ != no_value ? result.id_ : integer(result.constant_ ? 1 : 0, Type::boolean)));
}

Index Builder::scalar(const std::string& name, Range range) {
  return atom(parameter(name, type_for(range)).id_, range);
}

Index Builder::thread() { return named(atom(pure({Op::thread, Type::i32}), {0, kernel_.threads - 1}), "thread_id"); }

Index Builder::group(std::int64_t max_groups) {
  ensure(max_groups <= INT32_MAX, "work groups are numbered in 32 bits");
  return named(atom(pure({Op::group, Type::i32}), {0, max_groups - 1}), "group_id");
}

Index Builder::named(const Index& index, const std::string& name) {
  if (index.is_constant()) return index;
  const Id id = value_of(index);
  if (at(id).name < 0) kernel_.code[id].name = text(name);
  return index;
}

// In shared memory the halves lie apart, so that neighbouring threads meet neighbouring banks.
Index Builder::place_of_half(int buffer, const Index& index, int which) const {
  const Buffer& held = kernel_.buffers[buffer];
  return held.space == Space::shared ? index + held.size / 2 * which : index * 2 + which;
}

Pair Builder::load(int buffer, const Index& index, const Condition& condition, Caching caching) {
  if (condition.never()) return {0, 0};
  const Number zero = number(Real(), half_of(elements_[buffer]));
  if (is_twofold(zero.type())) {
    return {real(load(buffer, place_of_half(buffer, index, 0), condition, zero, caching)),
            real(load(buffer, place_of_half(buffer, index, 1), condition, zero, caching))};
  }
  const Number both = load(buffer, index, condition, pair(zero, zero), caching);
  return {real(half(both, 0)), real(half(both, 1))};
}

void Builder::store(int buffer, const Index& index, const Pair& value, const Condition& condition, Caching caching) {
  if (condition.never()) return;
  const Type type = half_of(elements_[buffer]);
  const Number first(this, value_of(value.first, type));
  const Number second(this, value_of(value.second, type));
  if (!is_twofold(type)) return store(buffer, index, pair(first, second), condition, caching);
  store(buffer, place_of_half(buffer, index, 0), first, condition, caching);
  store(buffer, place_of_half(buffer, index, 1), second, condition, caching);
}

Number Builder::load_number(int buffer, const Index& index) {
  const Type type = widened(kernel_.buffers[buffer].element);
  return unpacked({this, append({Op::load, type, {value_of(index), no_value, no_value}, buffer})}, elements_[buffer]);
}

Number Builder::load(int buffer, const Index& index, const Condition& condition, const Number& otherwise,
                     Caching caching) {
  const Number held = packed(otherwise);
  ensure(held.type() == widened(kernel_.buffers[buffer].element), "a load has one type");
  if (condition.never()) return otherwise;
  const std::array operands{value_of(index), condition.id_, condition.always() ? no_value : held.id_};
  return unpacked({this, access(Op::load, held.type(), operands, buffer, caching)}, otherwise.type());
}

void Builder::store(int buffer, const Index& index, const Number& value, const Condition& condition, Caching caching) {
  const Number held = packed(value);
  ensure(held.type() == widened(kernel_.buffers[buffer].element), "a store has its buffer's type");
  if (!condition.never()) access(Op::store, Type::none, {value_of(index), held.id_, condition.id_}, buffer, caching);
}

void Builder::accumulate(int buffer, const Index& index, const Number& value, const Condition& condition) {
  const Buffer& sums = kernel_.buffers[buffer];
  ensure(is_float(sums.element) && sums.element == value.type() && sums.space == Space::global,
         "floats accumulate in a global buffer of their type");
  if (!condition.never()) append({Op::accumulate, Type::none, {value_of(index), value.id_, condition.id_}, buffer});
}

Id Builder::access(Op op, Type type, const std::array<Id, 3>& operands, int buffer, Caching caching) {
  const Space space = kernel_.buffers[buffer].space;
  ensure(caching == Caching::usual || space == Space::global ||
             (space == Space::read_only && caching == Caching::streamed),
         "only device memory is streamed, and only global buffers are coherent");
  return append({.op = op, .type = type, .operands = operands, .integer = buffer, .caching = caching});
}

Id Builder::on_counter(Op op, Type type, const std::array<Id, 3>& operands, int buffer) {
  const Buffer& counters = kernel_.buffers[buffer];
  ensure(counters.element == Type::i32 && counters.space == Space::global, "counters are a global buffer of i32");
  return access(op, type, operands, buffer, op == Op::draw ? Caching::usual : Caching::coherent);
}

Index Builder::draw(int buffer, const Index& index, Range range, const Condition& condition) {
  ensure(type_for(range) == Type::i32, "a counter has 32 bits");
  if (condition.never()) return range.low;
  const std::array operands{value_of(index), condition.id_,
                            condition.always() ? no_value : integer(range.low, Type::i32)};
  return atom(on_counter(Op::draw, Type::i32, operands, buffer), range);
}

void Builder::signal(int buffer, const Index& index) {
  on_counter(Op::signal, Type::none, {value_of(index), no_value, no_value}, buffer);
}

void Builder::await(int buffer, const Index& index, const Index& least) {
  on_counter(Op::await, Type::none, {value_of(index), value_of(least, Type::i32), no_value}, buffer);
}

void Builder::barrier() { append({Op::barrier}); }

void Builder::device_barrier() { append({Op::device_barrier}); }

void Builder::comment(const std::string& text) { append({.op = Op::comment, .integer = this->text(text)}); }

void Builder::when(const Condition& condition, const std::function<void()>& body) {
  if (condition.never()) return;
  if (condition.always()) return body();
  const Id start = append({Op::begin_if, Type::none, {condition.id_, no_value, no_value}});
  const std::map<Id, Range> outer_ranges = ranges_;
  if (const Instruction& test = at(condition.id_);
      test.op == Op::less && ranges_.contains(test.operands[0]) && at(test.operands[1]).op == Op::constant) {
    std::int64_t& high = ranges_[test.operands[0]].high;
    high = std::min(high, at(test.operands[1]).integer - 1);
  }
  body();
  append({Op::end_if});
  ranges_ = outer_ranges;
  forget_since(start);
}

void Builder::forget_since(Id start) {
  for (Id id = start; id < std::ssize(kernel_.code); ++id) known_.erase(key_of(at(id)));
}

void Builder::when(const Condition& condition, std::vector<Real>& carried, Type type,
                   const std::function<void()>& body) {
  if (condition.always() || condition.never()) return when(condition, body);
  std::vector<Id> variables;
  variables.reserve(carried.size());
  for (const Real& value : carried) {
    const Number first = packed({this, value_of(value, type)});
    variables.push_back(append({Op::variable, first.type(), {first.id_, no_value, no_value}}));
  }
  when(condition, [&] {
    body();
    ensure(carried.size() <= variables.size(), "what is carried out of an if was carried in");
    for (std::size_t i = 0; i < carried.size(); ++i) {
      append({Op::assign, Type::none, {variables[i], packed({this, value_of(carried[i], type)}).id_, no_value}});
    }
  });
  for (std::size_t i = 0; i < carried.size(); ++i) {
    const Number last(this, append({Op::read, at(variables[i]).type, {variables[i], no_value, no_value}}));
    carried[i] = Real(this, unpacked(last, type).id_);
  }
}

Kernel Builder::finish() && {
  drop_unused(kernel_.code);
  if (std::ranges::count(kernel_.code, Op::shuffle, &Instruction::op) == 0) kernel_.subgroup = 0;
  return std::move(kernel_);
}

Builder::Key Builder::key_of(const Instruction& instruction) {
  return {instruction.op, instruction.type, instruction.operands, instruction.integer, instruction.real};
}

Id Builder::append(const Instruction& instruction) {
  kernel_.code.push_back(instruction);
  return static_cast<Id>(kernel_.code.size()) - 1;
}

Id Builder::pure(const Instruction& instruction) {
  if (is_twofold(instruction.type) && instruction.op != Op::pair) return written_out(instruction).id_;
  const auto [entry, is_new] = known_.try_emplace(key_of(instruction), no_value);
  if (is_new) entry->second = append(instruction);
  return entry->second;
}

int Builder::text(const std::string& text) {
  kernel_.texts.push_back(text);
  return static_cast<int>(kernel_.texts.size()) - 1;
}

Id Builder::value_of(const Real& real, Type type) {
  if (real.id_ != no_value) {
    ensure(at(real.id_).type == type, "precisions do not mix");
    return real.negated_ ? pure({Op::negate, type, {real.id_, no_value, no_value}}) : real.id_;
  }
  if (is_twofold(type)) return twofold(real.constant_, type).id_;
  const double rounded = type == Type::f32 ? static_cast<float>(real.constant_.high) : real.constant_.high;
  return pure({.op = Op::constant, .type = type, .real = rounded == 0 ? 0 : rounded});
}

}  // namespace loomfft::ir

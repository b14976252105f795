// Variables and loops for the builder.
#include "core/error.hpp"
#include "ir/builder.hpp"

namespace loomfft::ir {

Number Variable::get() const {
  return {builder_, builder_->append({Op::read, builder_->at(id_).type, {id_, no_value, no_value}})};
}

void Variable::set(const Number& value) const {
  ensure(value.type() == builder_->at(id_).type, "types do not mix");
  builder_->append({Op::assign, Type::none, {id_, value.id_, no_value}});
}

Index Variable::index() const { return builder_->index(get(), range_); }

void Variable::set(const Index& value) const { set(builder_->number(value, builder_->at(id_).type)); }

Variable Builder::variable(const Number& first) {
  ensure(first.type() < Type::two_f32, "a variable is not twofold");
  Variable made;
  made.builder_ = this;
  made.id_ = append({Op::variable, first.type(), {first.id_, no_value, no_value}});
  return made;
}

Variable Builder::variable(const Index& first, Range range) {
  Variable made = variable(number(first, type_for(range)));
  made.range_ = range;
  return made;
}

void Builder::loop(const std::function<Condition()>& goes_on, const std::function<void()>& body) {
  const Id start = append({Op::begin_loop});
  const Condition condition = goes_on();
  ensure(!condition.always(), "a loop ends");
  append({Op::go_on, Type::none, {condition.never() ? integer(0, Type::boolean) : condition.id_, no_value, no_value}});
  if (!condition.never()) body();
  append({Op::end_loop});
  forget_since(start);
}

void Builder::for_each(const Index& first, const Index& end, const Index& step,
                       const std::function<void(const Index&)>& body) {
  if ((first < end).never()) return;
  if ((first + step < end).never()) return when(first < end, [&] { body(first); });
  const Range taken{first.range().low, end.range().high - 1};
  const Variable counter = variable(first, {taken.low, std::max(first.range().high, taken.high + step.range().high)});
  loop([&] { return counter.index() < end; },
       [&] {
         const Index current = index(counter.get(), taken);
         body(current);
         counter.set(current + step);
       });
}

}  // namespace loomfft::ir

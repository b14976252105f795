// Interprets a Routine, for any of the numbers in numbers-inl.hpp. A boolean is a mask in its slot's first term.
//
// simd.cpp includes this once for each instruction set.

template <class Number>
class Evaluator {
 public:
  Evaluator(const Evaluation& loop, const Tile& tile)
      : loop_(loop),
        slots_(static_cast<T*>(tile.slots)),
        registers_{tile.code,   tile.operands, tile.index, slots_ + per_slot * tile.code.registers,
                   tile.ranges, tile.ahead},
        bounds_(loop.limits, tile) {}

  HWY_NOINLINE void run() const {
    const Routine& routine = loop_.routine;
    if (routine.product != Routine::Product::none) return multiply();
    for (const Routine::Operation& operation : routine.uniform) perform(operation, 1);
    for (std::size_t first = 0; first < loop_.slots.size(); first += routine.block) {
      const std::size_t count = std::min<std::size_t>(routine.block, loop_.slots.size() - first);
      fill_inputs(first, count);
      for (const Routine::Operation& operation : routine.varying) perform(operation, count);
      deliver(first, count);
    }
  }

 private:
  using T = typename Number::Term;
  using V = typename Number::Value;
  using Term = Vector<T>;
  using Op = ExpressionCode::Op;
  static constexpr hn::ScalableTag<T> tag{};
  static constexpr hn::ScalableTag<hwy::MakeUnsigned<T>> bits{};
  static constexpr std::int64_t lanes = lanes_of<T>;
  static constexpr std::int64_t per_slot = Number::terms * lanes;
  static constexpr int fraction_bits = std::numeric_limits<T>::digits - 1;
  static constexpr int bias = std::numeric_limits<T>::max_exponent - 1;
  // Added to a small natural number, it leaves that in the lowest bits.
  static constexpr T integral = static_cast<T>(std::int64_t{1} << fraction_bits);

  [[nodiscard]] HWY_INLINE T* at(Routine::Register place) const {
    return static_cast<T*>(registers_.slots) + per_slot * place.slot;
  }
  static HWY_INLINE Term leading(const T* slot) { return hn::Load(tag, slot); }
  static HWY_INLINE V widened(Term term) {
    if constexpr (Number::terms == 1) {
      return term;
    } else {
      return {term, hn::Zero(tag)};
    }
  }
  static HWY_INLINE V selected(hn::Mask<hn::ScalableTag<T>> mask, const V& yes, const V& no) {
    if constexpr (Number::terms == 1) {
      return hn::IfThenElse(mask, yes, no);
    } else {
      return {hn::IfThenElse(mask, yes.high, no.high), hn::IfThenElse(mask, yes.low, no.low)};
    }
  }
  static HWY_INLINE V only_in(LaneRange present, const V& value) {
    if (present.end - present.begin == lanes) return value;
    return selected(hn::AndNot(hn::FirstN(tag, present.begin), hn::FirstN(tag, present.end)), value,
                    widened(hn::Zero(tag)));
  }
  static V constant(DoubleDouble number) {
    const auto high = static_cast<T>(number.high);
    return std::isfinite(high) ? Number::constant(number) : widened(hn::Set(tag, high));
  }

  // One sweep, as for a table's factors.
  void multiply() const {
    const Cursor from = bounds_.along(loop_.offsets[0], registers_);
    const auto* array = static_cast<const T*>(registers_.operands.extras[loop_.routine.reads[0].array]);
    const std::int64_t step = Number::terms * from.per_lane();
    const std::int64_t distance = per_slot * loop_.distance;
    const bool conjugate = loop_.routine.product == Routine::Product::conjugate;
    const bool is_complex = loop_.reals == 2;
    T* const slots = slots_;
    std::size_t i = 0;
    for (const Slot slot : loop_.slots) {
      const LaneRange present = from.present(i);
      const std::int64_t offset = Number::terms * from.offset(i++);
      V re;
      V im;
      if (step == 0 && present.end > 0) {
        re = Number::broadcast(array + offset);
        im = Number::broadcast(array + offset + Number::terms);
      } else {
        HWY_ALIGN std::array<T, 2 * per_slot> factor;
        gather<2 * Number::terms>(array, offset, step, present, factor.data());
        re = Number::read(factor.data());
        im = Number::read(factor.data() + per_slot);
      }
      if (conjugate) im = Number::negated(im);
      T* const parts = slots + per_slot * slot;
      const V a = Number::read(parts);
      const V b = Number::read(parts + per_slot);
      Number::write(only_in(present, neg_mul_add(b, im, a * re)), parts + distance);
      if (is_complex) Number::write(only_in(present, mul_add(b, re, a * im)), parts + distance + per_slot);
    }
  }

  void fill_inputs(std::size_t first, std::size_t count) const {
    const Routine& routine = loop_.routine;
    const T* part = slots_;
    for (const Routine::Register place : routine.x) {
      T* to = at(place);
      for (const Slot slot : std::span(loop_.slots).subspan(first, count)) {
        Number::write(Number::read(part + per_slot * slot), to);
        to += per_slot * place.step;
      }
      part += per_slot;
    }
    for (std::size_t i = 0; i < routine.indices.size(); ++i) {
      fill_index(bounds_.along(loop_.indices[i], registers_).after(first), routine.indices[i].result, count);
    }
    for (std::size_t i = 0; i < routine.reads.size(); ++i) {
      const Routine::Read& read = routine.reads[i];
      run_load<Number>({registers_.operands.extras[read.array], read.format.storage, read.format.reals(),
                        bounds_.along(loop_.offsets[i], registers_).after(first), std::span(read.slots).first(count)},
                       registers_);
    }
  }

  void fill_index(Cursor index, Routine::Register place, std::size_t count) const {
    constexpr std::int64_t small = std::int64_t{1} << fraction_bits;  // the sum of two such integers is exact
    const std::int64_t per_lane = index.per_lane();
    const bool has_small_steps = std::abs(per_lane) < small / lanes;
    const Term steps = hn::Iota(tag, 0) * hn::Set(tag, static_cast<T>(per_lane));
    T* to = at(place);
    for (std::size_t j = 0; j < count; ++j, to += per_slot * place.step) {
      const std::int64_t start = index.offset(j);
      Number::write(widened(hn::Set(tag, static_cast<T>(start)) + steps), to);
      if (has_small_steps && std::abs(start) < small) continue;
      for (std::int64_t lane = index.present(j).begin; lane < index.present(j).end; ++lane) {
        const std::int64_t value = start + lane * per_lane;
        to[lane] = static_cast<T>(value);
        if (Number::terms == 2) to[lanes + lane] = static_cast<T>(value - static_cast<std::int64_t>(to[lane]));
      }
    }
  }

  // `compute` takes the slots of the three operands.
  template <class Compute>
  HWY_INLINE void for_block(const Routine::Operation& operation, std::size_t count, const Compute& compute) const {
    const auto [a, b, c] = operation.operands;
    const Routine::Register result = operation.result;
    T* const slots = at({});
    for (std::int64_t j = 0; j < static_cast<std::int64_t>(count); ++j) {
      const auto of = [&](Routine::Register place) { return slots + per_slot * (place.slot + j * place.step); };
      Number::write(compute(of(a), of(b), of(c)), of(result));
    }
  }

  // A lambda needs HWY_ATTR to be compiled for this instruction set.
#define LOOM_FOR_BLOCK(value)                                                                          \
  for_block(operation, count,                                                                          \
            [&]([[maybe_unused]] const T* a, [[maybe_unused]] const T* b, [[maybe_unused]] const T* c) \
                HWY_ATTR { return value; })

  HWY_NOINLINE void perform(const Routine::Operation& operation, std::size_t count) const {
    switch (operation.op) {
      case Op::constant:
        return Number::write(constant(operation.number), at(operation.result));
      case Op::scalar:
        return Number::write(constant(registers_.operands.scalars[operation.scalar]), at(operation.result));
      case Op::negate:
        return LOOM_FOR_BLOCK(Number::negated(Number::read(a)));
      case Op::add:
        return LOOM_FOR_BLOCK(Number::read(a) + Number::read(b));
      case Op::multiply:
        return LOOM_FOR_BLOCK(Number::read(a) * Number::read(b));
      case Op::multiply_add:
        return LOOM_FOR_BLOCK(mul_add(Number::read(a), Number::read(b), Number::read(c)));
      case Op::select:
        return LOOM_FOR_BLOCK(selected(hn::MaskFromVec(leading(a)), Number::read(b), Number::read(c)));
      case Op::divide:
        return LOOM_FOR_BLOCK(widened(leading(a) / leading(b)));
      case Op::square_root:
        return LOOM_FOR_BLOCK(widened(hn::Sqrt(leading(a))));
      case Op::round:
        return LOOM_FOR_BLOCK(widened(hn::Round(leading(a))));
      case Op::exponent:
        return LOOM_FOR_BLOCK(widened(exponent(leading(a))));
      case Op::power_of_two:
        return LOOM_FOR_BLOCK(widened(power_of_two(leading(a))));
      case Op::less:
        return LOOM_FOR_BLOCK(widened(hn::VecFromMask(tag, leading(a) < leading(b))));
      case Op::equal:
        return LOOM_FOR_BLOCK(widened(hn::VecFromMask(tag, leading(a) == leading(b))));
      case Op::both:
        return LOOM_FOR_BLOCK(widened(hn::And(leading(a), leading(b))));
      case Op::either:
        return LOOM_FOR_BLOCK(widened(hn::Or(leading(a), leading(b))));
      case Op::opposite:
        return LOOM_FOR_BLOCK(widened(hn::Not(leading(a))));
      case Op::x:
      case Op::index:
      case Op::reference:
        ensure(false, "a routine's inputs are not among its operations");
    }
  }
#undef LOOM_FOR_BLOCK

  static HWY_INLINE Term exponent(Term a) {
    const Term field = hn::BitCast(tag, hn::ShiftRight<fraction_bits>(hn::BitCast(bits, hn::Abs(a))));
    return hn::Or(field, hn::Set(tag, integral)) - hn::Set(tag, integral + bias);
  }
  static HWY_INLINE Term power_of_two(Term a) {
    return hn::BitCast(tag, hn::ShiftLeft<fraction_bits>(hn::BitCast(bits, a + hn::Set(tag, integral + bias))));
  }

  void deliver(std::size_t first, std::size_t count) const {
    const Cursor bounds = bounds_;
    for (int real = 0; real < loop_.reals; ++real) {
      const Routine::Register place = loop_.routine.value[real];
      const T* from = at(place);
      T* const part = slots_ + per_slot * (loop_.distance + real);
      std::size_t i = first;
      for (const Slot slot : std::span(loop_.slots).subspan(first, count)) {
        Number::write(only_in(bounds.present(i++), Number::read(from)), part + per_slot * slot);
        from += per_slot * place.step;
      }
    }
  }

  const Evaluation& loop_;
  T* slots_;
  Tile registers_;  // the tile, with the routine's registers for its slots
  Cursor bounds_;
};

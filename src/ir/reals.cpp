#include "ir/reals.hpp"

#include "core/error.hpp"
#include "ir/formats.hpp"

namespace loomfft::ir {
namespace {

// An element of these is loaded and stored as one integer.
bool is_packed(Storage storage) { return bytes_of(storage) < 4; }
bool is_whole(Storage storage) { return storage == Storage::int8 || storage == Storage::int16; }
bool has_doubles(Storage storage) { return storage == Storage::fp64 || storage == Storage::double_double; }

// For the storages that are not packed.
Type type_of(Storage storage) {
  if (has_doubles(storage)) return storage == Storage::fp64 ? Type::f64 : Type::two_f64;
  return storage == Storage::fp32 ? Type::f32 : Type::two_f32;
}

Number unpack(const Number& word, int which, Storage storage, bool by_device) {
  if (is_whole(storage)) return from_integer_bits(word, which, 8 * bytes_of(storage));
  if (storage == Storage::bf16) return from_bf16_bits(word, which);
  return by_device ? word.builder().from_fp16(word, which) : from_fp16_bits(word, which);
}

Number pack(std::vector<Number> reals, Storage storage, bool by_device) {
  ensure(!is_whole(storage), "integers are only read");
  Builder& builder = reals[0].builder();
  const bool is_fp16 = storage == Storage::fp16;
  for (Number& real : reals) real = before_16_bits(real);
  if (by_device) {
    reals.resize(2, builder.number(Real(), Type::f32));
    return builder.to_halves(is_fp16 ? Op::to_fp16 : Op::to_bf16, reals[0], reals[1]);
  }
  for (Number& real : reals) real = is_fp16 ? to_fp16_bits(real) : to_bf16_bits(real);
  return reals.size() == 1 ? reals[0] : side_by_side(reals[0], reals[1]);
}

}  // namespace

Type real_type(Precision precision) { return type_of(native_storage(precision)); }

// Two-float arithmetic is for devices whose fp64 is absent or slow, so it never uses any.
RealArray::RealArray(Builder& builder, std::string name, Space space, Storage storage, bool in_pairs,
                     Precision precision, const Limits& limits)
    : builder_(&builder),
      storage_(storage),
      count_(in_pairs ? 2 : 1),
      real_(real_type(precision)),
      by_words_(has_doubles(storage) && !needs_fp64(precision) && (!limits.has_fp64 || is_twofold(precision))),
      by_device_(storage == Storage::fp16 ? limits.converts_fp16 : limits.rounds_to_bf16),
      buffer_(builder.buffer(std::move(name), element(), space)) {
  builder.rely_on_fma(limits.fuses_fma);
  if (is_narrow(element()) && !limits.has_narrow_storage) {
    fail(
        Status::unsupported,
        "{} {} needs buffers of 8-bit and 16-bit integers, which the device lacks: choose wider elements, or on Vulkan "
        "enable storageBuffer8BitAccess and storageBuffer16BitAccess",
        in_pairs ? "interleaved" : "real or split", name_of(storage));
  }
}

RealArray RealArray::with(Caching caching) const {
  RealArray copy = *this;
  copy.caching_ = caching;
  return copy;
}

Type RealArray::element() const {
  if (by_words_) return Type::u32x2;
  if (!is_packed(storage_)) return count_ == 2 ? pair_of(type_of(storage_)) : type_of(storage_);
  const int bytes = count_ * bytes_of(storage_);
  return bytes == 1 ? Type::u8 : bytes == 2 ? Type::u16 : Type::u32;
}

// Zero has no bits set in any storage. A double-double's low term is too small to matter to floats.
std::vector<Number> RealArray::load_reals(const Index& index, const Condition& condition) const {
  Builder& builder = *builder_;
  const Number no_bits = builder.number(Index(0), Type::u32);
  std::vector<Number> reals;
  if (by_words_) {
    const Number zero = builder.pair(no_bits, no_bits);
    for (int i = 0; i < count_; ++i) {
      const Number bits =
          builder.load(buffer_, (index * count_ + i) * (bytes_of(storage_) / 8), condition, zero, caching_);
      reals.push_back(from_fp64_bits(bits, real_));
    }
  } else if (is_packed(storage_)) {
    const Number word = builder.load(buffer_, index, condition, no_bits, caching_);
    for (int i = 0; i < count_; ++i) reals.push_back(unpack(word, i, storage_, by_device_));
  } else if (count_ == 2) {
    const auto [first, second] = builder.load(buffer_, index, condition, caching_);
    reals = {builder.number(first, type_of(storage_)), builder.number(second, type_of(storage_))};
  } else {
    reals = {builder.load(buffer_, index, condition, builder.number(Real(), type_of(storage_)), caching_)};
  }
  for (Number& real : reals) {
    const bool drops_low = real.type() == Type::two_f64 && real_ == Type::f32;
    real = converted(drops_low ? builder.terms(real).high : real, real_);
  }
  return reals;
}

void RealArray::store_reals(const Index& index, const std::vector<Number>& reals, const Condition& condition) const {
  Builder& builder = *builder_;
  if (is_packed(storage_)) return builder.store(buffer_, index, pack(reals, storage_, by_device_), condition, caching_);
  std::vector<Number> stored;
  for (const Number& real : reals) {
    stored.push_back(by_words_ ? to_fp64_bits(real) : converted(real, type_of(storage_)));
    if (by_words_ && storage_ == Storage::double_double) {
      const Number no_bits = builder.number(Index(0), Type::u32);
      stored.push_back(builder.pair(no_bits, no_bits));
    }
  }
  if (count_ == 2 && !by_words_) {
    return builder.store(buffer_, index, Pair{builder.real(stored[0]), builder.real(stored[1])}, condition, caching_);
  }
  for (int i = 0; i < std::ssize(stored); ++i) {
    builder.store(buffer_, index * std::ssize(stored) + i, stored[i], condition, caching_);
  }
}

Real RealArray::load_one(const Index& index, const Condition& condition) const {
  ensure(count_ == 1, "an array of pairs is read in pairs");
  return condition.never() ? Real() : builder_->real(load_reals(index, condition)[0]);
}

Pair RealArray::load_pair(const Index& index, const Condition& condition) const {
  ensure(count_ == 2, "an array of single reals is read singly");
  if (condition.never()) return {};
  const std::vector<Number> reals = load_reals(index, condition);
  return {builder_->real(reals[0]), builder_->real(reals[1])};
}

void RealArray::store(const Index& index, const Real& value, const Condition& condition) const {
  ensure(count_ == 1, "an array of pairs is written in pairs");
  store_reals(index, {builder_->number(value, real_)}, condition);
}

void RealArray::store(const Index& index, const Pair& value, const Condition& condition) const {
  ensure(count_ == 2, "an array of single reals is written singly");
  store_reals(index, {builder_->number(value.first, real_), builder_->number(value.second, real_)}, condition);
}

Real or_zero(Builder& builder, const Condition& condition, const Real& a, Type type) {
  if (condition.always() || condition.never()) return condition.always() ? a : Real();
  const Number zero = builder.number(Real(), type);
  return builder.real(select(condition, builder.number(a, type), zero));
}

}  // namespace loomfft::ir

// Plans, and the check of their arrays' element types. Include it through loomfft.hpp.
#pragma once

#include <array>
#include <complex>
#include <cstdint>
#include <initializer_list>
#include <memory>
#include <string>
#include <type_traits>
#include <vector>

#include "launch.hpp"
#include "problem.hpp"

namespace loom {

// One of a plan's two arrays. loom_array_info documents the fields.
struct ArrayInfo {
  std::vector<std::int64_t> shape;
  std::uint64_t bytes;
  std::uint64_t offset;
  Storage storage;
  Layout layout;
  int element_bytes;

  // The size of a Buffer of such elements that holds it.
  [[nodiscard]] std::size_t elements() const {
    return static_cast<std::size_t>(bytes / static_cast<std::uint64_t>(element_bytes));
  }
};

namespace detail {
template <class T>
inline constexpr bool is_complex = false;
template <class Real>
inline constexpr bool is_complex<std::complex<Real>> = true;

template <class T>
constexpr Storage storage_of() {
  if constexpr (is_complex<T>) return storage_of<typename T::value_type>();
  if (std::is_same_v<T, float>) return Storage::fp32;
  if (std::is_same_v<T, double>) return Storage::fp64;
  if (std::is_same_v<T, std::int8_t>) return Storage::int8;
  return std::is_same_v<T, std::int16_t> ? Storage::int16 : Storage::by_default;
}

template <class T>
concept Number = (storage_of<T>() != Storage::by_default);

// What an element is, in a plan's array or by its type.
struct Element {
  Storage storage;
  bool is_interleaved;
  std::size_t bytes;

  static Element in(const ArrayInfo& array) {
    return {array.storage, array.layout == Layout::interleaved, static_cast<std::size_t>(array.element_bytes)};
  }
  template <class T>
  static Element of() {
    return {storage_of<T>(), is_complex<T>, sizeof(T)};
  }

  // C++ has no names for halves and double-doubles, so they come as bits in a std::uint16_t, or as structs.
  template <class T>
  [[nodiscard]] bool is() const {
    if (Number<T>) return storage == storage_of<T>() && is_interleaved == is_complex<T>;
    if (std::is_arithmetic_v<T>) return sizeof(T) == 2 && (storage == Storage::fp16 || storage == Storage::bf16);
    return sizeof(T) == bytes;
  }

  [[nodiscard]] std::string name() const {
    constexpr std::array names{"", "fp16", "bf16", "fp32", "fp64", "double-double", "int8", "int16"};
    // A later library may import a plan with a storage that this header lacks.
    const auto number = static_cast<std::size_t>(storage);
    if (number == 0 || number >= names.size()) return "another type, of " + std::to_string(bytes) + " bytes";
    return (is_interleaved ? "complex " : "real ") + std::string(names[number]);
  }
};

template <class Get, class... Arguments>
ArrayInfo array_info(Get get, Arguments... arguments) {
  loom_array_info info{};
  info.size = sizeof info;
  check(get(arguments..., &info));
  return {.shape = {info.shape, info.shape + info.rank},
          .bytes = info.bytes,
          .offset = info.offset,
          .storage = static_cast<Storage>(info.storage),
          .layout = static_cast<Layout>(info.layout),
          .element_bytes = info.element_bytes};
}

[[noreturn]] inline void refuse_type(const std::string& array, const Element& given, const Element& planned) {
  throw Error(StatusCode::invalid_argument, array + " holds " + given.name() + ", but the plan's " + array + " is " +
                                                planned.name() + ": pass that type, or plan with another precision, " +
                                                array + "_storage or " + array + "_layout");
}

// The members that plans and convolutions have in common. `Calls` names their C functions.
template <class Calls>
class Launchable {
 public:
  void launch(const Launch& launch) const { launch_with(Calls::launch, handle(), launch); }

  // For the device's own handles, such as float2* on CUDA.
  void execute(const void* input, void* output, void* queue = nullptr) const {
    launch({.input = input, .output = output, .queue = queue});
  }

  // These also check the element types against the plan's, and the sizes of Buffers. In place, an array that is passed
  // as both may have the type of either side.
  template <Number In, Number Out>
  void execute(const In* input, Out* output, void* queue = nullptr) const {
    check_types<In, Out>();
    launch({.input = input, .output = output, .queue = queue});
  }
  template <class In, class Out>
  void execute(const Buffer<In>& input, Buffer<Out>& output, void* queue = nullptr) const {
    execute(input, output, Launch{.queue = queue});
  }
  // As in execute(input, output, {.arrays = {window}, .scalars = {0.5}}).
  template <class In, class Out>
  void execute(const Buffer<In>& input, Buffer<Out>& output, Launch rest) const {
    check_types<In, Out>();
    rest.input = input.handle();
    rest.input_bytes = Operand(input).bytes;
    rest.output = output.handle();
    rest.output_bytes = Operand(output).bytes;
    launch(rest);
  }

  [[nodiscard]] ArrayInfo input_info(std::int64_t batch_count = LOOM_PLANNED_BATCH) const {
    return array_info(Calls::input_info, handle(), batch_count);
  }
  [[nodiscard]] ArrayInfo output_info(std::int64_t batch_count = LOOM_PLANNED_BATCH) const {
    return array_info(Calls::output_info, handle(), batch_count);
  }
  [[nodiscard]] std::uint64_t scratch_bytes(std::int64_t batch_count = LOOM_PLANNED_BATCH) const {
    std::uint64_t bytes = 0;
    check(Calls::scratch_bytes(handle(), batch_count, &bytes));
    return bytes;
  }
  [[nodiscard]] std::string explain() const { return text(Calls::explain); }
  [[nodiscard]] std::string source() const { return text(Calls::source); }
  [[nodiscard]] typename Calls::Handle* handle() const noexcept { return handle_.get(); }

 protected:
  template <class Plain>
  Launchable(const Device& device, const Plain* problem) : Launchable(created(device, problem), problem->placement) {}
  Launchable(typename Calls::Handle* owned, loom_placement placement)
      : handle_(owned, Calls::release),
        input_(Element::in(input_info())),
        output_(Element::in(output_info())),
        in_place_(placement == LOOM_IN_PLACE) {}

 private:
  template <class Plain>
  static typename Calls::Handle* created(const Device& device, const Plain* problem) {
    typename Calls::Handle* result = nullptr;
    check(Calls::create(device.handle(), problem, &result));
    return result;
  }

  template <class In, class Out>
  void check_types() const {
    const bool input_fits = input_.is<In>();
    const bool output_fits = output_.is<Out>();
    if (in_place_ && std::is_same_v<In, Out> && (input_fits || output_fits)) return;
    if (!input_fits) refuse_type("input", Element::of<In>(), input_);
    if (!output_fits) refuse_type("output", Element::of<Out>(), output_);
  }

  template <class Get>
  [[nodiscard]] std::string text(Get get) const {
    const char* result = nullptr;
    check(get(handle(), &result));
    return result;
  }

  std::shared_ptr<typename Calls::Handle> handle_;
  Element input_{};
  Element output_{};
  bool in_place_;
};

// Marks the constructors that take over a handle.
struct Adopt {};

struct PlanCalls {
  using Handle = loom_plan;
  static constexpr auto create = loom_plan_create;
  static constexpr auto release = loom_plan_release;
  static constexpr auto launch = loom_plan_launch;
  static constexpr auto input_info = loom_plan_get_input_info;
  static constexpr auto output_info = loom_plan_get_output_info;
  static constexpr auto scratch_bytes = loom_plan_scratch_bytes;
  static constexpr auto explain = loom_plan_explain;
  static constexpr auto source = loom_plan_source;
};
}  // namespace detail

// Copies share one plan.
class Plan : public detail::Launchable<detail::PlanCalls> {
 public:
  Plan(const Device& device, const Problem& problem) : Launchable(device, detail::PlainProblem(problem).get()) {}

  // The common case: every axis of a packed row-major array, out of place.
  Plan(const Device& device, std::initializer_list<std::int64_t> shape, Precision precision = Precision::fp32,
       Direction direction = Direction::forward)
      : Plan(device, Problem{.axes = row_major(shape), .precision = precision, .direction = direction}) {}

  Plan(detail::Adopt /*tag*/, loom_plan* owned, loom_placement placement) : Launchable(owned, placement) {}
};

}  // namespace loom

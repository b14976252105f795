// The jobs that are more than a transform. The peers' modules include this too, so it needs nothing to be linked.
#pragma once

#include <bit>

#include "bench/job.hpp"

namespace loomfft::bench {

// In the order of their numbers in loomfft_convolution.h.
enum class Mode { full, same, valid, causal, circular };

inline constexpr std::array mode_names{"full", "same", "valid", "causal", "circular"};

constexpr const char* name_of(Mode mode) { return mode_names[static_cast<std::size_t>(mode)]; }

inline std::int64_t elements_in(const Shape& shape) { return Job{shape}.item_elements(); }

// Row-major arrays, one after another. Each has its data in the first corner of its room.
struct Items {
  std::int64_t count = 1;
  Shape shape;
  Shape room;
  Format format;

  [[nodiscard]] std::int64_t item_bytes() const { return elements_in(room) * format.element_bytes(); }
  [[nodiscard]] std::int64_t bytes() const { return count * item_bytes(); }
};

// Convolves batch x channels arrays along every axis, in fp32, with a filter for each channel.
struct ConvolutionJob {
  Shape shape;
  Shape taps;  // no extent is above the shape's
  Mode mode = Mode::circular;
  std::int64_t batch = 1;
  std::int64_t channels = 1;
  Format format{};             // of the input and the output
  bool fixes_padding = false;  // whether loomfft must take the peers' padded shape too, which then sets the floor

  // Of the peers' transforms: powers of two, where there is a choice.
  [[nodiscard]] Shape padded() const {
    if (mode == Mode::circular) return shape;
    return by_axis(
        [&](std::uint64_t n, std::uint64_t k) { return std::bit_ceil(mode == Mode::valid ? n : n + k - 1); });
  }

  [[nodiscard]] Shape output_shape() const {
    return by_axis([&](auto n, auto k) {
      return mode == Mode::full ? n + k - 1 : mode == Mode::valid ? n - k + 1 : n;
    });
  }

  // Where the output starts, in the circular convolution of the padded shape.
  [[nodiscard]] Shape output_start() const {
    return by_axis([&](auto, auto k) { return mode == Mode::valid ? k - 1 : mode == Mode::same ? (k - 1) / 2 : 0; });
  }

  [[nodiscard]] bool is_real() const { return format.layout == Layout::real; }
  [[nodiscard]] std::int64_t items() const { return batch * channels; }

  // In place, the arrays have room for their padding. Otherwise they are packed.
  [[nodiscard]] Items input(bool in_place) const { return {items(), shape, in_place ? padded() : shape, format}; }
  [[nodiscard]] Items output(bool in_place) const {
    return {items(), output_shape(), in_place ? padded() : output_shape(), format};
  }

  // With room to become their spectra in place.
  [[nodiscard]] Items filters() const {
    Shape room = padded();
    if (is_real()) room.back() = room.back() / 2 * 2 + 2;
    return {channels, taps, room, {Storage::fp32, format.layout}};
  }

  [[nodiscard]] std::int64_t moved_bytes() const {
    return input(fixes_padding).bytes() + output(fixes_padding).bytes();
  }

 private:
  template <class Rule>
  [[nodiscard]] Shape by_axis(const Rule& rule) const {
    Shape result = shape;
    for (std::size_t i = 0; i < shape.size(); ++i) result[i] = static_cast<std::int64_t>(rule(shape[i], taps[i]));
    return result;
  }
};

// A 1-D C2C or R2C in fp32, with a real window on load and the power on store.
struct WindowJob {
  Job plain;

  [[nodiscard]] Items input() const {
    const Layout layout = plain.kind == Kind::r2c ? Layout::real : Layout::interleaved;
    return {plain.batch, plain.shape, plain.shape, {Storage::fp32, layout}};
  }
  [[nodiscard]] Items output() const {
    const Shape bins{plain.output_reals() / 2};
    return {plain.batch, bins, bins, {Storage::fp32, Layout::real}};
  }
  [[nodiscard]] Items window() const { return {1, plain.shape, plain.shape, {Storage::fp32, Layout::real}}; }
  [[nodiscard]] std::int64_t moved_bytes() const { return input().bytes() + output().bytes(); }
};

}  // namespace loomfft::bench

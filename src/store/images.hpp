// Exports, which are also the cache folder's files. The sections of version 1 are:
//
//   0. The kind: "plan", "convolution" or "kernels".
//   1. The problem's statement, or nothing.
//   2. The stamp of the library and the device.
//
// Those are for ever. The sections after them hold an image, and are read only where the stamp is the same.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "exec/compiled_image.hpp"

namespace loomfft::store {

// Of the library's sources. The build writes this function.
const char* generator_hash();

// All that an image depends on, but for its problem.
std::string stamp_of(const runtime::Device& device);

// What a tuning file keeps of a plan.
struct Winner {
  plan::Choices choices{};
  std::vector<plan::Padding> paddings{};  // of a convolution
};

// One line of JSON, which is equal for equal winners.
std::string text_of(const Winner& winner);
// Nothing if it has fields that only a later release knows.
std::optional<Winner> read_winner(const std::string& text);

using Kernels = std::vector<runtime::KernelImage>;

// `Image` is an exec::PlanImage, an exec::ConvolutionImage, or Kernels.
template <class Image>
struct Stored {
  std::string statement;
  std::optional<Image> image;  // nothing if it is stale
  bool is_tuned = false;

  [[nodiscard]] std::string write(const std::string& stamp) const;
  // Throws if `data` is damaged, or of another kind.
  static Stored read(const Blob& data, const std::string& stamp);
};

}  // namespace loomfft::store

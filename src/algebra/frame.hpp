// What every program has around its transforms: the windows' early steps, the expressions on load and store, and the
// scale.
#pragma once

#include <array>
#include <vector>

#include "algebra/windows.hpp"

namespace loomfft::algebra {

class Frame {
 public:
  explicit Frame(const Problem& problem);

  [[nodiscard]] Extents& extents() { return program_.extents; }
  [[nodiscard]] bool is_complex() const { return is_complex_; }

  // Until one is set, an axis has the same dimension on both sides, and needs no steps.
  void set_opening(Side side, int axis, Opening opening);

  // These append to the steps between the two ends. `open` and `close` are an axis's late steps.
  void append(const std::vector<Step>& steps);
  void open(int axis);
  void close(int axis);
  void become(bool is_complex);
  void scale(DoubleDouble factor);
  void scale_closely(DoubleDouble factor);  // by two terms, so that no error is common to all elements
  void pause();                             // a Dft of extent 1

  // After appended steps that made the tensor complex or real themselves.
  void has_become(bool is_complex) { is_complex_ = is_complex; }

  Program finish() &&;

 private:
  // The steps from the array inwards, the splits first.
  std::vector<Step> early_steps(Side side, std::ptrdiff_t& splits) const;
  [[nodiscard]] Dims array_dims(Side side, bool is_complex) const;
  [[nodiscard]] Apply placed(const Expression& expression, Side side) const;

  const Problem& problem_;
  Program program_;
  std::array<std::vector<Opening>, 2> openings_;
  bool is_complex_;
};

// With `index` for each of its own, but zero for those that it does not depend on.
Apply make_apply(const Expression& expression, std::vector<Form> index);

}  // namespace loomfft::algebra

// The sources and targets of a kernel's passes, in device memory.
#pragma once

#include <functional>
#include <vector>

#include "ir/reals.hpp"
#include "kernel/moves.hpp"
#include "kernel/signature.hpp"

namespace loomfft::kernel {

class DeviceArray {
 public:
  // Calls `use` once; or, if only the launch tells whether pairs are aligned, once for each case, with its condition.
  void for_each_port(const std::function<void(const Port&, const ir::Condition&)>& use) const;

 private:
  friend class DeviceArrays;
  [[nodiscard]] Port port(bool with_pairs) const;
  [[nodiscard]] const ir::RealArray& array(int plane, bool in_pairs) const;

  std::vector<ir::RealArray> arrays_;  // one for each view
  ir::Index pairs_back_ = 0;
  bool has_pairs_ = false;
  ir::Condition is_aligned_;
};

class DeviceArrays {
 public:
  // Declares their buffers.
  DeviceArrays(ir::Builder& builder, const Signature& signature, Precision precision, const Limits& limits);

  // Declares the scalars that some views need.
  void declare_alignment(ir::Builder& builder);

  // Its elements lie that many pairs of reals before the places that the pass's moves give.
  [[nodiscard]] DeviceArray at(const Signature::End& end, ir::Caching caching, const ir::Index& pairs_back) const;

 private:
  const Signature& signature_;
  std::vector<ir::RealArray> arrays_;
  std::vector<ir::Condition> is_aligned_;
};

}  // namespace loomfft::kernel

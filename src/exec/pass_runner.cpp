#include "exec/pass_runner.hpp"

#include <algorithm>
#include <array>

#include "core/fixed_list.hpp"
#include "kernel/grid.hpp"
#include "kernel/signature.hpp"

namespace loomfft::exec {
namespace {

using kernel::Signature;
using runtime::Reach;

class GpuRunner {
 public:
  GpuRunner(const runtime::Device& device, std::shared_ptr<const runtime::Kernel> compiled, const plan::Plan& plan,
            std::size_t kernel)
      : device_(&device),
        compiled_(std::move(compiled)),
        signature_(kernel::signature_of(plan, kernel)),
        grid_(plan, kernel),
        scratch_(plan.scratch) {}

  void operator()(runtime::Commands& commands, const Arrays& arrays, const Reach& tables, std::int64_t count) const {
    FixedList<Reach, Signature::most_buffers> buffers;
    FixedList<std::int64_t, Signature::most_scalars> scalars;
    const auto [values, leading] = grid_.scalars(0, count);
    for (const std::int64_t value : std::span(values).first(leading)) scalars.push_back(value);
    const auto bind = [&](const Reach& reach, int element_bytes) {
      buffers.push_back(reach).element_bytes = element_bytes;
    };
    for (const Signature::Array& array : signature_.arrays) {
      const kernel::View& view = array.view;
      const Reach& reach = arrays[view.buffer][view.plane];
      bind(reach, view.element_bytes());
      if (view.may_be_misaligned) scalars.push_back(device_->is_aligned(reach.address, view.element_bytes()) ? 1 : 0);
    }
    for (const int bytes : signature_.table_bytes) bind(tables, bytes);
    if (signature_.has_counters) bind(counters_in(arrays[plan::Buffer::scratch][0], count), sizeof(std::int32_t));
    const kernel::Extras& extras = signature_.extras;
    for (const auto& [number, format] : extras.arrays) buffers.push_back(arrays.extras[number]);
    for (const int number : extras.scalars) {
      std::array<std::int64_t, 2> words{};
      const std::size_t used = kernel::put_scalar(arrays.scalars[number], extras.precision, words);
      for (const std::int64_t word : std::span(words).first(used)) scalars.push_back(word);
    }

    const std::int64_t groups = grid_.groups(count);
    for (std::int64_t first = 0; first < groups; first += grid_.groups_per_launch()) {
      if (first > 0) std::copy_n(grid_.scalars(first, count).values.begin(), leading, scalars.begin());
      commands.run(*compiled_, std::min(grid_.groups_per_launch(), groups - first), buffers, scalars);
    }
  }

 private:
  [[nodiscard]] Reach counters_in(Reach scratch, std::int64_t count) const {
    scratch.address.offset += scratch_.counters_offset(count);
    scratch.end -= scratch_.counters_offset(count);
    return scratch;
  }

  const runtime::Device* device_;
  std::shared_ptr<const runtime::Kernel> compiled_;
  Signature signature_;
  kernel::Grid grid_;
  plan::Scratch scratch_;
};

}  // namespace

PassRunner gpu_runner(const runtime::Device& device, std::shared_ptr<const runtime::Kernel> compiled,
                      const plan::Plan& plan, std::size_t kernel) {
  return GpuRunner(device, std::move(compiled), plan, kernel);
}

PassRunner cpu_runner(std::shared_ptr<const cpu::Executor> executor) {
  return [executor = std::move(executor)](runtime::Commands& /*commands*/, const Arrays& arrays, const Reach& tables,
                                          std::int64_t count) {
    cpu::Executor::Buffers buffers;
    for (std::size_t i = 0; i < buffers.size(); ++i) {
      buffers[i] = {pointer_to(arrays.planes[i][0].address), pointer_to(arrays.planes[i][1].address)};
    }
    cpu::Operands operands{{}, {}, pointer_to(tables.address), count};
    for (std::size_t i = 0; i < arrays.extras.size(); ++i) operands.extras[i] = pointer_to(arrays.extras[i].address);
    operands.scalars = arrays.scalars;
    executor->run(buffers, operands);
  };
}

}  // namespace loomfft::exec

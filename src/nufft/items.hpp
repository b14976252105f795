// The frame of a kernel with a thread for each item.
#pragma once

#include "ir/builder.hpp"
#include "nufft/kernels.hpp"

namespace loomfft::nufft {

class Items {
 public:
  Items(const std::string& name, const Limits& limits, std::int64_t most = most_numbered)
      : builder("loomfft_" + name, item_threads(limits)), most_(most) {
    const ir::Index first = builder.scalar("first_group", {0, most / builder.threads()});
    count = builder.scalar("items", {0, most});
    group = first + builder.group(most_groups(limits));
  }

  ir::Kernel finish(std::string summary) && {
    ir::Kernel kernel = std::move(builder).finish();
    kernel.summary = std::move(summary);
    return kernel;
  }

  // Runs `body` in the threads that have an item.
  ir::Kernel each(std::string summary, const std::function<void(const ir::Index&)>& body) && {
    const ir::Index item = group * builder.threads() + builder.thread();
    builder.when(item < count, [&] { body(builder.named(builder.within(item, {0, most_ - 1}), "item")); });
    return std::move(*this).finish(std::move(summary));
  }

  ir::Builder builder;
  ir::Index count;
  ir::Index group;

 private:
  std::int64_t most_;
};

inline ir::Index load_numbered(ir::Builder& builder, int buffer, const ir::Index& index) {
  return builder.index(builder.load_number(buffer, index), {0, most_numbered});
}

}  // namespace loomfft::nufft

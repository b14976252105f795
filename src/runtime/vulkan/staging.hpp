// Copies between the host's memory and the device's, in the own queue.
#pragma once

#include <array>
#include <mutex>

#include "runtime/vulkan/memory.hpp"
#include "runtime/vulkan/queue.hpp"

namespace loomfft::runtime::vulkan {

// A copy passes through two buffers in turns: the host works on one while the device has the other. Any thread may use
// it, and a copy has ended when its call does.
class Staging {
 public:
  Staging(const Context& context, Allocator& allocator, Queue& queue)
      : context_(context), allocator_(allocator), queue_(queue) {}

  void upload(Address to, const std::byte* host, std::int64_t bytes);
  void download(Address from, std::byte* host, std::int64_t bytes);

 private:
  template <class Start, class End>
  void in_pieces(std::int64_t bytes, const Start& start, const End& end);

  const Context& context_;
  Allocator& allocator_;
  Queue& queue_;
  std::mutex mutex_;
  std::array<std::shared_ptr<const Buffer>, 2> buffers_;
};

}  // namespace loomfft::runtime::vulkan

#include "runtime/vulkan/staging.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

namespace loomfft::runtime::vulkan {
namespace {

constexpr std::int64_t piece_bytes = 8 << 20;

}  // namespace

// `start` records a piece's copy, and `end` is called once that has run.
template <class Start, class End>
void Staging::in_pieces(std::int64_t bytes, const Start& start, const End& end) {
  const std::lock_guard lock(mutex_);
  const std::int64_t pieces = (bytes + piece_bytes - 1) / piece_bytes;
  const auto piece_size = [&](std::int64_t piece) { return std::min(piece_bytes, bytes - piece * piece_bytes); };
  std::array<std::shared_ptr<Batch>, 2> batches;
  try {
    for (std::int64_t piece = 0; piece < pieces + 2; ++piece) {
      std::shared_ptr<Batch>& batch = batches[piece % 2];
      std::shared_ptr<const Buffer>& buffer = buffers_[piece % 2];
      if (piece >= 2) {
        queue_.wait(*batch);
        end(*buffer, (piece - 2) * piece_bytes, piece_size(piece - 2));
      }
      if (piece >= pieces) continue;
      if (!buffer || buffer->bytes < piece_size(piece)) {
        buffer = allocator_.allocate(std::bit_ceil<std::uint64_t>(piece_size(piece)), Allocator::Place::host);
      }
      batch = queue_.begin();
      start(batch->commands, *buffer, piece * piece_bytes, piece_size(piece));
      queue_.submit(batch);
    }
  } catch (...) {
    queue_.drain();  // the next copy must find the buffers unused
    throw;
  }
}

void Staging::upload(Address to, const std::byte* host, std::int64_t bytes) {
  in_pieces(
      bytes,
      [&](VkCommandBuffer commands, const Buffer& buffer, std::int64_t first, std::int64_t size) {
        std::memcpy(buffer.mapped, host + first, size);
        record_copy(context_, commands, {buffer.handle}, {to.buffer, to.offset + first}, size);
      },
      [](const Buffer&, std::int64_t, std::int64_t) {});
}

void Staging::download(Address from, std::byte* host, std::int64_t bytes) {
  in_pieces(
      bytes,
      [&](VkCommandBuffer commands, const Buffer& buffer, std::int64_t first, std::int64_t size) {
        record_copy(context_, commands, {from.buffer, from.offset + first}, {buffer.handle}, size);
      },
      [&](const Buffer& buffer, std::int64_t first, std::int64_t size) {
        std::memcpy(host + first, buffer.mapped, size);
      });
}

}  // namespace loomfft::runtime::vulkan

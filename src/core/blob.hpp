// Bytes that never change. Copies and parts share them.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <utility>

namespace loomfft {

class Blob {
 public:
  Blob() = default;
  explicit Blob(std::string bytes) : owner_(std::make_shared<const std::string>(std::move(bytes))), view_(*owner_) {}

  [[nodiscard]] std::string_view view() const { return view_; }
  [[nodiscard]] bool empty() const { return view_.empty(); }
  [[nodiscard]] Blob part(std::size_t first, std::size_t count) const {
    Blob result = *this;
    result.view_ = view_.substr(first, count);
    return result;
  }

 private:
  std::shared_ptr<const std::string> owner_;
  std::string_view view_;
};

}  // namespace loomfft

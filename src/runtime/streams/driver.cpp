#include "runtime/streams/driver.hpp"

#include "core/error.hpp"

namespace loomfft::runtime::streams {

bool Driver::failed(Result result) const {
  if (result != 0 && get_last_error != nullptr) get_last_error();
  return result != 0;
}

void Driver::check(Result result, const char* doing) const {
  if (!failed(result)) return;
  fail(result == out_of_memory ? Status::out_of_memory : Status::device, "{} failed while {}: {}", name, doing,
       explain(result));
}

Owned Driver::own(Handle context, Handle handle, Result (*destroy)(Handle)) const {
  return {handle,
          [this, context, destroy](Handle owned) { release_in(*this, context, [&] { return destroy(owned); }); }};
}

Scope::Scope(const Driver& api, Handle context) : api_(api) {
  api.check(api.context_get_current(&previous_), "asking for the current context");
  pushed_ = previous_ != context;
  if (pushed_) api.check(api.context_push(context), "making the device's context current");
  api.exchange_capture_mode(&capture_mode_);
}

Scope::~Scope() {
  api_.exchange_capture_mode(&capture_mode_);
  if (pushed_) api_.context_restore(previous_);
}

}  // namespace loomfft::runtime::streams

// The calls that CUDA's driver and HIP's runtime have in common, down to their constants. Each binds them to its names.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>

namespace loomfft::runtime::streams {

using Result = int;
using Handle = void*;  // a context, stream, module, function, pool, event or graph
using Pointer = std::uint64_t;
using Owned = std::shared_ptr<void>;

inline Pointer device_pointer(const void* pointer) { return reinterpret_cast<Pointer>(pointer); }
inline void* plain_pointer(Pointer pointer) { return reinterpret_cast<void*>(pointer); }  // NOLINT(*-no-int-to-ptr)

inline constexpr Result out_of_memory = 2;
inline constexpr Result not_supported = 801;
inline constexpr unsigned non_blocking_stream = 1;
inline constexpr int relaxed_capture = 2;
inline constexpr int pool_release_threshold = 4;

enum class FunctionAttribute : int { max_threads = 0, ptx_architecture = 5, max_dynamic_shared = 8 };

struct PoolProperties {
  int allocation_type = 1;  // pinned
  int handle_types = 0;
  int location_type = 1;  // a device
  int device = 0;
  std::array<std::uint64_t, 9> reserved{};
};

struct Driver {
  const char* name;  // of the API
  std::string (*explain)(Result);
  bool captures_kernels = true;  // otherwise a capturing stream runs them at once, and its graph lacks them
  Result (*get_last_error)();    // null unless each thread keeps its last failure until this is called

  // A context stands for whatever the API keeps current on each thread.
  Result (*context_get_current)(Handle*);
  Result (*context_push)(Handle);
  void (*context_restore)(Handle previous);

  Result (*memory_allocate)(Pointer*, std::size_t);
  Result (*memory_free)(Pointer);
  Result (*pinned_allocate)(void**, std::size_t, unsigned);
  Result (*pinned_free)(void*);
  Result (*memory_get_info)(std::size_t*, std::size_t*);
  Result (*copy_to_device)(Pointer, const void*, std::size_t, Handle);
  Result (*copy_to_host)(void*, Pointer, std::size_t, Handle);

  Result (*pool_create)(Handle*, const PoolProperties*);
  Result (*pool_destroy)(Handle);
  Result (*pool_set_attribute)(Handle, int, void*);
  Result (*pool_allocate)(Pointer*, std::size_t, Handle, Handle);
  Result (*pool_free)(Pointer, Handle);

  Result (*module_load)(Handle*, const void*);
  Result (*module_unload)(Handle);
  Result (*module_get_function)(Handle*, Handle, const char*);
  Result (*function_get_attribute)(int*, FunctionAttribute, Handle);
  Result (*launch)(Handle, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, Handle, void**,
                   void**);

  Result (*stream_create)(Handle*, unsigned);
  Result (*stream_destroy)(Handle);
  Result (*stream_synchronize)(Handle);
  Result (*stream_is_capturing)(Handle, int*);
  Result (*exchange_capture_mode)(int*);
  Result (*begin_capture)(Handle, int);
  Result (*end_capture)(Handle, Handle*);
  Result (*graph_instantiate)(Handle*, Handle, unsigned long long);
  Result (*graph_launch)(Handle, Handle);
  Result (*graph_destroy)(Handle);
  Result (*graph_exec_destroy)(Handle);
  Result (*event_create)(Handle*, unsigned);
  Result (*event_destroy)(Handle);
  Result (*event_record)(Handle, Handle);
  Result (*event_elapsed)(float*, Handle, Handle);

  // Every result passes through here, so that the caller's own checks of the last error do not find ours.
  bool failed(Result result) const;
  // Throws unless the result is success.
  void check(Result result, const char* doing) const;

  // Owns a handle of a context.
  [[nodiscard]] Owned own(Handle context, Handle handle, Result (*destroy)(Handle)) const;
};

// Makes a context current, and restores the caller's. Meanwhile this thread's calls do not disturb a graph capture on
// another stream.
class Scope {
 public:
  Scope(const Driver& api, Handle context);
  Scope(const Scope&) = delete;
  Scope& operator=(const Scope&) = delete;
  ~Scope();

 private:
  const Driver& api_;
  Handle previous_ = nullptr;
  bool pushed_ = false;
  int capture_mode_ = relaxed_capture;
};

// For destructors. If the context is already gone, as it may be at exit, so is everything that was in it.
template <class Release>
void release_in(const Driver& api, Handle context, const Release& release) noexcept {
  try {
    const Scope scope(api, context);
    api.failed(release());
  } catch (...) {  // NOLINT(bugprone-empty-catch)
  }
}

}  // namespace loomfft::runtime::streams

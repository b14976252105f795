// The controls of a mock libamdhip64 with two GPUs. Its streams run their work only when someone waits for them.
#pragma once

#pragma GCC visibility push(default)
#include <hip/hip_runtime_api.h>
#include <hip/hip_version.h>
#if HIP_VERSION_MAJOR >= 6
#include <hip/hip_deprecated.h>
#endif

#include <functional>
#include <string>
#include <vector>

namespace loomfft::test::mock {

#if HIP_VERSION_MAJOR >= 6
using Properties = hipDeviceProp_tR0000;
#else
using Properties = hipDeviceProp_t;
#endif

struct Place {
  void* allocation;
  std::int64_t offset;
};

struct Launch {
  std::string kernel;
  std::int64_t groups;
  int threads;
  int shared_bytes;
  void** arguments;
};

// What does the GPUs' work.
class Silicon {
 public:
  virtual void* allocate(std::int64_t bytes) = 0;
  virtual void free(void* allocation) = 0;
  virtual void write(Place to, const void* host, std::int64_t bytes) = 0;
  // Reads the arguments now, and returns the work.
  virtual std::function<void()> prepare(const Launch& launch) = 0;

 protected:
  ~Silicon() = default;
};

struct Controls {
  Silicon* silicon = nullptr;
  bool has_pools = true;
  bool pools_are_empty = false;
  // The number, from 0, of the one call that fails. One that releases or waits does so all the same. Calls that only
  // touch the thread's own state are not counted, nor is hipMemGetAddressRange, whose failure is an answer.
  int failing_call = -1;

  // What has happened so far.
  int calls = 0;
  bool release_has_failed = false;
  int objects = 0;            // streams, modules and so on that have not been destroyed
  int abandoned_streams = 0;  // destroyed before their work was done
};

Controls& controls();

// Counts a call, and says whether it is the one to fail.
bool is_failing_call();

// LOOMFFT_MOCK_ROCM, and the words of LOOMFFT_HIP_ARCHITECTURES. The first two are those of the GPUs.
int rocm_version();
std::vector<std::string> architectures();

// Its allocation is null if the pointer is in none.
Place place_of(const void* pointer);

}  // namespace loomfft::test::mock
#pragma GCC visibility pop

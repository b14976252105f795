// Functions in the manner of hiprtc's and NVRTC's, of which any may run out of memory. Every text is "text".
#include <cstring>

#include "hip/mock.hpp"

namespace {

using loomfft::test::mock::controls;

int result() { return loomfft::test::mock::is_failing_call() ? 1 : 0; }

int size_of_text(std::size_t* size) {
  *size = 4;
  return result();
}

int copy_text(char* text) {
  std::memcpy(text, "text", 4);  // NOLINT(bugprone-not-null-terminated-result): as hiprtc does
  return result();
}

}  // namespace

#pragma GCC visibility push(default)
extern "C" {

int mockrtcVersion(int* major, int* minor) { return *major = *minor = 0; }
const char* mockrtcGetErrorString(int /*result*/) { return "no memory"; }
int mockrtcCreateProgram(void** /*program*/, const char* /*source*/, const char* /*file*/, int /*count*/,
                         const char* const* /*headers*/, const char* const* /*names*/) {
  if (result() != 0) return 1;
  ++controls().objects;
  return 0;
}
int mockrtcDestroyProgram(void** /*program*/) {
  --controls().objects;
  return 0;
}
int mockrtcCompileProgram(void* /*program*/, int /*count*/, const char* const* /*options*/) { return result(); }
int mockrtcGetProgramLogSize(void* /*program*/, std::size_t* size) { return size_of_text(size); }
int mockrtcGetProgramLog(void* /*program*/, char* log) { return copy_text(log); }
int mockrtcGetCodeSize(void* /*program*/, std::size_t* size) { return size_of_text(size); }
int mockrtcGetCode(void* /*program*/, char* code) { return copy_text(code); }
}
#pragma GCC visibility pop

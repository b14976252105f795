// A mock of the part of Metal that loomfft uses, whose pipelines run over the shim. It takes every liberty that Metal
// may: work runs only when someone waits for it, concurrent dispatches run backwards, and new memory holds NaN.
#pragma once

#include <array>
#include <deque>
#include <functional>
#include <set>
#include <vector>

#include "metal/objects.hpp"
#include "metal/shim.hpp"

namespace loomfft::test::mock {

// The values are Metal's.
enum Family : long { apple1 = 1001, apple3 = 1003, apple6 = 1006, mac2 = 2002 };
enum Storage : std::size_t { shared_storage = 0, managed_storage = 1, private_storage = 2 };
enum Tracking : std::size_t { untracked = 1, tracked = 2 };
enum Dispatching : std::size_t { serial = 0, concurrent = 1 };
enum State : std::size_t { not_enqueued = 0, committed = 2, completed = 4, failed = 5 };
struct Size {
  std::size_t width, height, depth;
};

struct Buffer;
struct CommandBuffer;
struct Queue;

// By default, one of Apple's.
struct Device final : Object {
  [[nodiscard]] const Methods& methods() const override;

  std::string model = "Apple M0";
  std::set<long> families{apple1, apple3, apple6, mac2};
  bool has_unified_memory = true;
  std::size_t shared_bytes = 32 << 10;
  std::size_t largest_buffer = 256 << 20;
  std::size_t memory_bytes = 1 << 30;
  Size max_threads{1024, 1024, 1024};
  std::size_t pipeline_threads = 1024;
  std::size_t width = 32;
  long next_failure = 0;  // the error code of the next command buffer that has work
  // The number, from 0, of the one call that fails, among all that may. Running a command buffer counts as one.
  int failing_call = -1;
  bool fails() { return calls++ == failing_call; }

  // What has happened so far.
  int calls = 0;
  std::size_t bytes_in_use = 0;
  int buffers_made = 0;
  int compilations = 0;
  int dispatches = 0;
  int barriers = 0;
  int blits = 0;
  int waits = 0;
  double clock = 1;  // each dispatch takes half a second, which spares the benchmark its replays
};

struct System {
  std::vector<Ref<Device>> devices;
  bool lists_devices = true;  // unlike iOS before 18
  bool has_math_mode = true;  // unlike macOS before 15
};
System& system();

struct Buffer final : Object {
  Buffer(Device* owner, std::size_t size, Storage mode = shared_storage, Tracking hazards = tracked);
  ~Buffer() override;
  [[nodiscard]] const Methods& methods() const override;
  [[nodiscard]] std::string_view protocol() const override { return "MTLBuffer"; }
  void* contents();

  Ref<Device> device;
  std::size_t length;
  Storage storage;
  Tracking tracking;
  std::vector<std::byte> bytes;
};

struct Queue final : Object {
  explicit Queue(Device* owner) : device(owner) {}
  [[nodiscard]] const Methods& methods() const override;
  [[nodiscard]] std::string_view protocol() const override { return "MTLCommandQueue"; }
  CommandBuffer* new_commands();
  // Runs what has been committed, up to `last` or else all.
  void run(const CommandBuffer* last = nullptr);

  Ref<Device> device;
  std::deque<Ref<CommandBuffer>> pending;
};

struct Encoder;

struct CommandBuffer final : Object {
  explicit CommandBuffer(Queue* owner, bool retains_references = true)
      : queue(owner), device(owner->device), retains(retains_references) {}
  [[nodiscard]] const Methods& methods() const override;
  [[nodiscard]] std::string_view protocol() const override { return "MTLCommandBuffer"; }
  void commit();
  void wait();
  void run();

  Ref<Queue> queue;
  Ref<Device> device;
  bool retains;
  State state = not_enqueued;
  Ref<Failure> error;
  double start_time = 0;
  double end_time = 0;
  bool is_encoding = false;
  std::vector<Ref<Object>> references;
  std::vector<std::vector<std::function<void()>>> stages;  // the steps within one are not ordered
};

struct Pipeline;

// For compute or for blits.
struct Encoder final : Object {
  explicit Encoder(CommandBuffer* owner, Dispatching type = serial, bool blits = false);
  ~Encoder() override;
  [[nodiscard]] const Methods& methods() const override;
  [[nodiscard]] std::string_view protocol() const override { return is_blit ? "" : "MTLComputeCommandEncoder"; }

  void add(std::function<void()> step, const std::vector<Object*>& used);
  void end();

  Ref<CommandBuffer> commands;
  Ref<Device> device;
  Dispatching dispatching;
  bool is_blit;

 private:
  struct Binding {
    Buffer* buffer = nullptr;
    std::size_t offset = 0;
    std::vector<std::byte> bytes;
  };
  void set_pipeline(Pipeline* pipeline) { pipeline_ = pipeline; }
  void set_buffer(Buffer* buffer, std::size_t offset, std::size_t index);
  void set_bytes(const std::byte* bytes, std::size_t length, std::size_t index);
  void dispatch(Size groups, Size threads);
  void barrier(std::size_t scope);
  void copy(Buffer* from, std::size_t from_offset, Buffer* to, std::size_t to_offset, std::size_t size);

  bool has_ended_ = false;
  Pipeline* pipeline_ = nullptr;
  std::array<Binding, 31> bindings_;
};

struct Pipeline final : Object {
  [[nodiscard]] const Methods& methods() const override;
  std::shared_ptr<const MetalProgram> program;
  const MetalProgram::Function* function = nullptr;
  std::size_t max_threads = 0;
  std::size_t width = 0;
};

}  // namespace loomfft::test::mock

#include "runtime/opencl/kernel.hpp"

#include <algorithm>
#include <array>

#include "runtime/opencl/memory.hpp"

namespace loomfft::runtime::opencl {
namespace {

constexpr cl_uint max_subgroup_size = 0x2033;  // OpenCL 2.1, and cl_khr_subgroups
constexpr cl_uint subgroup_count = 0x2034;

// Each quarter of a multiprocessor has its own registers, and gives them to a warp in eights.
int nvidia_registers(const Limits& limits, const ir::Kernel& kernel) {
  const int warps_in_quarter = ((kernel.threads + 31) / 32 * kernel.resident_groups + 3) / 4;
  return std::clamp(limits.registers_per_unit / (4 * 32 * warps_in_quarter) / 8 * 8, 32, limits.max_registers);
}

Owned<cl_program> unbuilt(cl_context context, const Hardware& hardware, const Program& program) {
  const char* text = program.text.c_str();
  if (!program.is_binary) return create("making a program", driver().create_program, context, 1, &text, nullptr);
  const auto* binary = reinterpret_cast<const unsigned char*>(text);
  const std::size_t size = program.text.size();
  return create("loading a program", driver().create_program_from_binary, context, 1, &hardware.device, &size, &binary,
                nullptr);
}

Owned<cl_program> build(cl_context context, const Hardware& hardware, const Program& program) {
  const Driver& api = driver();
  Owned<cl_program> built = unbuilt(context, hardware, program);
  const cl_int result = api.build_program(built.get(), 1, &hardware.device, program.options.c_str(), nullptr, nullptr);
  if (result == CL_BUILD_PROGRAM_FAILURE || result == CL_INVALID_BINARY || result == CL_INVALID_BUILD_OPTIONS) {
    fail(Status::device, "the OpenCL compiler of {} failed, given {}: {:.2000}", hardware.description, program.options,
         query_text(api.build_info, built.get(), hardware.device, CL_PROGRAM_BUILD_LOG));
  }
  check(result, "building a program");
  return built;
}

// Work item t must be lane t % size, so all subgroups but the last are full.
bool subgroups_suit(const Hardware& hardware, cl_kernel built, const ir::Kernel& kernel) {
  if (hardware.subgroup_info == nullptr) return false;
  const std::size_t threads = kernel.threads;
  const auto ask = [&](cl_uint which) {
    return try_query<std::size_t>(hardware.subgroup_info, built, hardware.device, which, sizeof threads, &threads);
  };
  const std::size_t size = ask(max_subgroup_size).value_or(0);
  const std::size_t count = ask(subgroup_count).value_or(0);
  return size > 0 && count == (threads + size - 1) / size && (count == 1 || size % kernel.subgroup == 0);
}

}  // namespace

Program program_for(const Hardware& hardware, const ir::Kernel& kernel, const std::string& source) {
  // Some compilers print their warnings. Only subgroups and the standard atomics need more than the language that every
  // driver knows best.
  const bool has_atomics =
      !hardware.has_nvidia_compiler && source.find(print::opencl.chaining.needs) != std::string::npos;
  const std::string language = kernel.subgroup > 0 || has_atomics ? hardware.newest_language : "CL1.2";
  Program program{fmt::format("-w -cl-std={}", language), source};
  if (language != "CL1.2") program.options += " -cl-uniform-work-group-size";
  if (hardware.has_nvidia_compiler) {
    // Given the size of the work group, NVIDIA's assembler ignores this option and may fill a multiprocessor's
    // registers with one group. So where several should fit, the option takes the attribute's place.
    program.options += fmt::format(" -cl-nv-maxrregcount={}", nvidia_registers(hardware.limits, kernel));
    if (kernel.resident_groups > 1) program.text.insert(0, "#define reqd_work_group_size(x, y, z)\n");
  }
  // Rather than keep a value across a barrier, PoCL 7 may load it again, after another thread has overwritten it
  // (github.com/pocl/pocl/pull/2269). It never repeats a volatile load.
  if (hardware.moves_loads_past_barriers) {
    program.text.insert(0, "#define __local volatile __local\n#define __global volatile __global\n");
  }
  return program;
}

Program program_in(std::string_view image) {
  const std::size_t end = image.find('\n');
  if (end == std::string_view::npos) fail(Status::device, "a kernel's image is damaged: export it again");
  return {std::string(image.substr(0, end)), std::string(image.substr(end + 1)), true};
}

BuiltKernel::BuiltKernel(cl_context context, const Hardware& hardware, const ir::Kernel& kernel, const Program& program)
    : device_(hardware.device),
      options_(program.options),
      program_(build(context, hardware, program)),
      kernel_(create("finding a kernel", driver().create_kernel, program_.get(), kernel.name.c_str())),
      threads_(kernel.threads) {
  for (const ir::Buffer& buffer : kernel.buffers) {
    if (buffer.space != ir::Space::shared) buffers_.push_back(buffer);
  }
  const auto info = driver().work_group_info;
  if (hardware.has_nvidia_compiler) {
    // This driver answers 256 whatever the kernel, and runs any work group whose registers fit. program_for has seen
    // to that, and the compiler has checked the local memory.
    allowed_threads_ = std::min(threads_, hardware.limits.max_threads);
  } else {
    const auto allowed = query<std::size_t>(info, kernel_.get(), hardware.device, CL_KERNEL_WORK_GROUP_SIZE);
    allowed_threads_ = static_cast<int>(std::min<std::size_t>(allowed, hardware.limits.max_threads));
    // Some drivers would run it all the same, with addresses that wrap around.
    const auto local = query<cl_ulong>(info, kernel_.get(), hardware.device, CL_KERNEL_LOCAL_MEM_SIZE);
    if (static_cast<std::int64_t>(local) > hardware.local_bytes) {
      fail(Status::device, "the kernel {} needs {} bytes of local memory, and {} has {}: choose another device",
           kernel.name, local, hardware.description, hardware.local_bytes);
    }
  }
  if (kernel.subgroup > 0) has_its_subgroups_ = subgroups_suit(hardware, kernel_.get(), kernel);
}

// A program lists all the devices of its context, though it was built for one.
std::string BuiltKernel::image() const {
  const auto info = driver().program_info;
  const auto devices = query_list<cl_device_id>(info, program_.get(), CL_PROGRAM_DEVICES);
  const auto sizes = query_list<std::size_t>(info, program_.get(), CL_PROGRAM_BINARY_SIZES);
  const std::size_t own = std::ranges::find(devices, device_) - devices.begin();
  if (own == devices.size() || sizes.size() != devices.size() || sizes[own] == 0) return {};
  std::vector<std::string> binaries(sizes.size());
  std::vector<char*> places(sizes.size());
  for (std::size_t i = 0; i < sizes.size(); ++i) places[i] = binaries[i].assign(sizes[i], '\0').data();
  const cl_int result =
      info(program_.get(), CL_PROGRAM_BINARIES, places.size() * sizeof(char*), places.data(), nullptr);
  return is_answered(result) ? options_ + '\n' + binaries[own] : "";
}

void BuiltKernel::enqueue(cl_command_queue queue, std::int64_t groups, std::span<const Reach> buffers,
                          std::span<const std::int64_t> scalars, std::span<const cl_event> after,
                          cl_event* done) const {
  ensure(allowed_threads_ >= threads_ && has_its_subgroups_, "a kernel that the driver cannot run is not launched");
  ensure(buffers.size() == buffers_.size(), "a launch gives a kernel all its buffers");
  std::array<Address, 32> storage;
  ensure(buffers.size() <= storage.size(), "kernels have few arguments");
  const std::span<Address> bound(storage.data(), buffers.size());
  choose_bindings(buffers, buffers_, bound);

  const Driver& api = driver();
  const std::lock_guard lock(arguments_);
  cl_uint next = 0;
  const auto pass = [&](auto value) {
    // NOLINTNEXTLINE(bugprone-sizeof-expression): a buffer is passed as its handle
    check(api.set_argument(kernel_.get(), next++, sizeof value, &value), "setting a kernel's argument");
  };
  for (const Address& address : bound) pass(static_cast<cl_mem>(address.buffer));
  // An offset is a whole number of elements, unless the kernel leaves the buffer alone.
  for (std::size_t i = 0; i < bound.size(); ++i) pass(cl_long{bound[i].offset / ir::bytes_of(buffers_[i].element)});
  for (const std::int64_t scalar : scalars) pass(cl_long{scalar});
  const std::size_t local = threads_;
  const std::size_t global = groups * local;
  check(api.enqueue_kernel(queue, kernel_.get(), 1, nullptr, &global, &local, after.size(),
                           after.empty() ? nullptr : after.data(), done),
        "launching a kernel");
}

}  // namespace loomfft::runtime::opencl

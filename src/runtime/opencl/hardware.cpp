#include "runtime/opencl/hardware.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdlib>

#include "runtime/opencl/opencl.hpp"

namespace loomfft::runtime::opencl {
namespace {

constexpr std::string_view pocl = "Portable Computing Language";

constexpr cl_device_info all_language_versions = 0x1066;  // OpenCL 3.0
constexpr cl_device_info preferred_multiple = 0x1067;     // OpenCL 3.0
constexpr cl_device_info nvidia_major = 0x4000;           // cl_nv_device_attribute_query
constexpr cl_device_info amd_wavefront_width = 0x4043;    // cl_amd_device_attribute_query
constexpr cl_device_info intel_subgroup_sizes = 0x4108;   // cl_intel_required_subgroup_size

struct NamedVersion {
  cl_uint version;  // the major number is in the top ten bits
  std::array<char, 64> name;
};

// 12 for "OpenCL 1.2 ..." or "OpenCL C 1.2 ...".
int version_in(const std::string& text) {
  const std::size_t dot = text.find('.');
  if (dot == 0 || dot == std::string::npos || dot + 1 == text.size()) return 0;
  return 10 * (text[dot - 1] - '0') + (text[dot + 1] - '0');
}

class Properties {
 public:
  explicit Properties(cl_device_id device)
      : device_(device),
        extensions_(fmt::format(" {} ", text(CL_DEVICE_EXTENSIONS))),
        version_(version_in(text(CL_DEVICE_VERSION))) {}

  // Zero if the driver does not know.
  template <class Value>
  [[nodiscard]] Value value(cl_device_info which) const {
    return try_query<Value>(driver().device_info, device_, which).value_or(Value());
  }
  template <class Value>
  [[nodiscard]] std::vector<Value> list(cl_device_info which) const {
    return query_list<Value>(driver().device_info, device_, which);
  }
  [[nodiscard]] std::string text(cl_device_info which) const {
    return query_text(driver().device_info, device_, which);
  }
  [[nodiscard]] bool has(std::string_view extension) const {
    return extensions_.find(fmt::format(" {} ", extension)) != std::string::npos;
  }
  [[nodiscard]] bool is_embedded() const { return text(CL_DEVICE_PROFILE) != "FULL_PROFILE"; }
  [[nodiscard]] bool fp32_has(cl_device_fp_config ability) const {
    return (value<cl_device_fp_config>(CL_DEVICE_SINGLE_FP_CONFIG) & ability) != 0;
  }
  [[nodiscard]] int version() const { return version_; }

 private:
  cl_device_id device_;
  std::string extensions_;
  int version_;
};

const char* flaw_of(const Properties& device) {
  if (device.version() < 12) return "is older than OpenCL 1.2";
  if (device.value<cl_bool>(CL_DEVICE_AVAILABLE) == CL_FALSE) return "is not available";
  if (device.value<cl_bool>(CL_DEVICE_COMPILER_AVAILABLE) == CL_FALSE) return "has no compiler";
  // Every kernel takes its buffers' origins as such.
  if (device.is_embedded() && !device.has("cles_khr_int64")) return "has no 64-bit integers";
  if (device.is_embedded() && !device.fp32_has(CL_FP_ROUND_TO_NEAREST)) return "rounds toward zero";
  const bool is_little = device.value<cl_bool>(CL_DEVICE_ENDIAN_LITTLE) != CL_FALSE;
  return is_little == (std::endian::native == std::endian::little) ? nullptr : "has another byte order than the host";
}

// A simulator may claim every type at once, and an emulator that of an accelerator.
Found::Kind kind_of(const Properties& device) {
  const auto type = device.value<cl_device_type>(CL_DEVICE_TYPE);
  if ((type & CL_DEVICE_TYPE_CPU) != 0 || (type & CL_DEVICE_TYPE_GPU) == 0) return Found::Kind::software;
  const bool shares_memory = device.value<cl_bool>(CL_DEVICE_HOST_UNIFIED_MEMORY) != CL_FALSE;
  return shares_memory ? Found::Kind::integrated : Found::Kind::discrete;
}

// A device of OpenCL 3.0 may give 1.2 as its language, and list the later ones separately.
std::string newest_language(const Properties& device) {
  const auto is_third = [](const NamedVersion& named) { return named.version >> 22 == 3; };
  if (device.version() >= 30 && std::ranges::any_of(device.list<NamedVersion>(all_language_versions), is_third)) {
    return "CL3.0";
  }
  return version_in(device.text(CL_DEVICE_OPENCL_C_VERSION)) >= 20 ? "CL2.0" : "CL1.2";
}

// The loader would pass the core function on to an older driver too, which has none.
GetSubgroupInfo subgroup_query(const Properties& device, cl_platform_id platform) {
  if (!device.has("cl_khr_subgroup_shuffle") && !device.has("cl_intel_subgroups")) return nullptr;
  if (device.version() >= 21 && driver().subgroup_info != nullptr) return driver().subgroup_info;
  return reinterpret_cast<GetSubgroupInfo>(driver().get_extension(platform, "clGetKernelSubGroupInfoKHR"));
}

// The width that kernels are made for, or zero. Where it cannot be pinned it is a guess, and each kernel is asked.
int subgroup_width(const Properties& device, int typical) {
  const auto suits = [](std::size_t width) { return std::has_single_bit(width) && width >= 4 && width <= 64; };
  if (device.has("cl_intel_required_subgroup_size")) {
    std::size_t widest = 0;
    for (const std::size_t width : device.list<std::size_t>(intel_subgroup_sizes)) {
      if (static_cast<int>(width) == typical) return typical;
      if (suits(width)) widest = std::max(widest, width);
    }
    return static_cast<int>(widest);
  }
  std::size_t width = device.has("cl_amd_device_attribute_query") ? device.value<cl_uint>(amd_wavefront_width) : 0;
  if (width == 0 && device.version() >= 30) width = device.value<std::size_t>(preferred_multiple);
  return suits(width) ? static_cast<int>(width) : typical;
}

// OpenCL itself promises no progress to a work group while another waits. These two makers' GPUs make it. NVIDIA's
// counters are PTX, and AMD's the atomics that every device of OpenCL 2 has.
bool chains_groups(const Properties& device, const Hardware& hardware) {
  if (hardware.has_nvidia_compiler) return device.value<cl_uint>(nvidia_major) >= 7;
  return hardware.vendor == Vendor::amd && device.version() < 30 && hardware.newest_language == "CL2.0";
}

Limits limits_of(const Properties& device, const Hardware& hardware) {
  Limits limits = typical_limits(hardware.vendor, device.text(CL_DEVICE_NAME));
  const int units = static_cast<int>(device.value<cl_uint>(CL_DEVICE_MAX_COMPUTE_UNITS));
  // Intel counts execution units, of which at least eight share their local memory.
  limits.units = std::max(hardware.vendor == Vendor::intel ? units / 8 : units, 1);

  // NVIDIA's and AMD's compilers put a few bytes of their own before a kernel's local memory. On a CPU it is just
  // memory, and a larger tile would only make a longer kernel.
  const bool reports_own_way = hardware.vendor == Vendor::nvidia || hardware.vendor == Vendor::amd;
  limits.tile_bytes = hardware.local_bytes - (reports_own_way ? 32 : 0);
  if (hardware.kind == Found::Kind::software) limits.tile_bytes = std::min<std::int64_t>(limits.tile_bytes, 64 << 10);
  limits.shared_per_unit = std::max(limits.shared_per_unit, limits.tile_bytes + limits.shared_overhead);
  // As their cache, the same two give the first level.
  const auto cache = static_cast<std::int64_t>(device.value<cl_ulong>(CL_DEVICE_GLOBAL_MEM_CACHE_SIZE));
  if (cache > 0 && !reports_own_way) limits.cache_bytes = cache;

  std::size_t threads = std::min<std::size_t>(device.value<std::size_t>(CL_DEVICE_MAX_WORK_GROUP_SIZE), 1024);
  const std::vector<std::size_t> extents = device.list<std::size_t>(CL_DEVICE_MAX_WORK_ITEM_SIZES);
  if (!extents.empty()) threads = std::min(threads, extents.front());
  limits.max_threads = std::max(static_cast<int>(threads), 1);
  // No query bounds a launch, but several drivers count its threads in 32 bits, with a sign.
  limits.max_groups = hardware.has_nvidia_compiler ? INT32_MAX : INT32_MAX / limits.max_threads;

  const int width = subgroup_width(device, limits.subgroup);
  if (width > 0 && !hardware.has_nvidia_compiler) limits.subgroup = width;
  limits.has_shuffles = hardware.subgroup_info != nullptr && width > 0;
  if (!limits.has_shuffles) limits.longest_unshared = 0;
  limits.has_fp64 = device.has("cl_khr_fp64");
  limits.has_int64 = limits.has_narrow_storage = true;
  limits.converts_fp16 = !device.is_embedded();  // such a device may flush subnormals
  limits.accumulates_fp32 = limits.accumulates_fp64 =
      hardware.has_nvidia_compiler && device.value<cl_uint>(nvidia_major) >= 6;
  limits.chains_groups = chains_groups(device, hardware);
  limits.fuses_fma = device.fp32_has(CL_FP_FMA);
  return limits;
}

// For the calls that list platforms or devices. Having none is an error to them.
template <class Handle, class Get, class... Arguments>
std::vector<Handle> handles(Get get, Arguments... arguments) {
  cl_uint count = 0;
  if (get(arguments..., 0, nullptr, &count) != CL_SUCCESS || count == 0) return {};
  std::vector<Handle> all(count);
  check(get(arguments..., count, all.data(), nullptr), "listing devices");
  return all;
}

// One driver that fails must not hide the others.
std::vector<Hardware> survey() {
  std::vector<Hardware> usable;
  std::string flaws;
  Status status = Status::no_device;
  for (cl_platform_id platform : handles<cl_platform_id>(driver().get_platforms)) {
    for (cl_device_id device : handles<cl_device_id>(driver().get_devices, platform, CL_DEVICE_TYPE_ALL)) {
      try {
        usable.push_back(inspect(device));
      } catch (const Error& error) {
        flaws += fmt::format("{}{}", flaws.empty() ? "" : "; ", error.what());
        if (error.status() == Status::out_of_memory) status = error.status();
      }
    }
  }
  if (!usable.empty()) return usable;
  if (!flaws.empty()) fail(status, "{}", flaws);
  fail(Status::no_device,
       "the OpenCL loader finds no device: install your GPU's OpenCL driver, and check /etc/OpenCL/vendors and "
       "OCL_ICD_VENDORS with clinfo");
}

}  // namespace

bool has_gpus() {
  return std::ranges::any_of(handles<cl_platform_id>(driver().get_platforms), [](cl_platform_id platform) {
    return query_text(driver().platform_info, platform, CL_PLATFORM_NAME) != pocl &&
           !handles<cl_device_id>(driver().get_devices, platform, CL_DEVICE_TYPE_GPU).empty();
  });
}

Hardware inspect(cl_device_id device) {
  const Properties properties(device);
  const std::string model = properties.text(CL_DEVICE_NAME);
  if (const char* flaw = flaw_of(properties)) {
    fail(Status::unsupported, "the OpenCL device {} {}: update its driver, or choose another device", model, flaw);
  }
  Hardware hardware{.platform = properties.value<cl_platform_id>(CL_DEVICE_PLATFORM),
                    .device = device,
                    .kind = kind_of(properties),
                    .has_nvidia_compiler = properties.has("cl_nv_compiler_options"),
                    .memory_bytes = static_cast<std::int64_t>(properties.value<cl_ulong>(CL_DEVICE_GLOBAL_MEM_SIZE)),
                    .local_bytes = static_cast<std::int64_t>(properties.value<cl_ulong>(CL_DEVICE_LOCAL_MEM_SIZE)),
                    .newest_language = newest_language(properties)};
  const std::string platform = query_text(driver().platform_info, hardware.platform, CL_PLATFORM_NAME);
  const bool is_apples = platform == "Apple";
  hardware.moves_loads_past_barriers = hardware.kind == Found::Kind::software && platform == pocl &&
                                       std::strtol(properties.text(CL_DRIVER_VERSION).c_str(), nullptr, 10) >= 7;
  if (hardware.kind != Found::Kind::software && !is_apples) {
    hardware.vendor = static_cast<Vendor>(properties.value<cl_uint>(CL_DEVICE_VENDOR_ID));
  }
  // NVIDIA gives a quarter of the memory as the largest buffer, and allows any size.
  hardware.max_buffer_bytes = hardware.has_nvidia_compiler
                                  ? hardware.memory_bytes
                                  : static_cast<std::int64_t>(properties.value<cl_ulong>(CL_DEVICE_MAX_MEM_ALLOC_SIZE));
  if (!is_apples) hardware.subgroup_info = subgroup_query(properties, hardware.platform);
  hardware.limits = limits_of(properties, hardware);
  hardware.description =
      fmt::format("{}, OpenCL {}.{}, {} {}{}", model, properties.version() / 10, properties.version() % 10, platform,
                  properties.text(CL_DRIVER_VERSION), is_apples ? R"( (no shuffles: prefer the device "metal"))" : "");
  return hardware;
}

const std::vector<Hardware>& all_hardware() {
  static const auto& all = *new std::vector<Hardware>(survey());
  return all;
}

}  // namespace loomfft::runtime::opencl

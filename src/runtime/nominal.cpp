// Stand-ins for GPUs that are not present.
#include <algorithm>
#include <array>
#include <string_view>

#include "runtime/registry.hpp"
#include "runtime/typical.hpp"

namespace loomfft::runtime {
namespace {

struct Card {
  const char* target;
  const char* model;
  int units;
  int shared_kib;
  int threads_per_unit;
  int groups_per_unit;
  double fp32_per_cycle;
  double fp64_per_cycle;
  double bytes_per_cycle;
  std::int64_t cache_mib;
};

constexpr std::array cards{
    Card{"sm_75", "T4", 40, 64, 1024, 16, 64, 2, 4.5, 4},
    Card{"sm_80", "A100", 108, 164, 2048, 32, 64, 32, 12.0, 40},
    Card{"sm_86", "RTX 3090", 82, 100, 1536, 16, 128, 2, 6.1, 6},
    Card{"sm_89", "RTX 4090", 128, 100, 1536, 24, 128, 2, 2.8, 72},
    Card{"sm_90", "H100", 132, 228, 2048, 32, 128, 64, 11.543801652892562, 50},
};

struct Target {
  DeviceInfo info;
  const print::Dialect* dialect;
};

Target cuda_target(const Card& card) {
  const int overhead = card.shared_kib > 64 ? 1024 : 0;
  const std::int64_t shared = std::int64_t{1024} * card.shared_kib;
  return {{.name = card.target,
           .description = fmt::format("a nominal {}", card.model),
           .limits = {.units = card.units,
                      .tile_bytes = shared - overhead,
                      .max_groups = INT32_MAX,
                      .rounds_to_bf16 = std::string_view(card.target) >= "sm_80",
                      .accumulates_fp32 = true,
                      .accumulates_fp64 = true,
                      .chains_groups = true,
                      .has_streaming = true,
                      .threads_per_unit = card.threads_per_unit,
                      .groups_per_unit = card.groups_per_unit,
                      .shared_per_unit = shared,
                      .shared_overhead = overhead,
                      .fp32_per_cycle = card.fp32_per_cycle,
                      .fp64_per_cycle = card.fp64_per_cycle,
                      .bytes_per_cycle = card.bytes_per_cycle,
                      .cache_bytes = card.cache_mib << 20}},
          &print::cuda};
}

std::vector<Target> all_targets() {
  std::vector<Target> targets;
  std::ranges::transform(cards, std::back_inserter(targets), cuda_target);
  const auto add = [&](const char* name, Vendor vendor, const char* model, const print::Dialect& dialect) {
    targets.push_back(
        {{.name = name, .description = fmt::format("a nominal {}", model), .limits = typical_limits(vendor, model)},
         &dialect});
  };
  for (const char* name : {"gfx90a", "gfx942", "gfx1100", "gfx1201"}) {
    add(name, Vendor::amd, name, print::hip);
    targets.back().info.limits.chains_groups = targets.back().info.limits.has_streaming = true;
  }
  add("apple", Vendor::apple, "Apple GPU", print::metal);
  add("vulkan", Vendor::nvidia, "H100 through Vulkan", print::glsl_with_addresses);
  targets.back().info.limits = typical_vulkan_limits(Vendor::nvidia, "H100", false);
  targets.back().info.limits.chains_groups = true;
  add("opencl", Vendor::nvidia, "H100 through OpenCL", print::opencl);
  targets.back().info.limits.has_shuffles = false;
  targets.back().info.limits.chains_groups = true;
  return targets;
}

class Nominal final : public Gpu {
 public:
  explicit Nominal(Target target) : info_(std::move(target.info)), dialect_(*target.dialect) {}

  [[nodiscard]] const DeviceInfo& info() const override { return info_; }
  [[nodiscard]] const print::Dialect& dialect() const override { return dialect_; }

  void* allocate(std::int64_t /*bytes*/) override { refuse(); }
  void free(void* /*buffer*/) noexcept override {}
  void upload(Address /*to*/, const void* /*host*/, std::int64_t /*bytes*/, void* /*queue*/) override { refuse(); }
  void download(Address /*from*/, void* /*host*/, std::int64_t /*bytes*/, void* /*queue*/) override { refuse(); }
  void synchronize(void* /*queue*/) override { refuse(); }
  void check(std::span<const Reach> /*reaches*/, void* /*queue*/) override { refuse(); }
  void submit(const Submission& /*submission*/, const std::function<void(Commands&)>& /*work*/) override { refuse(); }
  std::vector<double> time(const std::function<void(void*)>& /*work*/, int /*repeats*/) override { refuse(); }
  std::shared_ptr<const Kernel> load(const ir::Kernel& /*kernel*/, const std::string& /*source*/) override { refuse(); }

 private:
  [[noreturn]] void refuse() const {
    fail(Status::unsupported, "{} only stands in for a GPU: open a real device to run anything", info_.name);
  }

  DeviceInfo info_;
  const print::Dialect& dialect_;
};

}  // namespace

std::shared_ptr<Gpu> nominal_gpu(const std::string& target) {
  std::string known;
  for (const Target& each : all_targets()) {
    if (target == each.info.name) return std::make_shared<Nominal>(each);
    known += fmt::format("{}{}", known.empty() ? "" : ", ", each.info.name);
  }
  fail(Status::invalid_argument, "target is \"{}\": choose one of {}", target, known);
}

}  // namespace loomfft::runtime

#include "support/draw_nufft.hpp"

#include <cmath>

#include "api/handles.hpp"
#include "api/nufft.hpp"
#include "check/nufft_trial.hpp"
#include "nufft/gather.hpp"
#include "nufft/kernels.hpp"
#include "nufft/patch_cost.hpp"
#include "support/draw.hpp"

namespace loomfft::test {
namespace {

// The chosen patch stays if no drawn one fits.
void draw_patch(check::Dice& dice, nufft::Gridding& gridding, const Limits& limits) {
  const auto between = [&](std::int64_t low, std::int64_t high) { return static_cast<int>(dice.between(low, high)); };
  const int width = gridding.bell.width;
  if (!gridding.may_spread() && nufft::Gather(gridding, limits).points > 0 && dice.coin()) {
    gridding.gathers = true;
    return;
  }
  for (int attempt = 0; attempt < 20; ++attempt) {
    nufft::Gridding drawn = gridding;
    drawn.gathers = false;
    nufft::Patch& patch =
        drawn.patch = {.lanes = between(width, 2 * width),
                       .vectors = between(1, std::min<std::int64_t>(gridding.batch, 4)),
                       .is_coloured = gridding.patch.is_coloured || (gridding.may_spread() && one_in(dice, 4))};
    if (gridding.rank == 3) {
      patch.rows = between(1, width);
      patch.row_groups = between(ceil_div(width, patch.rows), 2 * width / patch.rows);
    }
    if (!patch.is_coloured && dice.coin()) std::tie(patch.chunk_points, patch.chunks) = std::pair(between(1, 99), 3);
    if (nufft::Pencils(drawn).threads() > limits.max_threads) continue;
    if (staging_of(drawn, true, limits).points == 0 || staging_of(drawn, false, limits).points == 0) continue;
    gridding = drawn;
    return;
  }
}

}  // namespace

check::Trial draw_nufft(check::Dice& dice, std::int64_t size, int digits, bool has_fp64) {
  const auto count = [&] { return one_in(dice, 8) ? dice.between(0, 2) : dice.between(1, size); };
  const bool is_single = !has_fp64 || dice.coin();
  check::NufftCase item{.points = count(), .scatter = static_cast<check::Scatter>(dice.between(0, 7) % 5)};
  loom::NufftProblem& problem = item.problem;
  problem = {.type = static_cast<int>(dice.between(1, 3)),
             .rank = static_cast<int>(dice.between(1, 3)),
             .tolerance = std::pow(
                 10.0, -0.1 * static_cast<double>(dice.between(10, 10 * std::min(digits, is_single ? 6 : 14)))),
             .precision = is_single ? loom::Precision::fp32 : loom::Precision::fp64,
             .sign = static_cast<int>(dice.between(-1, 1)),
             .strength_layout = one_in(dice, 3) ? loom::Layout::real : loom::Layout::by_default,
             .is_reproducible = one_in(dice, 3),
             .skips_adjoint = one_in(dice, 3),
             .batch_count = dice.coin() ? 1 : dice.between(2, 5)};
  const double side = std::pow(static_cast<double>(size), 1.0 / problem.rank);
  if (one_in(dice, 4)) problem.upsampling = problem.tolerance > 1e-3 ? 1.5 : 3;
  if (problem.type == 3) {
    if (item.scatter == check::Scatter::far) item.scatter = check::Scatter::uniform;
    item.targets = count();
    item.reach = side * static_cast<double>(dice.between(0, 10)) / 40;
    item.shift = std::array{0.0, -7.0, is_single ? 3000 : 1e9}[dice.between(0, 2)];
  } else {
    for (int axis = 0; axis < problem.rank; ++axis) {
      problem.modes.push_back(dice.between(1, one_in(dice, 6) ? 2 : std::llround(1.5 * side)));
    }
    if (dice.coin()) problem.mode_order = loom::ModeOrder::as_fft;
    if (one_in(dice, 6)) problem.expected_points = dice.between(1, 2000);
  }
  check::Trial trial{.seed = dice.bits() >> 32, .nufft = item};
  if (one_in(dice, 3)) trial.batch_count = dice.between(0, 2 * problem.batch_count + 1);
  return trial;
}

std::vector<ir::Kernel> nufft_kernels(runtime::DeviceInfo device) {
  using namespace nufft;  // NOLINT(google-build-using-namespace)
  const Limits& limits = device.limits;
  device.memory_bytes = std::int64_t{64} << 30;
  const Cloud cloud{10'000'000, {{{-3, 3}, {-3, 3}}}};
  const Gridding large =
      choose_method({.rank = 3, .modes = {256, 256, 256}, .precision = Precision::fp64, .tolerance = 1e-12},
                    outline_of(cloud), device)
          .points;
  const Gridding small =
      *choose_method({.type = 3, .rank = 2, .is_reproducible = true}, outline_of(cloud, cloud), device).targets;
  return {spread_kernel(large, limits),
          interpolate_kernel(large, limits),
          count_kernel(large, limits),
          spread_kernel(small, limits),
          carry_kernel(small, limits),
          record_kernel(small, limits),
          clear_kernel(limits),
          place_kernel(limits),
          sample_kernel(ir::Type::f64, limits),
          gather_kernel(small, Gather(small, limits).limits),
          digit_count_kernel(limits),
          digit_place_kernel(limits),
          survey_kernel(Precision::fp64, limits)};
}

std::string nufft_failure(check::Dice& dice, const loom::Device& device, const check::Trial& trial) {
  std::optional<loom::Nufft> nufft;
  std::string failure;
  try {
    nufft.emplace(device, trial.nufft->problem);
    const Limits& limits = api::device_behind(device.handle())->info().limits;
    if (limits.worker == TileWorker::work_group && dice.coin()) {
      nufft->handle()->transform.amend = [&](nufft::Method& method) {
        draw_patch(dice, method.points, limits);
        if (method.targets) draw_patch(dice, *method.targets, limits);
      };
    }
    const double error = check::nufft_error(device, *nufft, trial);
    if (error <= 2 * trial.nufft->problem.tolerance) return "";
    failure = fmt::format("the error is {:.3g}", error);
  } catch (const std::exception& error) {
    failure = error.what();
  }
  return fmt::format("{}\n{}\n{}", failure, describe(trial), nufft ? nufft->explain() : "");
}

}  // namespace loomfft::test

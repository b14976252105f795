// Random problems on all ranks, against the reference and against one device's result.
#include <gtest/gtest.h>

#include <cstdlib>

#include "check/compare.hpp"
#include "check/random.hpp"
#include "check/stored.hpp"
#include "core/numbers.hpp"
#include "loomfft_mpi.hpp"
#include "mpi/cases.hpp"
#include "mpi/library/communicator.hpp"
#include "mpi/transform.hpp"
#include "mpi/world.hpp"
#include "support/devices.hpp"
#include "support/seeds.hpp"

namespace loomfft::test {
namespace {

using Values = std::vector<check::TwoDoubleComplex>;
using Bytes = std::vector<std::byte>;

constexpr std::size_t guard_bytes = 256;
constexpr std::byte poison{0xff};

loom::Problem on_one_device(const mpi::Problem& problem) {
  loom::Problem whole = loom::Problem::row_major(problem.shape, problem.kinds, problem.precision, problem.direction);
  whole.scaling = problem.scaling;
  whole.factor = problem.factor;
  return whole;
}

// One side's elements, as bytes.
struct Coding {
  loom::Storage storage;
  bool is_real;
  int step = check::stored_bytes(storage);

  [[nodiscard]] Bytes bytes_of(const Values& values) const {
    Bytes bytes(values.size() * step * (is_real ? 1 : 2));
    for (std::size_t i = 0; i < bytes.size() / step; ++i) {
      check::store_real(storage,
                        is_real      ? values[i].real()
                        : i % 2 == 0 ? values[i / 2].real()
                                     : values[i / 2].imag(),
                        &bytes[i * step]);
    }
    return bytes;
  }
  [[nodiscard]] Values values_of(const Bytes& bytes) const {
    Values values;
    for (std::size_t i = 0; i < bytes.size(); i += is_real ? step : 2 * step) {
      values.emplace_back(check::load_real(storage, &bytes[i]),
                          is_real ? check::TwoDoubles(0) : check::load_real(storage, &bytes[i + step]));
    }
    return values;
  }
};

Values picked(const Values& all, const std::vector<std::int64_t>& places) {
  Values some;
  for (const std::int64_t place : places) some.push_back(all[place]);
  return some;
}

// Over all ranks.
double distance_between(const Values& mine, const Values& expected) {
  std::array<double, 2> sums{};
  for (std::size_t i = 0; i < mine.size(); ++i) {
    sums[0] += static_cast<double>(check::squared(mine[i] - expected[i]));
    sums[1] += static_cast<double>(check::squared(expected[i]));
  }
  MPI_Allreduce(MPI_IN_PLACE, sums.data(), 2, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  return sums[0] == 0 ? 0 : std::sqrt(sums[0] / sums[1]);
}

// An array of NaNs between two guards.
class Guarded {
 public:
  Guarded(const loom::Device& device, std::size_t bytes) : buffer_(device, Bytes(bytes + 2 * guard_bytes, poison)) {}

  [[nodiscard]] loom::Operand operand() const { return {buffer_.handle(), guard_bytes, buffer_.size() - guard_bytes}; }
  void write(const Bytes& bytes) { buffer_.upload(bytes, guard_bytes); }
  [[nodiscard]] Bytes read(std::size_t count) const {
    const Bytes all = buffer_.to_vector();
    const Bytes guard(guard_bytes, poison);
    EXPECT_TRUE(std::equal(guard.begin(), guard.end(), all.begin()) &&
                std::equal(guard.begin(), guard.end(), all.rbegin()));
    return {&all[guard_bytes], &all[guard_bytes + count]};
  }

 private:
  loom::Buffer<std::byte> buffer_;
};

void check_case(const loom::Device& device, const SharedCase& drawn, std::optional<mpi::Passage> passage) {
  const mpi::Problem& problem = drawn.problem;
  const int rank = world_rank();
  const loom::Problem whole = on_one_device(problem);
  const Coding in{check::storage_of(whole, Side::input), problem.has_real_input()};
  const Coding out{in.storage, problem.has_real_output()};
  Values input;
  for (const std::complex<double> z : check::random_input<double>(7, product(problem.input_shape())))
    input.emplace_back(z.real(), z.imag());
  input = in.values_of(in.bytes_of(input));
  const Bytes mine =
      in.bytes_of(picked(input, places_of(drawn.inputs[rank], problem.input_order, problem.input_shape())));

  mpi::Transform transform(mpi::network_of(MPI_COMM_WORLD), [&] {
    return mpi::Request{device, problem, drawn.inputs[rank], drawn.outputs[rank], {}, drawn.tuning, passage};
  });
  const std::size_t wanted = transform.output_bytes();
  Guarded source(device, problem.is_in_place() ? std::max(mine.size(), wanted) : mine.size());
  const Guarded separate(device, wanted);
  const Guarded& target = problem.is_in_place() ? source : separate;
  const Guarded scratch(device, transform.scratch_bytes());
  std::vector<Bytes> results;
  for (const loom::Operand& room : {scratch.operand(), loom::Operand()}) {
    source.write(mine);
    transform.launch([&] { return mpi::Launch{source.operand(), target.operand(), room}; });
    results.push_back(target.read(wanted));
  }
  EXPECT_TRUE(results[0] == results[1]);
  EXPECT_TRUE(problem.is_in_place() || source.read(mine.size()) == mine);
  EXPECT_TRUE(scratch.read(0).empty());

  const std::vector<std::int64_t> places = places_of(drawn.outputs[rank], problem.output_order, problem.output_shape());
  const Values result = out.values_of(results[0]);
  EXPECT_LE(distance_between(result, picked(check::reference_transform(whole, input), places)),
            check::error_bound(whole));

  const loom::Plan plain(device, whole);
  const loom::Buffer<std::byte> all(device, in.bytes_of(input));
  loom::Buffer<std::byte> alone(device, plain.output_info().bytes);
  plain.execute(all.handle(), alone.handle());
  EXPECT_LE(distance_between(result, picked(out.values_of(alone.to_vector()), places)), 2 * check::error_bound(whole));
}

// A GPU has the passage that the network allows.
void check_seeds(const loom::Device& device, Seeds seeds) {
  for (int i = 0; i < seeds.count && !on_any_rank(testing::Test::HasFailure()); ++i) {
    const std::uint64_t seed = 1000000 * world_size() + i;
    const SharedCase drawn = draw_shared_case(seed, world_size());
    SCOPED_TRACE(fmt::format("seed {}: {}", seed, drawn.describe()));
    check_case(device, drawn, device.name() == "cpu" ? std::optional(drawn.passages[world_rank()]) : std::nullopt);
  }
}

TEST(Ranks, MatchTheReferenceAndOneCpu) {
  check_seeds(loom::Device("cpu"), world_size() < 7 ? Seeds(125, 5000) : Seeds(60, 2400));
}

TEST(Ranks, MatchThemOnTheInterpreter) { check_seeds(pretend_gpu(large_gpu()), 6); }

TEST(Ranks, MatchThemOnADeviceWhoseBuffersAreNoPointers) {
  if (world_size() != 2) GTEST_SKIP() << "two ranks show it";
  check_seeds(loom::Device("vulkan"), 4);
}

TEST(Ranks, MatchThemWhenSharingACudaGpu) {
  const std::optional<loom::Device> gpu = cuda_gpu();
  if (!gpu) GTEST_SKIP() << "there is no NVIDIA GPU";
  check_seeds(*gpu, 24);
}

TEST(Ranks, TransformALongLineOfEveryKindBothWays) {
  for (int kind = LOOM_AXIS_DFT; kind <= LOOM_AXIS_DST4; ++kind) {
    for (int variant = 0; variant < 4 && kind != LOOM_AXIS_BATCH; ++variant) {
      SharedCase drawn = draw_shared_case(4 * kind + variant, world_size());
      const int length = (variant < 2 ? 360 : 315) + (kind == LOOM_AXIS_DCT1 ? 1 : kind == LOOM_AXIS_DST1 ? -1 : 0);
      drawn.problem = mpi::completed({.shape = {length},
                                      .kinds = {static_cast<loom::AxisKind>(kind)},
                                      .precision = drawn.problem.precision,
                                      .direction = static_cast<loom::Direction>(variant % 2),
                                      .scaling = variant % 3 == 0 ? loom::Scaling::ortho : loom::Scaling::backward});
      drawn.inputs = mpi::boxes_in_grid(drawn.problem.input_shape(), {world_size()}, world_size());
      drawn.outputs = mpi::boxes_in_grid(drawn.problem.output_shape(), {world_size()}, world_size());
      SCOPED_TRACE(drawn.describe());
      EXPECT_EQ(drawn.route().line.has_value(), world_size() > 1);
      check_case(loom::Device("cpu"), drawn, drawn.passages[world_rank()]);
    }
  }
}

TEST(Ranks, KeepAllScratchWithinTwoBoxes) {
  using enum loom::AxisKind;
  const loom::Device device = cuda_gpu().value_or(loom::Device("cpu"));
  for (const mpi::Problem& stated : std::vector<mpi::Problem>{
           {{128, 128, 128}},
           {{150, 101, 90}, {dft, dft, real_dft}},
           {{1024, 2048}, {dct2, dct2}},
           {{1 << 22}},
           {{8, 1 << 19}},
           {.shape = {128, 128, 128}, .kinds = {dft, dft, real_dft}, .direction = loom::Direction::inverse},
           {.shape = {128, 128, 128}, .placement = loom::Placement::in_place}}) {
    const mpi::Problem problem = mpi::completed(stated);
    const int last = static_cast<int>(problem.shape.size()) - 1;
    for (const auto share : {mpi::slab, last > 0 ? mpi::pencil : mpi::slab}) {
      const mpi::Transform transform(mpi::network_of(MPI_COMM_WORLD), [&] {
        return mpi::Request{device, problem, share(problem.input_shape(), last, world_size(), world_rank()),
                            share(problem.output_shape(), 0, world_size(), world_rank())};
      });
      EXPECT_LE(transform.scratch_bytes(), 2 * round_up(transform.route().largest_bytes(world_rank()), 256))
          << transform.explain();
    }
  }
}

// It takes 5 GiB.
TEST(Ranks, SendMoreBytesThanAnIntCounts) {
  if (world_size() != 2 || !long_tests()) GTEST_SKIP() << "a long test, of two ranks";
  constexpr std::int64_t rows = (std::int64_t{1} << 27) + 1000;
  const loom::Device cpu("cpu");
  const mpi::Problem problem =
      mpi::completed({.shape = {rows, 2}, .kinds = {loom::AxisKind::batch, loom::AxisKind::dft}});
  const bool sends = world_rank() == 0;
  const mpi::Box all = mpi::whole(problem.shape);
  mpi::Transform transform(mpi::network_of(MPI_COMM_WORLD), [&] {
    return mpi::Request{
        cpu, problem, sends ? all : mpi::Box(2), sends ? mpi::Box(2) : all, {}, mpi::Tuning{.max_rounds = 1}};
  });
  std::vector<std::complex<float>> data(2 * rows);
  const auto value = [](std::int64_t i) {
    return std::complex(static_cast<float>(i % 4099), static_cast<float>(i >> 12));
  };
  for (std::int64_t i = 0; i < 2 * rows && sends; ++i) data[i] = value(i);
  transform.launch([&] { return mpi::Launch{data.data(), data.data()}; });
  std::int64_t wrong = 0;
  for (std::int64_t i = 0; i < 2 * rows && !sends; i += 2) {
    if (data[i] != value(i) + value(i + 1) || data[i + 1] != value(i) - value(i + 1)) ++wrong;
  }
  EXPECT_EQ(wrong, 0);
}

}  // namespace
}  // namespace loomfft::test

// Fills, poisons and inspects the benchmark's buffers.
#include "bench/rig.hpp"

#include <algorithm>

#include "bench/timing.hpp"
#include "check/random.hpp"
#include "core/error.hpp"
#include "core/numbers.hpp"
#include "core/storage.hpp"

namespace loomfft::bench {
namespace {

constexpr std::uint64_t background_seed = 1;
constexpr std::int64_t pattern_bytes = 1 << 20;

// Each place gets another power of two as its factor: one reference then serves all, yet items that change places are
// caught.
std::map<std::int64_t, double> planted_places(const Job& job) {
  std::map<std::int64_t, double> factors{{0, 1}};
  if (job.batch > 1) factors[job.batch - 1] = -0.5;
  if (job.batch > 2) factors[check::Dice(job.moved_bytes()).between(1, job.batch - 2)] = 2;
  // VkFFT takes real rows in pairs, and is right for one only if both are Hermitian. The background is not.
  if (job.kind == Kind::c2r) {
    for (const auto& [place, factor] : std::map(factors)) {
      if ((place ^ 1) < job.batch) factors.emplace(place ^ 1, -factor);
    }
  }
  return factors;
}

}  // namespace

std::int64_t scratch_bytes_of(const Runners& runners) {
  std::int64_t bytes = 0;
  for (const auto& runner : runners) bytes = std::max(bytes, runner->scratch_bytes());
  return bytes;
}

double median(std::vector<double> values) {
  std::sort(values.begin(), values.end());
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

Rig::Rig(std::shared_ptr<runtime::Device> device, std::int64_t bytes, bool is_fast)
    : device_(std::move(device)), bytes_(bytes), is_fast_(is_fast), copier_(device_) {
  reserve_input(bytes);
  reserve(outputs_.front(), bytes);
}

void Rig::shrink() {
  if (input_.bytes > bytes_) input_ = {};
  if (outputs_[0].bytes + outputs_[1].bytes > 2 * bytes_) outputs_ = {};
  if (scratch_.bytes > 4 * bytes_) scratch_ = {};
  if (std::ssize(staging_) > 64 * mebibyte) staging_ = std::vector<std::byte>();
}

double Rig::floor_per_byte() {
  reserve_input(bytes_);
  fill_input(filled_.value_or(Storage::fp32));
  void* output = reserve(outputs_.front(), bytes_);
  const double seconds =
      median_seconds([&](void* queue) { copier_.copy(input_.memory.address(), {output}, bytes_, queue); });
  std::array<std::array<std::byte, Copier::granule>, 2> ends{};
  device_->download(input_.memory.address(bytes_ - Copier::granule), ends[0].data(), Copier::granule, nullptr);
  device_->download({output, bytes_ - Copier::granule}, ends[1].data(), Copier::granule, nullptr);
  ensure(ends[0] == ends[1], "the floor's copy reaches the end of the buffer");
  return seconds / static_cast<double>(2 * bytes_);
}

double Rig::error_of(const Runners& runners, const Job& job, const Specimen& specimen) {
  const std::vector<Buffers> buffers = buffers_for(runners, job);
  const std::vector<Job> legs = job.legs();
  const std::map<std::int64_t, double> places = planted_places(job);
  plant(job, specimen);
  if (job.may_overwrite_input()) filled_.reset();

  double worst = 0;
  for (std::size_t leg = 0; leg < legs.size(); ++leg) {
    const std::int64_t bytes = legs[leg].output_bytes();
    staging_.assign(bytes, std::byte{0xff});  // NaN in every storage
    for (const auto& [place, factor] : places) {
      device_->upload({buffers[leg].output, place * bytes}, staging_.data(), bytes, nullptr);
    }
    runners[leg]->launch(buffers[leg], nullptr);
    for (const auto& [place, factor] : places) {
      device_->download({buffers[leg].output, place * bytes}, staging_.data(), bytes, nullptr);
      worst = std::max(worst, specimen.error_after(leg, staging_.data(), job.numbers.storage, factor));
    }
  }
  return worst;
}

double Rig::seconds_of(const Runners& runners, const Job& job, int replays) {
  // A small job takes only microseconds, which is about what the start of a graph costs.
  constexpr std::int64_t most_in_a_row = 50;
  const std::int64_t in_a_row = job.kind == Kind::round_trip ? most_in_a_row : bytes_ / (job.batch * job.input_bytes());
  const std::vector<Buffers> buffers = buffers_for(runners, job);
  fill_input(job.numbers.storage);
  if (job.may_overwrite_input()) filled_.reset();
  return median_seconds(
      [&](void* queue) {
        for (std::size_t leg = 0; leg < runners.size(); ++leg) runners[leg]->launch(buffers[leg], queue);
      },
      static_cast<int>(std::clamp<std::int64_t>(in_a_row, 1, most_in_a_row)), replays);
}

double Rig::launch_seconds(const Runners& runners, const Job& job) {
  // Few enough that no queue fills up, which would make the host wait.
  constexpr int launches = 32;
  const std::vector<Buffers> buffers = buffers_for(runners, job);
  if (job.may_overwrite_input()) filled_.reset();
  std::vector<double> rounds(is_fast_ ? 25 : 3);
  for (double& seconds : rounds) {
    seconds = seconds_taken([&] {
      for (std::size_t leg = 0; leg < runners.size(); ++leg) runners[leg]->launch_often(buffers[leg], launches);
    });
    device_->synchronize(nullptr);
  }
  return median(rounds) / launches;
}

void* Rig::reserve_input(std::int64_t bytes) {
  bytes = std::max(bytes, bytes_);
  if (bytes > input_.bytes) filled_.reset();
  return reserve(input_, bytes);
}

void* Rig::reserve(Growing& buffer, std::int64_t bytes) {
  if (bytes > buffer.bytes) {
    buffer = {};  // first, so that the two need not fit together
    // Most jobs need just under a multiple of the input, and each a little more or less.
    bytes = round_up(bytes, bytes_ / 4);
    buffer = {runtime::Memory(device_, bytes), bytes};
  }
  return buffer.memory.address().buffer;
}

std::vector<Buffers> Rig::buffers_for(const Runners& runners, const Job& job) {
  void* scratch = reserve(scratch_, scratch_bytes_of(runners));
  for (const auto& runner : runners) runner->forget_buffers();
  std::vector<Buffers> buffers;
  for (const Job& leg : job.legs()) {
    void* input = buffers.empty() ? reserve_input(job.batch * job.input_bytes()) : buffers.back().output;
    buffers.push_back({input, reserve(outputs_.at(buffers.size()), leg.batch * leg.output_bytes()), scratch});
  }
  return buffers;
}

// Cases alternate between storages, so the device itself doubles a random pattern until the buffer is full.
void Rig::fill_input(Storage storage) {
  if (filled_ == storage) return;
  filled_.reset();
  planted_.reset();
  std::vector<std::byte>& pattern = patterns_[storage];
  if (pattern.empty()) {
    pattern.resize(pattern_bytes);
    for (std::int64_t i = 0; i < pattern_bytes / bytes_of(storage); ++i) {
      store_real(check::random_element<double>(background_seed, i).real(), storage, pattern.data(), i);
    }
  }
  device_->upload(input_.memory.address(), pattern.data(), pattern_bytes, nullptr);
  for (std::int64_t done = pattern_bytes; done < input_.bytes; done *= 2) {
    copier_.copy(input_.memory.address(), input_.memory.address(done), std::min(done, input_.bytes - done), nullptr);
  }
  device_->synchronize(nullptr);
  filled_ = storage;
}

void Rig::plant(const Job& job, const Specimen& specimen) {
  fill_input(job.numbers.storage);
  if (planted_ == job) return;
  planted_.reset();
  staging_.resize(job.input_bytes());
  for (const auto& [place, factor] : planted_places(job)) {
    specimen.write_input(staging_.data(), job.numbers.storage, factor);
    device_->upload(input_.memory.address(place * job.input_bytes()), staging_.data(), job.input_bytes(), nullptr);
  }
  planted_ = job;
}

double Rig::median_seconds(const std::function<void(void*)>& work, int most_in_a_row, int replays) {
  // Noise is a small part of a long run, and a software driver would take minutes over the replays.
  constexpr double long_seconds = 0.25;
  constexpr double long_row_seconds = 0.05;
  if (is_fast_ && most_in_a_row == 1) return median(device_->time(work, replays));
  const double once = device_->time(work, 1).front();
  if (once > long_seconds) return once;
  const int count = once * most_in_a_row > long_row_seconds ? 1 : most_in_a_row;
  const auto row = [&](void* queue) {
    for (int i = 0; i < count; ++i) work(queue);
  };
  return median(device_->time(row, replays)) / count;
}

}  // namespace loomfft::bench
